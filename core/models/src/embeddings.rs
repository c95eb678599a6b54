//! Opens the embedding model that `memory` names.

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_domain::{
    ports::{Embedder, Embedders, ModelError},
    spec::{EmbeddingSpec, LocalSource},
};

use crate::{Providers, server::ServedEmbedder};

#[async_trait]
impl Embedders for Providers {
    async fn open(&self, spec: &EmbeddingSpec) -> Result<Arc<dyn Embedder>, ModelError> {
        Ok(match spec {
            EmbeddingSpec::OpenAi { url, model, key } => {
                Arc::new(ServedEmbedder::new(&self.http, url, model, key.as_ref())?)
            }
            EmbeddingSpec::Local(LocalSource::Folder(folder)) => self.berts.open(folder).await?,
            EmbeddingSpec::Local(LocalSource::Hub { repo, revision }) => {
                self.berts.open(&self.fetch_embeddings(repo, revision.as_deref()).await?).await?
            }
        })
    }
}

/// With a length of 1. `None` if it has no direction.
pub(crate) fn normalised(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    length.is_normal().then_some(vector)
}
