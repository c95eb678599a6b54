//! Looks a model over without fetching or loading it.

use std::path::PathBuf;

use async_trait::async_trait;
use greenroom_domain::{
    Secret,
    ports::{Embedders, ModelError, ModelProviders, ModelStanding, ModelSurveyor, SpeechProviders},
    spec::{EmbeddingSpec, LocalSource, Provider, SttProvider, SttSpec, TtsProvider, TtsSpec, VoiceStyle},
};

use crate::{
    Providers,
    local::Kind,
    server::{Dialect, ServedModel},
    speech::{Piper, Program},
};

#[async_trait]
impl ModelSurveyor for Providers {
    async fn catalogue(&self, url: &str, key: Option<&Secret>) -> Result<Vec<String>, ModelError> {
        ServedModel::new(&self.http, Dialect::OpenAi, url, "", key, "max_tokens")?.catalogue().await
    }

    async fn survey_chat(&self, provider: &Provider) -> Result<ModelStanding, ModelError> {
        let standing = match provider {
            Provider::Local(source) => return self.survey_files(Kind::Chat, source),
            Provider::Acp(_) => ModelStanding::Installed,
            Provider::OpenAi { .. } | Provider::Anthropic { .. } => ModelStanding::Answers,
        };
        ModelProviders::open(self, provider).await?.probe().await.map(|()| standing)
    }

    async fn survey_transcriber(&self, spec: &SttSpec) -> Result<ModelStanding, ModelError> {
        match &spec.provider {
            SttProvider::Local(source) => self.survey_files(Kind::Whisper, source),
            SttProvider::OpenAi(_) => self.transcriber(spec).await?.probe().await.map(|()| ModelStanding::Answers),
        }
    }

    async fn survey_voice(&self, spec: &TtsSpec, style: &VoiceStyle) -> Result<ModelStanding, ModelError> {
        if let TtsProvider::Piper { command, voices, folder } = &spec.provider {
            let program = Program::new(command, folder)?;
            program.check_installed()?;
            let piper = Piper::new(program, voices.as_deref(), self.hub.clone(), self.voices.clone());
            if !piper.has_voice(style.voice.as_deref())? {
                return Ok(ModelStanding::NotFetched);
            }
        }
        self.synthesizer(spec, &[]).await?.probe(style).await.map(|()| ModelStanding::Answers)
    }

    async fn survey_embedder(&self, spec: &EmbeddingSpec) -> Result<ModelStanding, ModelError> {
        if let EmbeddingSpec::Local(source) = spec {
            return self.survey_files(Kind::Embeddings, source);
        }
        Embedders::open(self, spec).await?.embed(vec!["Ready.".into()]).await.map(|_| ModelStanding::Answers)
    }
}

impl Providers {
    fn survey_files(&self, kind: Kind, source: &LocalSource) -> Result<ModelStanding, ModelError> {
        let found: Option<PathBuf> = match source {
            LocalSource::Folder(folder) => Some(folder.clone()),
            LocalSource::Hub { repo, revision } => self.hub.cached(kind, repo, revision.as_deref())?,
        };
        let Some(folder) = found else { return Ok(ModelStanding::NotFetched) };
        let unfit = |why| ModelError::Refused(format!("the model in {} cannot be loaded: {why}", folder.display()));
        kind.check_folder(&folder).map(|()| ModelStanding::Installed).map_err(unfit)
    }
}
