//! The store as a whole: pruning, export and restore. Each works in short steps, between which other work goes on.

pub mod export;
pub mod kinds;
mod lines;
pub mod merge;
mod open_work;
mod prune;
pub mod restore;

use std::{fs::File, sync::Arc};

use async_trait::async_trait;
use greenroom_domain::{MessageId, UnixMs, ports::*, spec::Retention};

pub use self::prune::Sweep;
use crate::{
    StoreOn,
    engine::Engine,
    keys,
    txn::{KEPT, Txn},
};

#[async_trait]
impl<E: Engine> Archive for StoreOn<E> {
    async fn prune(&self, epoch: Epoch, retention: Retention, now: UnixMs) -> StoreResult<bool> {
        let is_pruned = self.write(epoch, move |txn| prune::step(txn, retention, now)).await?;
        Ok(self.engine.tidy().await? && is_pruned)
    }

    async fn export(&self, to: Arc<File>) -> StoreResult<u64> {
        self.engine.export(to).await
    }

    async fn restore(&self, epoch: Epoch, from: Arc<File>, replace: bool, now: UnixMs) -> StoreResult<u64> {
        self.engine.restore(from, merge::Terms { epoch, replace, now }).await
    }
}

fn raise_horizon(txn: &mut Txn, to: MessageId) -> StoreResult<()> {
    if txn.get(&keys::horizon())? < Some(to) { txn.put(keys::horizon(), &to, KEPT) } else { Ok(()) }
}
