//! The shelves and the catalog as one, and the ways to read them.

use std::sync::{Arc, atomic::AtomicBool};

use futures::{StreamExt, TryStreamExt, stream};
use greenroom_domain::{
    Scope,
    ports::{ApiError, Embedders, Record, StoreError, StoreResult},
};
use greenroom_output::Redactor;
use greenroom_turn::Backstage;
use parking_lot::RwLock;
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, Notify};

use crate::{
    catalog::{Catalog, Filter},
    embedding::Embedding,
    entry::{Entry, Kind, State},
    keys,
    knowledge::Folder,
};

const PAGE: usize = 512;
const READS_AT_ONCE: usize = 16;

pub struct Library {
    pub backstage: Arc<dyn Backstage>,
    pub catalog: RwLock<Catalog>,
    /// Held by the one [`crate::desk::Desk`], and while the catalog is loaded or catches up.
    pub pen: Arc<Mutex<()>>,
    pub embedding: Embedding,
    /// Told when there may be something to embed.
    pub unindexed: Notify,
    pub folder: Folder,
    /// Until then, a request does the background work that it needs itself.
    pub has_run: AtomicBool,
}

impl Library {
    pub fn new(backstage: Arc<dyn Backstage>, embedders: Arc<dyn Embedders>) -> Self {
        let (catalog, pen, unindexed, folder, has_run) = Default::default();
        Self { backstage, catalog, pen, embedding: Embedding::new(embedders), unindexed, folder, has_run }
    }

    /// No `cause` means that `subject` is well.
    pub fn alert(&self, subject: &str, cause: Option<String>) {
        self.backstage.observe(subject, cause.map(|cause| format!("{subject}: {cause}")));
    }

    pub fn redactor(&self) -> Redactor {
        Redactor::new(&self.backstage.fleet().secrets)
    }

    pub async fn read<T: DeserializeOwned>(&self, key: String) -> StoreResult<Option<T>> {
        self.backstage.shelf().get(&key).await
    }

    /// In order, without those that are missing.
    pub async fn read_all<T: DeserializeOwned + Send>(&self, keys: Vec<String>) -> StoreResult<Vec<T>> {
        let reads = stream::iter(keys).map(|key| self.read::<T>(key)).buffered(READS_AT_ONCE).boxed();
        Ok(reads.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    /// The filter is applied to what is read, since an entry may have changed since it was chosen.
    pub async fn entries(&self, ids: &[u64], filter: &Filter) -> StoreResult<Vec<Entry>> {
        let mut entries: Vec<Entry> = self.read_all(ids.iter().copied().map(keys::entry).collect()).await?;
        entries.retain(|entry| filter.admits(entry));
        Ok(entries)
    }

    pub async fn entry(&self, kind: Kind, id: u64) -> Result<Entry, ApiError> {
        let entry = self.entries(&[id], &Filter::all(&[kind], &State::ALL)).await?.pop();
        entry.ok_or_else(|| ApiError::NotFound(format!("there is no {} {id}", kind.noun())))
    }

    /// By a fact's key, a file's name, or else an origin.
    pub async fn called(&self, kind: Kind, name: &str, filter: &Filter) -> StoreResult<Vec<Entry>> {
        let name = self.redactor().mask(name.trim());
        let ids: Vec<u64> = {
            let catalog = self.catalog.read();
            catalog.registers.called(kind, &name).filter(|id| catalog.admits(*id, filter)).collect()
        };
        self.entries(&ids, filter).await
    }

    pub async fn called_in(&self, kind: Kind, name: &str, scope: Option<&Scope>) -> StoreResult<Option<Entry>> {
        let filter = Filter { scopes: scope.map(|scope| vec![scope.clone()]), ..Filter::all(&[kind], &State::ALL) };
        Ok(self.called(kind, name, &filter).await?.pop())
    }

    /// Folds every readable record under `prefix` into `state`, off the async threads. Also counts the unreadable.
    pub async fn scan<T: DeserializeOwned + 'static, S: Send + 'static>(
        &self,
        prefix: &str,
        state: S,
        visit: fn(&mut S, String, T),
    ) -> StoreResult<(S, usize)> {
        let read = move |(state, unreadable): &mut (S, usize), key: String, record: Record| match record.read(&key) {
            Ok(value) => visit(state, key, value),
            Err(_) => *unreadable += 1,
        };
        self.scan_records(prefix, (state, 0), read).await
    }

    /// The same, with the records as they are stored.
    pub async fn scan_records<S: Send + 'static>(
        &self,
        prefix: &str,
        mut state: S,
        visit: impl Fn(&mut S, String, Record) + Copy + Send + 'static,
    ) -> StoreResult<S> {
        let mut after = None;
        loop {
            let page: Vec<(String, Record)> = self.backstage.store().browse(prefix.into(), after, PAGE).await?;
            after = page.last().map(|(key, _)| key.clone());
            if after.is_none() {
                return Ok(state);
            }
            state = aside(move || {
                page.into_iter().for_each(|(key, record)| visit(&mut state, key, record));
                state
            })
            .await?;
        }
    }
}

/// Runs work that takes more than a moment off the async threads.
pub async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> StoreResult<T> {
    tokio::task::spawn_blocking(work).await.map_err(broke_off)
}

pub fn broke_off(error: tokio::task::JoinError) -> StoreError {
    StoreError::Unavailable(format!("the work broke off: {error}"))
}
