//! Chat model providers: `openai` and `anthropic` for a model behind a server, and `local` for a model in this process.

mod http;
mod local;
mod server;

use std::{path::PathBuf, sync::Arc};

use async_trait::async_trait;
use greenroom_domain::{
    ports::{ChatModel, ModelError, ModelProviders},
    spec::{LocalSource, Provider},
};

use crate::{
    http::Http,
    local::{Hub, LoadedModels},
    server::{Dialect, ServedModel},
};

/// Opens the models that a fleet names.
pub struct Providers {
    http: Http,
    hub: Hub,
    loaded: LoadedModels,
}

impl Providers {
    /// Reads the system's TLS roots and the `HF_*` variables. Contacts nothing.
    pub fn new() -> Result<Self, ModelError> {
        let http = Http::new()?;
        Ok(Self { hub: Hub::from_environment(http.clone()), http, loaded: LoadedModels::default() })
    }

    /// Puts a model from the Hugging Face hub in the cache without loading it, and gives its folder.
    pub async fn fetch(&self, repo: &str, revision: Option<&str>) -> Result<PathBuf, ModelError> {
        self.hub.fetch(repo, revision).await
    }
}

#[async_trait]
impl ModelProviders for Providers {
    async fn open(&self, provider: &Provider) -> Result<Arc<dyn ChatModel>, ModelError> {
        Ok(match provider {
            Provider::OpenAi { url, model, key, max_tokens_field } => {
                Arc::new(ServedModel::new(&self.http, Dialect::OpenAi, url, model, key.as_ref(), max_tokens_field)?)
            }
            Provider::Anthropic { url, model, key } => {
                Arc::new(ServedModel::new(&self.http, Dialect::Anthropic, url, model, key.as_ref(), "max_tokens")?)
            }
            Provider::Local(LocalSource::Folder(folder)) => self.loaded.open(folder).await?,
            Provider::Local(LocalSource::Hub { repo, revision }) => {
                self.loaded.open(&self.fetch(repo, revision.as_deref()).await?).await?
            }
        })
    }
}
