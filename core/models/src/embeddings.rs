//! STUB
use greenroom_domain::{ports::*, spec::EmbeddingSpec};

#[async_trait::async_trait]
impl Embedders for crate::Providers {
    async fn open(&self, _: &EmbeddingSpec) -> Result<std::sync::Arc<dyn Embedder>, ModelError> {
        Err(ModelError::Refused("STUB".into()))
    }
}
