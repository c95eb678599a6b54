//! The private ledger of claims and handoffs.
#![allow(unused)]

use std::sync::Arc;

use greenroom_turn::*;

pub struct Ledger;

impl Ledger {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self
    }
}

impl Feature for Ledger {
    fn name(&self) -> &'static str {
        "ledger"
    }
}
