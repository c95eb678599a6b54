//! The honesty check and the probe guard.
#![allow(unused)]

use std::sync::Arc;

use greenroom_turn::*;

pub struct HonestyCheck;

impl HonestyCheck {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self
    }
}

impl Feature for HonestyCheck {
    fn name(&self) -> &'static str {
        "honesty"
    }
}

pub struct Probes;

impl Probes {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self
    }
}

impl Feature for Probes {
    fn name(&self) -> &'static str {
        "probes"
    }
}
