//! Embedding models, and where bots put what they learn.

use std::sync::Arc;

use async_trait::async_trait;

use super::{ModelError, StoreResult};
use crate::{BotKey, HistoryText, MessageId, Scope, UserId, spec::EmbeddingSpec};

#[async_trait]
pub trait Embedders: Send + Sync {
    /// A local model is fetched and loaded; a server is not contacted.
    async fn open(&self, spec: &EmbeddingSpec) -> Result<Arc<dyn Embedder>, ModelError>;
}

#[async_trait]
pub trait Embedder: Send + Sync {
    /// One vector of length 1 for each text. A long text is cut. The caller sets the deadline.
    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, ModelError>;
}

#[async_trait]
pub trait Notebook: Send + Sync {
    /// Keeps a lesson as a memory, unless one in its scope says the same already.
    async fn note(&self, lesson: Lesson) -> StoreResult<()>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lesson {
    pub text: HistoryText,
    /// A fact about `source`, as against a discovery.
    pub is_profile: bool,
    /// It is not recalled until an operator accepts it.
    pub is_proposal: bool,
    pub bot: BotKey,
    /// Who was being answered, and in which message.
    pub source: UserId,
    pub cause: MessageId,
    pub scope: Scope,
}
