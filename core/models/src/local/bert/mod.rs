//! The `local` provider of embeddings: a BERT sentence model in this process, on the CPU.

mod encoder;
#[cfg(test)]
pub(super) mod tests;

use std::{
    collections::HashMap,
    fmt::Display,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use async_trait::async_trait;
use greenroom_domain::ports::{Embedder, ModelError};
use tokio::{
    sync::{Mutex, Semaphore},
    task::spawn_blocking,
};

use self::encoder::Encoder;
pub(super) use self::encoder::{POOLING_CONFIG, SENTENCE_CONFIG, read_config};

/// Requests beyond these are refused at once.
const MAX_WAITING: usize = 64;

/// The models in memory. A reload that names the same files keeps the copy.
#[derive(Default)]
pub(crate) struct LoadedBerts(Mutex<HashMap<PathBuf, Weak<Bert>>>);

pub(crate) struct Bert {
    /// Held for one text at a time, and handed on in order, so that a query passes a long batch.
    encoder: Arc<Mutex<Encoder>>,
    places: Semaphore,
}

impl LoadedBerts {
    pub(crate) async fn open(&self, folder: &Path) -> Result<Arc<Bert>, ModelError> {
        let mut loaded = self.0.lock().await;
        loaded.retain(|_, model| model.strong_count() > 0);
        if let Some(model) = loaded.get(folder).and_then(Weak::upgrade) {
            return Ok(model);
        }
        let source = folder.to_owned();
        let encoder = spawn_blocking(move || Encoder::load(&source))
            .await
            .unwrap_or_else(|crash| Err(crash.to_string()))
            .map_err(|why| ModelError::Unavailable(format!("cannot load the model in {}: {why}", folder.display())))?;
        let model = Arc::new(Bert { encoder: Arc::new(Mutex::new(encoder)), places: Semaphore::new(MAX_WAITING) });
        loaded.insert(folder.to_owned(), Arc::downgrade(&model));
        Ok(model)
    }
}

#[async_trait]
impl Embedder for Bert {
    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, ModelError> {
        let _place = self.places.try_acquire().map_err(|_| {
            ModelError::Unavailable(format!("{MAX_WAITING} requests already wait for embeddings; serve them elsewhere"))
        })?;
        let mut vectors = Vec::with_capacity(texts.len());
        for text in texts {
            let encoder = Arc::clone(&self.encoder).lock_owned().await;
            vectors.push(spawn_blocking(move || encoder.encode(&text)).await.map_err(failed)?.map_err(failed)?);
        }
        Ok(vectors)
    }
}

fn failed(why: impl Display) -> ModelError {
    ModelError::Broken(format!("the embedding model failed: {why}"))
}
