//! Chat models.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::stream::BoxStream;

use super::{ToolCall, ToolUse};
use crate::{
    RawOutput,
    spec::{ModelSettings, Provider},
};

#[async_trait]
pub trait ModelProviders: Send + Sync {
    /// Makes a model ready for use. A local one is fetched and loaded; a server is not contacted.
    async fn open(&self, provider: &Provider) -> Result<Arc<dyn ChatModel>, ModelError>;
}

#[async_trait]
pub trait ChatModel: Send + Sync {
    /// Whether this very model can answer, and not only its server. It spends no tokens where that can be avoided.
    async fn probe(&self) -> Result<(), ModelError>;

    /// Exact where the tokenizer is known, and otherwise an estimate that errs high.
    fn count_tokens(&self, text: &str) -> usize;

    /// Ends cleanly only after a complete reply, and ends after an error. Dropping it cancels the work. The caller
    /// applies the timeouts.
    fn reply(&self, request: ChatRequest) -> BoxStream<'static, Result<ModelEvent, ModelError>>;
}

#[derive(Clone, Debug)]
pub struct ChatRequest {
    pub system: String,
    /// Roles alternate, and the first and last are `User`.
    pub messages: Vec<ChatMessage>,
    /// They belong to the last message. Empty unless `settings.vision` is set.
    pub images: Vec<Image>,
    pub tools: ToolUse,
    pub settings: ModelSettings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// PNG, JPEG, GIF or WebP, as told by its first bytes.
    pub media_type: &'static str,
    pub bytes: Arc<[u8]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChatMessage {
    pub role: Role,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelEvent {
    Text(RawOutput),
    /// Whole, once all of it has come.
    ToolCall(ToolCall),
    /// Real progress with nothing to show, such as reasoning or reading the prompt. A keep-alive is not progress.
    Working,
    Usage {
        prompt_tokens: u64,
        reply_tokens: u64,
    },
}

/// Each message names the cause and, where there is one, the key to change. None holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// It cannot be reached, or has failed in a way that may pass.
    #[error("{0}")]
    Unavailable(String),
    /// Like `Unavailable`, and the server has said when to try again.
    #[error("{cause}")]
    Busy { cause: String, retry_after: Duration },
    /// Trying again would not help.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    ContextOverflow(String),
    /// The reply began, but broke off or made no sense.
    #[error("{0}")]
    Broken(String),
}
