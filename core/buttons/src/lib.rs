//! Cards with buttons: approvals, choices, to-dos and vetoes.
#![allow(unused)]

use std::sync::Arc;

use greenroom_turn::*;

pub struct Cards;

impl Cards {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self
    }
}

impl Feature for Cards {
    fn name(&self) -> &'static str {
        "cards"
    }
}

#[async_trait::async_trait]
impl Approvals for Cards {
    async fn ask(&self, _: ApprovalRequest) -> Approval {
        Approval::Expired
    }

    async fn withdraw(&self, _: &str) {}
}
