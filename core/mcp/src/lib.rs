//! MCP servers, as supervised sources of tools.
#![allow(unused)]

use std::sync::Arc;

use greenroom_turn::*;

pub struct McpServers;

impl McpServers {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self
    }
}

impl McpServers {
    pub fn actor(self: Arc<Self>) -> greenroom_supervise::ChildSpec {
        greenroom_supervise::ChildSpec::task("mcp_servers", "mcp_servers", std::future::pending)
    }
}

#[async_trait::async_trait]
impl ToolSource for McpServers {
    async fn tools(&self, _: &str) -> Result<Vec<Arc<dyn Tool>>, String> {
        Ok(Vec::new())
    }
}
