//! MCP servers, as supervised sources of tools.
//!
//! Each server has an actor that keeps one session open. Calls go straight to that session, side by side.

mod catalogue;
mod content;
mod flood;
mod http;
mod latch;
mod roster;
mod server;
mod session;
mod stdio;
mod supervisor;
mod trial;

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_domain::ports::ToolDescription;
use greenroom_supervise::ChildSpec;
use greenroom_turn::{Backstage, Caller, Tool, ToolError, ToolSource};
use serde_json::Value;

use crate::roster::Roster;
pub use crate::trial::list_tools;

pub struct McpServers(Arc<Roster>);

impl McpServers {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self(Arc::new(Roster::new(backstage)))
    }

    pub fn actor(self: Arc<Self>) -> ChildSpec {
        supervisor::spec(self.0.clone())
    }
}

#[async_trait]
impl ToolSource for McpServers {
    async fn tools(&self, group: &str) -> Result<Vec<Arc<dyn Tool>>, String> {
        let (_, descriptions) = self.0.session(group).await?;
        let tool = |description: &Arc<ToolDescription>| -> Arc<dyn Tool> {
            Arc::new(McpTool { roster: self.0.clone(), server: group.into(), description: description.clone() })
        };
        Ok(descriptions.iter().map(tool).collect())
    }
}

/// It finds its session at each call, since the server may restart while a call awaits approval.
struct McpTool {
    roster: Arc<Roster>,
    server: String,
    description: Arc<ToolDescription>,
}

#[async_trait]
impl Tool for McpTool {
    fn describe(&self) -> ToolDescription {
        (*self.description).clone()
    }

    async fn call(&self, _: &Caller<'_>, arguments: Value) -> Result<String, ToolError> {
        let Value::Object(arguments) = arguments else {
            return Err(ToolError::Refused("the arguments must be a JSON object".into()));
        };
        let (session, _) = self.roster.session(&self.server).await.map_err(ToolError::Broken)?;
        session.call(&self.description.name, arguments).await
    }
}
