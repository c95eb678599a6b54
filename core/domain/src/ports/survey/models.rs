//! What can be learnt of a model without fetching or loading it.

use async_trait::async_trait;

use crate::{
    Secret,
    ports::ModelError,
    spec::{EmbeddingSpec, Provider, SttSpec, TtsSpec, VoiceStyle},
};

/// The caller sets the deadlines.
#[async_trait]
pub trait ModelSurveyor: Send + Sync {
    /// The models that an OpenAI-compatible server lists, in its own order.
    async fn catalogue(&self, url: &str, key: Option<&Secret>) -> Result<Vec<String>, ModelError>;

    async fn survey_chat(&self, provider: &Provider) -> Result<ModelStanding, ModelError>;

    async fn survey_transcriber(&self, spec: &SttSpec) -> Result<ModelStanding, ModelError>;

    async fn survey_voice(&self, spec: &TtsSpec, style: &VoiceStyle) -> Result<ModelStanding, ModelError>;

    async fn survey_embedder(&self, spec: &EmbeddingSpec) -> Result<ModelStanding, ModelError>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelStanding {
    Answers,
    /// Its files, or its program, are on this machine.
    Installed,
    /// The first start will download it.
    NotFetched,
}
