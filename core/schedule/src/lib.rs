//! Cron jobs, heartbeats and digests.
#![allow(unused)]

use std::sync::Arc;

use greenroom_turn::*;

pub struct Schedules;

impl Schedules {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self
    }
}

impl Feature for Schedules {
    fn name(&self) -> &'static str {
        "schedules"
    }
}
