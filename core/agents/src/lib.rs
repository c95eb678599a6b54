//! Coding agents, over the Agent Client Protocol.
#![allow(unused)]

use std::sync::Arc;

use greenroom_turn::*;

pub struct Agents;

impl Agents {
    pub fn new(backstage: Arc<dyn Backstage>, approvals: Arc<dyn Approvals>, audit: Arc<dyn Audit>) -> Self {
        Self
    }
}

impl Feature for Agents {
    fn name(&self) -> &'static str {
        "agents"
    }
}

impl Agents {
    pub fn actor(self: Arc<Self>) -> greenroom_supervise::ChildSpec {
        greenroom_supervise::ChildSpec::task("agent_pool", "agent_pool", std::future::pending)
    }
}
