//! Chat models.

use std::sync::Arc;

use async_trait::async_trait;
use futures::stream::BoxStream;

use crate::{
    RawOutput,
    spec::{ModelSettings, Provider},
};

#[async_trait]
pub trait ModelProviders: Send + Sync {
    /// Makes a model ready for use. A local one is fetched and loaded; a server is not contacted.
    async fn open(&self, provider: &Provider) -> Result<Arc<dyn ChatModel>, ModelError>;
}

pub trait ChatModel: Send + Sync {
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
    pub settings: ModelSettings,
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
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    ContextOverflow(String),
    /// The reply began, but broke off or made no sense.
    #[error("{0}")]
    Broken(String),
}
