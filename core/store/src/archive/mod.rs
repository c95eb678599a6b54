//! The store as a whole: pruning, export and restore. Each works in short steps, between which other work goes on.

mod export;
pub mod kinds;
mod lines;
mod merge;
mod open_work;
mod prune;
mod restore;

use std::{fs::File, sync::Arc};

use async_trait::async_trait;
use greenroom_domain::{MessageId, UnixMs, ports::*, spec::Retention};

pub use self::prune::Sweep;
use crate::{
    SledStore, keys,
    sled_db::Db,
    txn::{KEPT, Txn},
};

#[async_trait]
impl Archive for SledStore {
    async fn prune(&self, epoch: Epoch, retention: Retention, now: UnixMs) -> StoreResult<bool> {
        let is_pruned = self.write(epoch, move |txn| prune::step(txn, retention, now)).await?;
        Ok(self.writer.with_db(Db::tidy).await? && is_pruned)
    }

    async fn export(&self, to: Arc<File>) -> StoreResult<u64> {
        export::export(&self.writer, to).await
    }

    async fn restore(&self, epoch: Epoch, from: Arc<File>, replace: bool, now: UnixMs) -> StoreResult<u64> {
        restore::restore(&self.writer, from, merge::Terms { epoch, replace, now }).await
    }
}

fn raise_horizon(txn: &mut Txn, to: MessageId) -> StoreResult<()> {
    if txn.get(&keys::horizon())? < Some(to) { txn.put(keys::horizon(), &to, KEPT) } else { Ok(()) }
}

/// The caller's file may be slow, so neither the store's thread nor the caller's touches it.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> StoreResult<T> + Send + 'static) -> StoreResult<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| StoreError::Unavailable(error.to_string()))?
}
