//! Something that a model may call, and what stands between the two.

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_domain::{
    BotKey, HistoryText, MessageId, Outcome, Scopes, UserId,
    ports::{ToolCall, ToolDescription, ToolRound},
};
use serde_json::Value;

use crate::Work;

#[async_trait]
pub trait Tool: Send + Sync {
    fn describe(&self) -> ToolDescription;

    /// It waits for people or models, under a deadline of its own. Calling it again with the same [`Caller::call`]
    /// does nothing twice, so after a crash it is simply called again.
    fn is_resumable(&self) -> bool {
        false
    }

    /// `arguments` are as the model wrote them. The text goes back to the model. Dropping this cancels the call.
    async fn call(&self, caller: &Caller<'_>, arguments: Value) -> Result<String, ToolError>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolError {
    /// The model is told, and may try something else.
    Refused(String),
    /// What serves the tool has hung, crashed or flooded. The turn fails.
    Broken(String),
}

/// Set by the host, so that no argument can widen it.
#[derive(Clone)]
pub struct Caller<'a> {
    /// A bot, or a team's member.
    pub bot: BotKey,
    /// Who is being answered, and in which message.
    pub person: UserId,
    pub cause: MessageId,
    pub scopes: Scopes,
    /// Names this call, in the same way after a crash.
    pub call: String,
    /// Absent outside a turn.
    pub work: Option<Work<'a>>,
}

/// Groups of tools that come and go with the file, such as MCP servers.
#[async_trait]
pub trait ToolSource: Send + Sync {
    /// Waits a bounded time for a group that is starting. The error says why it cannot serve, and what to change.
    async fn tools(&self, group: &str) -> Result<Vec<Arc<dyn Tool>>, String>;
}

/// Applies the rules to each call, remembers it, and tells the observer of its steps and deeds. An error is how the turn ends.
#[async_trait]
pub trait Toolbox: Send + Sync {
    /// Called once for each attempt at a turn, for a bot that lists tools.
    async fn open<'a>(&'a self, work: Work<'a>) -> Result<Box<dyn Toolkit + 'a>, Outcome>;
}

#[async_trait]
pub trait Toolkit: Send + Sync {
    fn offered(&self) -> Vec<ToolDescription>;

    /// The rounds of attempts that were cut short. One that was under way is finished first.
    async fn resume(&mut self) -> Result<Vec<ToolRound>, Outcome>;

    /// Gives one result for each call, in order.
    async fn run(&mut self, said: HistoryText, calls: Vec<ToolCall>) -> Result<ToolRound, Outcome>;
}
