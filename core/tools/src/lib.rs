//! Tool rules, the audit, and the built-in tools.
#![allow(unused)]

use std::sync::Arc;

use greenroom_turn::*;

pub struct AuditLog;

impl AuditLog {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self
    }
}

pub struct Tools;

impl Tools {
    pub fn new(
        backstage: Arc<dyn Backstage>,
        servers: Arc<dyn ToolSource>,
        approvals: Arc<dyn Approvals>,
        audit: Arc<dyn Audit>,
    ) -> Self {
        Self
    }
}

impl Feature for Tools {
    fn name(&self) -> &'static str {
        "tools"
    }
}

#[async_trait::async_trait]
impl Audit for AuditLog {
    async fn record(&self, _: AuditEntry) -> Result<(), String> {
        Ok(())
    }
}

#[async_trait::async_trait]
impl Toolbox for Tools {
    async fn open<'a>(&'a self, _: Work<'a>) -> Result<Box<dyn Toolkit + 'a>, greenroom_domain::Outcome> {
        Err(greenroom_domain::Outcome::Answered)
    }
}
