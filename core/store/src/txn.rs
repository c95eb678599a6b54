//! Typed reads and writes that take effect together or not at all.
//!
//! A value is eight bytes of big-endian time, from which its age is counted, followed by JSON.

use std::{collections::BTreeMap, ops::Bound};

use greenroom_domain::{
    UnixMs,
    ports::{StoreError, StoreResult},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    keys::Key,
    sled_db::{Bytes, Db},
};

/// The time of a record that is never pruned.
pub const KEPT: UnixMs = UnixMs::MAX;

/// `get` sees this transaction's own writes. Scans do not.
pub struct Txn<'a> {
    db: &'a Db,
    writes: BTreeMap<Vec<u8>, Option<Vec<u8>>>,
}

pub struct Entry<T> {
    pub key: Key<T>,
    value: Bytes,
}

impl Txn<'_> {
    pub fn run<T>(db: &Db, op: impl FnOnce(&mut Txn) -> StoreResult<T>) -> StoreResult<T> {
        let mut txn = Txn { db, writes: BTreeMap::new() };
        let result = op(&mut txn)?;
        if txn.has_writes() {
            db.apply(txn.writes)?;
        }
        Ok(result)
    }

    pub fn has_writes(&self) -> bool {
        !self.writes.is_empty()
    }

    pub fn get<T: DeserializeOwned>(&self, key: &Key<T>) -> StoreResult<Option<T>> {
        match self.writes.get(key.bytes()) {
            Some(written) => written.as_deref().map(decode).transpose(),
            None => self.db.get(key.bytes())?.as_deref().map(decode).transpose(),
        }
    }

    pub fn put<T: Serialize>(&mut self, key: Key<T>, value: &T, time: UnixMs) -> StoreResult<()> {
        let mut bytes = time.to_be_bytes().to_vec();
        serde_json::to_writer(&mut bytes, value).map_err(|error| StoreError::Unavailable(error.to_string()))?;
        self.writes.insert(key.into_bytes(), Some(bytes));
        Ok(())
    }

    pub fn remove<T>(&mut self, key: Key<T>) {
        self.writes.insert(key.into_bytes(), None);
    }

    /// The entries whose keys begin with `prefix`.
    pub fn scan<T>(&self, prefix: &Key<T>) -> impl DoubleEndedIterator<Item = StoreResult<Entry<T>>> + use<T> {
        self.range(Bound::Included(prefix.bytes().to_vec()), prefix.end())
    }

    pub fn range<T>(
        &self,
        from: Bound<Vec<u8>>,
        to: Bound<Vec<u8>>,
    ) -> impl DoubleEndedIterator<Item = StoreResult<Entry<T>>> + use<T> {
        self.db.range(from, to).map(|entry| entry.map(|(key, value)| Entry { key: Key::raw(key.to_vec()), value }))
    }

    pub fn values<T: DeserializeOwned>(&self, prefix: &Key<T>) -> StoreResult<Vec<T>> {
        self.scan(prefix).map(|entry| entry?.value()).collect()
    }
}

impl<T: DeserializeOwned> Entry<T> {
    pub fn value(&self) -> StoreResult<T> {
        decode(&self.value)
    }

    pub fn time(&self) -> UnixMs {
        self.value.first_chunk().map_or(KEPT, |time| UnixMs::from_be_bytes(*time))
    }
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> StoreResult<T> {
    serde_json::from_slice(bytes.get(8..).unwrap_or_default()).map_err(|error| {
        let record = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        // serde's own message may quote the record, which holds people's text.
        StoreError::Damaged(format!("a {record} record is unreadable at byte {}", error.column()))
    })
}
