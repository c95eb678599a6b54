//! The one writer, among all nodes. It changes the shelves first and the catalog second, and never one without the other.

use std::{ops::Deref, sync::Arc, time::Duration};

use greenroom_domain::ports::{Epoch, Record, StoreError, StoreResult};
use greenroom_turn::Lock;
use parking_lot::RwLock;
use serde::Serialize;
use tokio::{
    sync::OwnedMutexGuard,
    time::{error::Elapsed, timeout},
};

use crate::{
    catalog::Catalog,
    library::{Library, aside, broke_off},
};

const FREE_WITHIN: Duration = Duration::from_secs(120);
/// Every message waits for a write.
pub const RECORDS_AT_ONCE: usize = 128;

pub type Change = (String, Option<Record>);

#[derive(Clone)]
pub struct Desk {
    library: Arc<Library>,
    /// The one under which it took the lock, so that it writes nothing once that has lapsed.
    epoch: Epoch,
    _held: Arc<(Pen, Lock)>,
}

/// The right to change this node's catalog.
pub type Pen = OwnedMutexGuard<()>;

impl Library {
    /// The lock comes before the pen, so that no turn's catching up waits for another node's writing.
    pub async fn desk(self: &Arc<Self>) -> StoreResult<Desk> {
        let epoch = self.backstage.epoch();
        let lock = timeout(FREE_WITHIN, self.backstage.lock("memory")).await.map_err(busy)??;
        self.keep_up().await?;
        Ok(Desk { library: self.clone(), epoch, _held: Arc::new((self.take_pen().await?, lock)) })
    }

    pub async fn take_pen(&self) -> StoreResult<Pen> {
        timeout(FREE_WITHIN, self.pen.clone().lock_owned()).await.map_err(busy)
    }
}

fn busy(_: Elapsed) -> StoreError {
    StoreError::Unavailable("the memory stayed busy with other changes; try again".into())
}

impl Deref for Desk {
    type Target = Library;

    fn deref(&self) -> &Library {
        &self.library
    }
}

impl Desk {
    /// Shelves `changes` in one step, then calls `apply`, then removes `litter`. Dropping this does not stop it.
    pub async fn commit(
        &self,
        mut changes: Vec<Change>,
        mut litter: Vec<String>,
        apply: impl FnOnce(&RwLock<Catalog>) + Send + 'static,
    ) -> StoreResult<()> {
        changes.extend(litter.drain(..litter.len().min(RECORDS_AT_ONCE)).map(|key| (key, None)));
        let desk = self.clone();
        let work = async move {
            desk.shelve(changes).await?;
            let library = desk.library.clone();
            aside(move || apply(&library.catalog)).await?;
            desk.unindexed.notify_one();
            desk.discard(litter).await
        };
        tokio::spawn(work).await.map_err(broke_off)?
    }

    /// For records that the catalog knows nothing of.
    pub async fn shelve(&self, changes: Vec<Change>) -> StoreResult<()> {
        self.backstage.store().shelve(self.epoch, changes).await
    }

    pub async fn discard(&self, keys: Vec<String>) -> StoreResult<()> {
        for batch in keys.chunks(RECORDS_AT_ONCE) {
            self.shelve(batch.iter().map(|key| (key.clone(), None)).collect()).await?;
        }
        Ok(())
    }
}

pub fn put(key: String, value: &impl Serialize) -> StoreResult<Change> {
    Ok((key, Some(Record::of(value)?)))
}
