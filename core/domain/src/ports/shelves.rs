//! What features store: JSON records, in the order of their keys. They are exported with the rest, and never pruned.

use async_trait::async_trait;
use serde::{Serialize, de::DeserializeOwned};

use super::{Epoch, StoreError, StoreResult};
use crate::{Amendment, HistoryNews, UserId};

/// The most bytes in one record.
pub const LARGEST_RECORD: usize = 2 << 20;

/// A key begins with the name of its feature and a `/`.
#[async_trait]
pub trait Shelves: Send + Sync {
    async fn shelved(&self, key: String) -> StoreResult<Option<Record>>;

    /// The first `limit` records whose keys begin with `prefix` and come after `after`. It gives fewer where they are
    /// large, so only an empty page is the end.
    async fn browse(&self, prefix: String, after: Option<String>, limit: usize) -> StoreResult<Vec<(String, Record)>>;

    /// All or nothing. No record removes the key. Every message waits meanwhile, so keep it to a few hundred.
    async fn shelve(&self, epoch: Epoch, changes: Vec<(String, Option<Record>)>) -> StoreResult<()>;

    /// Whether each change to the history leaves news, from now on and across restarts. Ending it drops the news.
    async fn follow_history(&self, epoch: Epoch, follows: bool) -> StoreResult<()>;

    /// By channel, and then oldest first.
    async fn history_news(&self, limit: usize) -> StoreResult<Vec<HistoryNews>>;

    /// Completes once there may be news that was not there when this last completed. It is for one reader.
    async fn await_history_news(&self);

    /// In one step: drops each of `taken` unless there is newer news of its row, amends histories, and shelves.
    async fn reconcile(
        &self,
        epoch: Epoch,
        taken: Vec<HistoryNews>,
        amendments: Vec<Amendment>,
        changes: Vec<(String, Option<Record>)>,
    ) -> StoreResult<()>;

    /// Removes what the engine keeps of one person. Returns how many records that removed or changed.
    async fn forget(&self, epoch: Epoch, person: UserId) -> StoreResult<u64>;
}

#[derive(Clone, Debug)]
pub struct Record(pub Box<serde_json::value::RawValue>);

impl Record {
    pub fn of(value: &impl Serialize) -> StoreResult<Self> {
        serde_json::value::to_raw_value(value).map(Self).map_err(|error| StoreError::Refused(error.to_string()))
    }

    /// `key` is for the error, which quotes nothing of the record.
    pub fn read<T: DeserializeOwned>(&self, key: &str) -> StoreResult<T> {
        serde_json::from_str(self.0.get()).map_err(|_| StoreError::Damaged(format!("the record {key} is unreadable")))
    }
}
