//! Chat model providers: `openai` for any server that speaks chat completions, and `local` for a model in this process.

mod http;
mod openai;

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_domain::{
    ports::{ChatModel, ModelError, ModelProviders},
    spec::Provider,
};

use crate::{http::Http, openai::OpenAiModel};

/// Opens the models that a fleet names.
pub struct Providers {
    http: Http,
}

impl Providers {
    /// Reads the system's TLS roots. Contacts nothing.
    pub fn new() -> Result<Self, ModelError> {
        Ok(Self { http: Http::new()? })
    }
}

#[async_trait]
impl ModelProviders for Providers {
    async fn open(&self, provider: &Provider) -> Result<Arc<dyn ChatModel>, ModelError> {
        match provider {
            Provider::OpenAi { url, model, key, max_tokens_field } => {
                Ok(Arc::new(OpenAiModel::new(&self.http, url, model, key.as_ref(), max_tokens_field)?))
            }
            Provider::Local(_) => Err(ModelError::Unavailable("this build has no `local` provider".into())),
        }
    }
}
