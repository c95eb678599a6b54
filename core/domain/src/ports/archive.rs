//! The store as a whole: keeping it small, and moving its contents.

use std::{fs::File, sync::Arc};

use async_trait::async_trait;

use super::{Epoch, Shelves, Store, StoreResult};
use crate::{UnixMs, spec::Retention};

#[async_trait]
pub trait Archive: Send + Sync {
    /// Does a bounded step of dropping what `retention` no longer keeps, and never open work. Returns whether there
    /// is nothing more to do for now. It is called about once a minute, and costs little when nothing is due.
    ///
    /// A message whose record has been dropped can never be answered again.
    async fn prune(&self, epoch: Epoch, retention: Retention, now: UnixMs) -> StoreResult<bool>;

    /// Writes every record as JSON Lines, as they stood at one moment. Returns how many.
    async fn export(&self, to: Arc<File>) -> StoreResult<u64>;

    /// Reads what `export` wrote. Nothing changes unless all of it is valid. A store that holds conversations is
    /// refused without `replace`. Returns how many records there were.
    async fn restore(&self, epoch: Epoch, from: Arc<File>, replace: bool, now: UnixMs) -> StoreResult<u64>;
}

pub trait Storage: Store + Archive + Shelves {}

impl<T: Store + Archive + Shelves> Storage for T {}
