//! Something that a model may call.

use async_trait::async_trait;
use greenroom_domain::{BotKey, MessageId, Scopes, UserId};
use serde_json::Value;

#[async_trait]
pub trait Tool: Send + Sync {
    fn describe(&self) -> ToolDescription;

    /// Either text goes back to the model. `arguments` are as the model wrote them.
    async fn call(&self, caller: &Caller, arguments: Value) -> Result<String, String>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolDescription {
    pub name: &'static str,
    pub purpose: &'static str,
    /// A JSON Schema.
    pub parameters: Value,
    pub is_read_only: bool,
}

/// Set by the host, so that no argument can widen it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caller {
    pub bot: BotKey,
    /// Who is being answered, and in which message.
    pub person: UserId,
    pub cause: MessageId,
    pub scopes: Scopes,
}
