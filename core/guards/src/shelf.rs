//! Records under one prefix that are all held in memory, so that a turn reads none from the store.

use std::{collections::BTreeMap, time::Duration};

use greenroom_domain::{
    UnixMs,
    ports::{StoreError, StoreResult},
};
use greenroom_turn::{Backstage, Lock};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::sync::{MutexGuard, watch};

pub trait Expiring: DeserializeOwned {
    fn expires_at(&self) -> UnixMs;
}

pub struct Shelf<T> {
    prefix: &'static str,
    /// Beyond this many, those that would expire first go early.
    most: usize,
    /// By their whole keys.
    pub records: Mutex<BTreeMap<String, T>>,
    /// Held while a record is changed in the store and then here.
    writing: tokio::sync::Mutex<()>,
    /// Sent to when a record comes or changes.
    pub changed: watch::Sender<()>,
}

impl<T: Expiring> Shelf<T> {
    pub fn new(prefix: &'static str, most: usize) -> Self {
        let (records, writing, changed) = Default::default();
        Self { prefix, most, records, writing, changed }
    }

    pub async fn load(&self, backstage: &dyn Backstage) -> StoreResult<()> {
        let _writing = self.writing.lock().await;
        let records = backstage.shelf().all(self.prefix).await?;
        *self.records.lock() = records.into_iter().collect();
        self.changed.send_replace(());
        Ok(())
    }

    /// Reads again what other nodes have changed.
    pub async fn catch_up(&self, backstage: &dyn Backstage) -> StoreResult<()> {
        let changed = backstage.changed_elsewhere(self.prefix).await?;
        if changed.keys.is_empty() {
            return Ok(());
        }
        let _writing = self.writing.lock().await;
        for key in &changed.keys {
            let stored = backstage.store().shelved(key.clone()).await?;
            match stored.and_then(|record| record.read(key).ok()) {
                Some(value) => self.hold(key.clone(), value),
                None => drop(self.records.lock().remove(key)),
            }
        }
        backstage.caught_up(self.prefix, &changed);
        Ok(())
    }

    /// The right to change records, among all nodes. While it is held they are as the store has them.
    pub async fn write(&self, backstage: &dyn Backstage) -> StoreResult<(MutexGuard<'_, ()>, Lock)> {
        let lock = backstage.lock(self.prefix).await?;
        self.catch_up(backstage).await?;
        Ok((self.writing.lock().await, lock))
    }

    /// For a record that has been stored.
    pub fn hold(&self, key: String, value: T) {
        self.records.lock().insert(key, value);
        self.changed.send_replace(());
    }

    /// For a caller that may `write`.
    pub async fn remove(&self, backstage: &dyn Backstage, keys: &[String]) -> StoreResult<()> {
        backstage.shelf().remove(keys).await?;
        let mut records = self.records.lock();
        keys.iter().for_each(|key| drop(records.remove(key)));
        Ok(())
    }

    /// Removes records as they expire, until the store fails. While there are none it has no timer.
    pub async fn prune(&self, backstage: &dyn Backstage) -> StoreError {
        let mut changes = self.changed.subscribe();
        loop {
            match self.remove_spent(backstage).await {
                Ok(Some(wait)) => drop(tokio::time::timeout(wait, changes.changed()).await),
                Ok(None) => drop(changes.changed().await),
                Err(error) => return error,
            }
        }
    }

    /// Returns how long it is until the next one expires.
    async fn remove_spent(&self, backstage: &dyn Backstage) -> StoreResult<Option<Duration>> {
        let look = || spent(&self.records.lock(), self.most, backstage.now());
        let (spent, next) = look();
        if spent.is_empty() {
            return Ok(next);
        }
        // Another node may have renewed or removed them.
        let _writing = self.write(backstage).await?;
        let (spent, next) = look();
        self.remove(backstage, &spent).await.map(|()| next)
    }
}

/// The keys that must go, and how long it is until the next one must.
fn spent<T: Expiring>(records: &BTreeMap<String, T>, most: usize, now: UnixMs) -> (Vec<String>, Option<Duration>) {
    let mut ends: Vec<(UnixMs, &String)> = records.iter().map(|(key, record)| (record.expires_at(), key)).collect();
    ends.sort_unstable();
    let (spent, kept) = ends.split_at(ends.partition_point(|end| end.0 <= now).max(ends.len().saturating_sub(most)));
    let next = kept.first().map(|end| Duration::from_millis(end.0.abs_diff(now)));
    (spent.iter().map(|end| end.1.clone()).collect(), next)
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Expiring for UnixMs {
        fn expires_at(&self) -> UnixMs {
            *self
        }
    }

    #[test]
    fn what_has_expired_goes_and_then_what_is_too_many() {
        let records = [("a", 30), ("b", 10), ("c", 20)].map(|(key, end)| (key.to_owned(), end)).into();
        assert_eq!(spent(&records, 3, 12), (vec!["b".into()], Some(Duration::from_millis(8))));
        assert_eq!(spent(&records, 1, 0), (vec!["b".into(), "c".into()], Some(Duration::from_millis(30))));
        assert_eq!(spent(&records, 3, 30).1, None);
    }
}
