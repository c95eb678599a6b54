//! Speech to text, and text to speech. The caller applies the timeouts; dropping a call cancels its work.

use std::sync::Arc;

use async_trait::async_trait;

use super::ModelError;
use crate::{
    Audio, SpokenForm,
    spec::{SttSpec, TtsSpec, VoiceStyle},
};

#[async_trait]
pub trait SpeechProviders: Send + Sync {
    /// A local model is fetched and loaded; a server is not contacted.
    async fn transcriber(&self, spec: &SttSpec) -> Result<Arc<dyn Transcriber>, ModelError>;

    /// `voices` are those that bots have, so that they can be fetched and started ahead of the first sentence. A
    /// server is not contacted, and a missing program is no error until it is probed or used.
    async fn synthesizer(&self, spec: &TtsSpec, voices: &[String]) -> Result<Arc<dyn Synthesizer>, ModelError>;
}

#[async_trait]
pub trait Transcriber: Send + Sync {
    /// Whether this very endpoint and model work.
    async fn probe(&self) -> Result<(), ModelError>;

    /// `audio` has any rate and length. `names` are likely to be said, and help with their spelling.
    async fn transcribe(&self, audio: Arc<Audio>, names: &[String]) -> Result<Transcript, ModelError>;
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    /// Plain words, never a server's JSON. May be empty.
    pub text: String,
    /// The model's own estimate that nothing was said, from 0 to 1, if it gives one.
    pub no_speech: Option<f32>,
}

#[async_trait]
pub trait Synthesizer: Send + Sync {
    async fn probe(&self, style: &VoiceStyle) -> Result<(), ModelError>;

    /// One sentence at [`crate::PLAYBACK_RATE`], with the style's speed and pitch.
    async fn say(&self, text: &SpokenForm, style: &VoiceStyle) -> Result<Audio, ModelError>;
}
