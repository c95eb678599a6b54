//! Gives every passage a vector of the present model, in small batches, newest first.

use std::{convert::Infallible, sync::Arc, time::Duration};

use futures::{StreamExt, stream::BoxStream};
use greenroom_domain::{
    ports::{ModelError, StoreError, StoreResult},
    spec::{EmbeddingSpec, MemorySpec},
};
use greenroom_recall::Vector;
use tokio::time::{sleep, timeout};

use crate::{
    desk::put,
    embedding::{Opened, StoredVector, TURN_WAITS, identity},
    keys::{self, Spot},
    library::{Library, aside},
};

/// It may have to be downloaded.
const OPEN_WITHIN: Duration = Duration::from_secs(30 * 60);
const BATCH_WITHIN: Duration = Duration::from_secs(60);
const BATCH_TEXTS: usize = 32;
/// A query may have to wait for one batch, so it is a fraction of a second's work.
const LOCAL_BATCH_BYTES: usize = 3000;
const SERVER_BATCH_BYTES: usize = 12_000;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const PROBE: &str = "Is the model well?";

impl Library {
    pub async fn keep_indexed(self: &Arc<Self>) -> Infallible {
        let mut changes = self.backstage.changes();
        loop {
            let spec = self.backstage.fleet().memory.embeddings.clone();
            tokio::select! {
                never = self.index_with(spec.as_ref()) => return never,
                () = self.until_changed(&mut changes, |memory| memory.embeddings != spec) => {}
            }
            self.report_embedding(|troubles| *troubles = Default::default());
        }
    }

    pub async fn until_changed(&self, changes: &mut BoxStream<'static, ()>, differs: impl Fn(&MemorySpec) -> bool) {
        while changes.next().await.is_some() {
            if differs(&self.backstage.fleet().memory) {
                return;
            }
        }
        std::future::pending().await
    }

    async fn index_with(self: &Arc<Self>, spec: Option<&EmbeddingSpec>) -> Infallible {
        let mut pause = FIRST_PAUSE;
        loop {
            self.index_all(spec).await;
            if self.embedding.trouble().is_some() {
                sleep(pause).await;
                pause = LONGEST_PAUSE.min(pause * 2);
            } else {
                pause = FIRST_PAUSE;
                self.unindexed.notified().await;
            }
        }
    }

    /// Returns when there is nothing left to embed, or with the trouble reported.
    pub async fn index_all(self: &Arc<Self>, spec: Option<&EmbeddingSpec>) {
        let work = async {
            let Some(opened) = self.open_model(spec).await? else { return Ok(()) };
            loop {
                let is_ailing = self.embedding.troubles.lock().queries.is_some();
                if is_ailing && opened.embed(vec![PROBE.into()], TURN_WAITS).await.is_ok() {
                    self.report_embedding(|troubles| troubles.queries = None);
                }
                if !self.index_batch(&opened).await? {
                    return Ok::<_, Failure>(());
                }
                self.report_embedding(|troubles| troubles.indexing = None);
            }
        };
        let trouble = work.await.err().map(|failure| failure.to_string());
        self.report_embedding(|troubles| troubles.indexing = trouble);
    }

    pub async fn open_model(self: &Arc<Self>, spec: Option<&EmbeddingSpec>) -> Result<Option<Opened>, Failure> {
        self.embedding.opened.lock().take_if(|opened| Some(&opened.spec) != spec);
        self.hold_vectors_of(spec.map(identity)).await?;
        let opened = self.embedding.opened.lock().clone();
        let Some(spec) = spec.filter(|_| opened.is_none()) else { return Ok(opened) };
        let opening = timeout(OPEN_WITHIN, self.embedding.embedders.open(spec)).await;
        let opened = Opened { spec: spec.clone(), embedder: opening.map_err(|_| "it took too long to open")?? };
        *self.embedding.opened.lock() = Some(opened.clone());
        Ok(Some(opened))
    }

    /// Another model's vectors leave the index. Any that the shelves still have of this one come back.
    async fn hold_vectors_of(self: &Arc<Self>, model: Option<String>) -> StoreResult<()> {
        if self.catalog.read().model == model {
            return Ok(());
        }
        let (desk, library) = (self.desk().await?, self.clone());
        desk.catalog.write().model = None;
        aside(move || library.catalog.write().drop_vectors()).await?;
        let Some(model) = model else { return Ok(()) };
        let take_back = |(library, model): &mut (Arc<Self>, String), key: String, stored: StoredVector| {
            if let Some((spot, vector)) = Spot::read(&key).zip(stored.of_model(model)) {
                library.catalog.write().set_vector(spot, vector);
            }
        };
        desk.scan(keys::VECTORS, (self.clone(), model.clone()), take_back).await?;
        desk.catalog.write().model = Some(model);
        Ok(())
    }

    /// Whether there was anything to do.
    async fn index_batch(self: &Arc<Self>, opened: &Opened) -> Result<bool, Failure> {
        if self.catalog.read().unembedded.is_empty() {
            return Ok(false);
        }
        // Nodes take turns by the batch, and each first sees what the last has embedded.
        let _turn = match self.backstage.lock("memory/embedding").await {
            // Another has been at it all this while, which is no trouble.
            Err(StoreError::Unavailable(_)) => {
                sleep(FIRST_PAUSE).await;
                return Ok(true);
            }
            turn => turn?,
        };
        self.keep_up().await?;
        let model = identity(&opened.spec);
        let (era, waiting): (u64, Vec<Spot>) = {
            let catalog = self.catalog.read();
            let waiting = catalog.unembedded.iter().rev().filter(|_| catalog.model.as_ref() == Some(&model));
            (catalog.era, waiting.take(BATCH_TEXTS).copied().collect())
        };
        if waiting.is_empty() {
            return Ok(false);
        }
        let (mut spots, mut texts, mut passed, mut bytes) = (Vec::new(), Vec::new(), Vec::new(), 0);
        let is_local = matches!(opened.spec, EmbeddingSpec::Local(_));
        for spot in waiting {
            let found = match self.found_at(spot).await {
                Ok(Some(found)) => found,
                Ok(None) | Err(StoreError::Damaged(_)) => {
                    passed.push(spot);
                    continue;
                }
                Err(error) => return Err(error.into()),
            };
            let text = found.entry.prose(found.passage.as_ref());
            bytes += text.len();
            spots.push(spot);
            texts.push(text);
            if bytes >= if is_local { LOCAL_BATCH_BYTES } else { SERVER_BATCH_BYTES } {
                break;
            }
        }
        let mut queries = self.embedding.queries.subscribe();
        let _ = timeout(TURN_WAITS, async { queries.wait_for(|queries| *queries == 0).await.is_ok() }).await;
        let vectors = embed_all(opened, texts).await?;

        let desk = self.desk().await?;
        let mut embedded = Vec::new();
        let mut changes = Vec::new();
        // An entry that was changed or forgotten meanwhile must not get its vector back.
        for (spot, vector) in spots.into_iter().zip(vectors).filter(|(spot, _)| desk.catalog.read().holds(*spot)) {
            let Some(vector) = vector else {
                passed.push(spot);
                continue;
            };
            changes.push(put(spot.key(keys::VECTORS), &StoredVector::new(&model, &vector))?);
            embedded.push((spot, vector));
        }
        if desk.catalog.read().era == era {
            let committed = desk.commit(changes, Vec::new(), move |catalog| {
                let mut catalog = catalog.write();
                if embedded.first().is_some_and(|(_, vector)| catalog.is_outdated_by(vector)) {
                    catalog.drop_vectors();
                }
                embedded.into_iter().for_each(|(spot, vector)| catalog.set_vector(spot, vector));
                for spot in &passed {
                    catalog.unembedded.remove(spot);
                }
            });
            committed.await?;
        }
        Ok(true)
    }
}

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A text that a working model refuses gets no vector, so that it cannot hold up the rest.
async fn embed_all(opened: &Opened, texts: Vec<String>) -> Result<Vec<Option<Vector>>, ModelError> {
    let is_passing = |error: &ModelError| matches!(error, ModelError::Unavailable(_) | ModelError::Busy { .. });
    if texts.is_empty() {
        return Ok(Vec::new());
    }
    match opened.embed(texts.clone(), BATCH_WITHIN).await {
        Ok(vectors) => return Ok(vectors.into_iter().map(Some).collect()),
        Err(error) if is_passing(&error) => return Err(error),
        Err(_) => opened.embed(vec![PROBE.into()], BATCH_WITHIN).await?,
    };
    let mut vectors = Vec::new();
    for text in texts {
        vectors.push(match opened.embed(vec![text], BATCH_WITHIN).await {
            Ok(mut vector) => vector.pop(),
            Err(error) if is_passing(&error) => return Err(error),
            Err(_) => {
                tracing::warn!("the embedding model refused a passage, which is recalled by keywords alone");
                None
            }
        });
    }
    Ok(vectors)
}
