//! Delegation to a bot's members.
#![allow(unused)]

use std::sync::Arc;

use greenroom_turn::*;

pub struct Teams;

impl Teams {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self
    }
}

impl Feature for Teams {
    fn name(&self) -> &'static str {
        "team"
    }
}
