//! Work as it happens, shown in Discord.
#![allow(unused)]

use std::sync::Arc;

use greenroom_turn::*;

pub struct Watch;

impl Watch {
    pub fn new(backstage: Arc<dyn Backstage>, approvals: Arc<dyn Approvals>) -> Self {
        Self
    }
}

impl Feature for Watch {
    fn name(&self) -> &'static str {
        "watch"
    }
}
