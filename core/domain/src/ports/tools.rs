//! Tools, as a model sees them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::HistoryText;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolDescription {
    /// In a request: letters, digits, `_` and `-`, at most 64, and unique.
    pub name: String,
    pub purpose: String,
    /// A JSON Schema of an object.
    pub parameters: Value,
    pub is_read_only: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    /// The provider's. The turn makes one up where it is empty or repeated.
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    pub call: ToolCall,
    pub text: HistoryText,
    pub is_error: bool,
}

/// One reply in which a model called tools, and what came of that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolRound {
    /// What it wrote besides the calls. May be empty.
    pub said: HistoryText,
    pub results: Vec<ToolResult>,
}

/// The tools of one request.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolUse {
    pub offered: Vec<ToolDescription>,
    /// They follow the last message.
    pub rounds: Vec<ToolRound>,
    /// The model must now answer in words.
    pub is_closed: bool,
}
