//! The providers of chat, speech and embeddings: behind a server, in a program, or in this process.

mod agent;
mod embeddings;
mod http;
mod local;
mod server;
mod speech;
mod survey;
mod written;

use std::{path::PathBuf, sync::Arc};

use async_trait::async_trait;
use greenroom_domain::{
    ports::{ChatModel, ModelError, ModelProviders, SpeechProviders, Synthesizer, Transcriber},
    spec::{LocalSource, Provider, SttProvider, SttSpec, TtsProvider, TtsSpec},
};

use crate::{
    agent::Agent,
    http::Http,
    local::{Hub, LoadedBerts, LoadedModels, LoadedWhispers},
    server::{Dialect, PiperServer, ServedModel, ServedTranscriber, ServedVoice},
    speech::{CommandVoice, Piper, Program, RunningVoices, synthesizer},
    written::WrittenCalls,
};

/// Opens the models that a fleet names.
pub struct Providers {
    http: Http,
    hub: Hub,
    loaded: LoadedModels,
    whispers: LoadedWhispers,
    berts: LoadedBerts,
    voices: RunningVoices,
}

impl Providers {
    /// Reads the system's TLS roots and the `HF_*` variables. Contacts nothing.
    pub fn new() -> Result<Self, ModelError> {
        let http = Http::new()?;
        let (loaded, whispers, berts, voices) = Default::default();
        Ok(Self { hub: Hub::from_environment(http.clone()), http, loaded, whispers, berts, voices })
    }

    /// Puts a model from the Hugging Face hub in the cache without loading it, and gives its folder.
    pub async fn fetch(&self, repo: &str, revision: Option<&str>) -> Result<PathBuf, ModelError> {
        self.hub.fetch(repo, revision).await
    }

    /// The same for a Whisper model.
    pub async fn fetch_whisper(&self, repo: &str, revision: Option<&str>) -> Result<PathBuf, ModelError> {
        self.hub.fetch_whisper(repo, revision).await
    }

    /// The same for an embedding model.
    pub async fn fetch_embeddings(&self, repo: &str, revision: Option<&str>) -> Result<PathBuf, ModelError> {
        self.hub.fetch_embeddings(repo, revision).await
    }

    /// The same for a Piper voice, such as `en_US-ljspeech-medium`. Gives its `.onnx` file.
    pub async fn fetch_voice(&self, name: &str) -> Result<PathBuf, ModelError> {
        self.hub.fetch_voice(name).await
    }
}

#[async_trait]
impl ModelProviders for Providers {
    async fn open(&self, provider: &Provider) -> Result<Arc<dyn ChatModel>, ModelError> {
        let model: Arc<dyn ChatModel> = match provider {
            Provider::OpenAi { url, model, key, max_tokens_field } => {
                Arc::new(ServedModel::new(&self.http, Dialect::OpenAi, url, model, key.as_ref(), max_tokens_field)?)
            }
            Provider::Anthropic { url, model, key } => {
                Arc::new(ServedModel::new(&self.http, Dialect::Anthropic, url, model, key.as_ref(), "max_tokens")?)
            }
            Provider::Acp(program) => Arc::new(Agent(program.launch.clone())),
            Provider::Local(LocalSource::Folder(folder)) => self.loaded.open(folder).await?,
            Provider::Local(LocalSource::Hub { repo, revision }) => {
                self.loaded.open(&self.fetch(repo, revision.as_deref()).await?).await?
            }
        };
        Ok(Arc::new(WrittenCalls { model, has_native_calls: !matches!(provider, Provider::Local(_)) }))
    }
}

#[async_trait]
impl SpeechProviders for Providers {
    async fn transcriber(&self, spec: &SttSpec) -> Result<Arc<dyn Transcriber>, ModelError> {
        let folder = match &spec.provider {
            SttProvider::OpenAi(server) => {
                return Ok(Arc::new(ServedTranscriber::new(&self.http, server, spec.language.clone())?));
            }
            SttProvider::Local(LocalSource::Folder(folder)) => folder.clone(),
            SttProvider::Local(LocalSource::Hub { repo, revision }) => {
                self.fetch_whisper(repo, revision.as_deref()).await?
            }
        };
        Ok(Arc::new(self.whispers.open(&folder, spec.language.as_deref()).await?))
    }

    async fn synthesizer(&self, spec: &TtsSpec, voices: &[String]) -> Result<Arc<dyn Synthesizer>, ModelError> {
        Ok(match &spec.provider {
            TtsProvider::OpenAi(server) => synthesizer(ServedVoice::new(&self.http, server)?),
            TtsProvider::PiperServer { url } => synthesizer(PiperServer::new(&self.http, url)?),
            TtsProvider::Piper { command, voices: voice_folder, folder } => {
                let program = Program::new(command, folder)?;
                let piper = Piper::new(program, voice_folder.as_deref(), self.hub.clone(), self.voices.clone());
                for voice in voices {
                    piper.prepare(voice).await?;
                }
                synthesizer(piper)
            }
            TtsProvider::Command { command, raw_rate, folder } => {
                synthesizer(CommandVoice { program: Program::new(command, folder)?, raw_rate: *raw_rate })
            }
        })
    }
}
