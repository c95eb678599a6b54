//! Which records other nodes have changed, kept for each feature that has a copy of them until it has caught up.

use std::{collections::BTreeMap, sync::Arc};

use greenroom_domain::ports::{ShelfChanges, StoreError, StoreResult};
use parking_lot::Mutex;
use tokio::{sync::Notify, time::timeout};

use crate::{Node, Tenant, timing::renew_every};

#[derive(Default)]
pub struct Feed {
    backlog: Mutex<Backlog>,
    /// Held from asking the database until its answer is in the backlog.
    reading: tokio::sync::Mutex<()>,
    stirred: Notify,
}

#[derive(Default)]
struct Backlog {
    readings: u64,
    /// By prefix: each key, and the last reading that named it.
    keys: BTreeMap<&'static str, BTreeMap<String, u64>>,
}

pub struct Pending {
    pub keys: Vec<String>,
    pub mark: u64,
}

impl Feed {
    pub fn stir(&self) {
        self.stirred.notify_one();
    }

    pub fn clear(&self) {
        self.backlog.lock().keys.values_mut().for_each(BTreeMap::clear);
    }
}

impl Node {
    pub fn follow(&self, prefix: &'static str) {
        self.feed.backlog.lock().keys.entry(prefix).or_default();
    }

    /// Learns of all that was committed before this call. Returns the prefixes that are behind.
    pub async fn read_changes(self: &Arc<Self>) -> StoreResult<Vec<&'static str>> {
        // The database gives each change once, so the reading must finish even if its caller does not.
        let node = self.clone();
        let read = tokio::spawn(async move {
            let _reading = node.feed.reading.lock().await;
            let changes = node.commons.shelf_changes(node.epoch()).await?;
            node.take_in(changes)
        });
        read.await.map_err(|error| StoreError::Unavailable(error.to_string()))?
    }

    pub fn pending(&self, prefix: &str) -> Pending {
        let backlog = self.feed.backlog.lock();
        let keys = backlog.keys.get(prefix).into_iter().flat_map(BTreeMap::keys).cloned().collect();
        Pending { keys, mark: backlog.readings }
    }

    pub fn caught_up(&self, prefix: &str, mark: u64) {
        if let Some(keys) = self.feed.backlog.lock().keys.get_mut(prefix) {
            keys.retain(|_, reading| *reading > mark);
        }
    }

    pub(crate) async fn follow_shelves(self: &Arc<Self>, tenant: &impl Tenant) -> ! {
        loop {
            let _ = timeout(renew_every(self.lease), self.feed.stirred.notified()).await;
            if !self.is_at_work() {
                continue;
            }
            let following = async { tenant.catch_up(&self.read_changes().await?).await };
            tokio::select! {
                biased;
                _ = self.lapse() => {}
                followed = following => if let Err(error) = followed {
                    tracing::warn!(%error, "what other nodes have stored could not be read, and is tried again");
                },
            }
        }
    }

    fn take_in(&self, ShelfChanges { keys, was_restored }: ShelfChanges) -> StoreResult<Vec<&'static str>> {
        if was_restored {
            // Joining again reads everything afresh.
            self.give_up("the store has been restored");
            return Err(StoreError::Fenced);
        }
        let backlog = &mut *self.feed.backlog.lock();
        backlog.readings += 1;
        for key in keys {
            if let Some((_, pending)) = backlog.keys.iter_mut().find(|(prefix, _)| key.starts_with(**prefix)) {
                pending.insert(key, backlog.readings);
            }
        }
        Ok(backlog.keys.iter().filter(|(_, keys)| !keys.is_empty()).map(|(prefix, _)| *prefix).collect())
    }
}
