//! The `local` provider: a model that runs in this process, on the CPU.

mod architecture;
mod bert;
mod engine;
mod files;
mod hub;
mod network;
mod prefixes;
mod sampler;
mod stops;
mod template;
#[cfg(test)]
mod tests;
mod vocabulary;
mod weights;
mod whisper;
mod worker;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::Instant,
};

use async_trait::async_trait;
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use greenroom_domain::ports::{ChatModel, ChatRequest, ModelError, ModelEvent};
use tokio::sync::Mutex;

pub(crate) use self::{
    bert::LoadedBerts,
    hub::{Hub, Kind},
    whisper::LoadedWhispers,
};
use self::{engine::Engine, vocabulary::Vocabulary, worker::Worker};

/// The models in memory. Entries of `models` that name the same files share one copy, across reloads too.
#[derive(Default)]
pub(crate) struct LoadedModels(Mutex<HashMap<PathBuf, Weak<LocalModel>>>);

impl LoadedModels {
    pub(crate) async fn open(&self, folder: &Path) -> Result<Arc<LocalModel>, ModelError> {
        let mut loaded = self.0.lock().await;
        loaded.retain(|_, model| model.strong_count() > 0);
        if let Some(model) = loaded.get(folder).and_then(Weak::upgrade) {
            return Ok(model);
        }
        let source = folder.to_owned();
        let engine = tokio::task::spawn_blocking(move || Engine::load(&source))
            .await
            .unwrap_or_else(|crash| Err(crash.to_string()))
            .map_err(|why| ModelError::Unavailable(format!("cannot load the model in {}: {why}", folder.display())))?;
        let model = Arc::new(LocalModel { vocabulary: engine.vocabulary(), worker: Worker::start(engine)? });
        loaded.insert(folder.to_owned(), Arc::downgrade(&model));
        Ok(model)
    }
}

pub(crate) struct LocalModel {
    vocabulary: Arc<Vocabulary>,
    worker: Worker,
}

#[async_trait]
impl ChatModel for LocalModel {
    async fn probe(&self) -> Result<(), ModelError> {
        self.worker.check(Instant::now())
    }

    fn count_tokens(&self, text: &str) -> usize {
        self.vocabulary.count(text)
    }

    fn reply(&self, request: ChatRequest) -> BoxStream<'static, Result<ModelEvent, ModelError>> {
        if !request.images.is_empty() {
            let refusal = "the `local` provider takes no images; turn off `vision`, or use a server";
            return stream::iter([Err(ModelError::Refused(refusal.into()))]).boxed();
        }
        self.worker.submit(request)
    }
}
