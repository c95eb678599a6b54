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
    sled_db::{Bytes, Db, Table},
};

/// The time of a record that is never pruned.
pub const KEPT: UnixMs = UnixMs::MAX;

/// `get` sees this transaction's own writes. Scans do not.
pub struct Txn<'a> {
    table: &'a Table,
    writes: BTreeMap<Vec<u8>, Option<Vec<u8>>>,
}

pub struct Entry<T> {
    pub key: Key<T>,
    value: Bytes,
}

impl Txn<'_> {
    pub fn run<T>(db: &Db, op: impl FnOnce(&mut Txn) -> StoreResult<T>) -> StoreResult<T> {
        Self::on(db.live()?, op)
    }

    pub fn on<T>(table: &Table, op: impl FnOnce(&mut Txn) -> StoreResult<T>) -> StoreResult<T> {
        let mut txn = Txn { table, writes: BTreeMap::new() };
        let result = op(&mut txn)?;
        if !txn.writes.is_empty() {
            table.apply(txn.writes)?;
        }
        Ok(result)
    }

    /// How many message records there were when the transaction began.
    pub fn messages(&self) -> u64 {
        self.table.tally().messages
    }

    pub fn get<T: DeserializeOwned>(&self, key: &Key<T>) -> StoreResult<Option<T>> {
        match self.writes.get(key.bytes()) {
            Some(written) => written.as_deref().map(decode).transpose(),
            None => self.table.get(key.bytes())?.as_deref().map(decode).transpose(),
        }
    }

    pub fn put<T: Serialize>(&mut self, key: Key<T>, value: &T, time: UnixMs) -> StoreResult<()> {
        self.writes.insert(key.into_bytes(), Some(encode(value, time)?));
        Ok(())
    }

    /// Stores an entry of another table as it is.
    pub fn copy<T>(&mut self, entry: Entry<T>) {
        self.writes.insert(entry.key.into_bytes(), Some(entry.value.to_vec()));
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
        self.table.range(from, to).map(|entry| entry.map(Entry::from))
    }

    /// Slower than `range`, but it does not fill the memory.
    pub fn long_range<T>(
        &self,
        from: Bound<Vec<u8>>,
        to: Bound<Vec<u8>>,
    ) -> impl Iterator<Item = StoreResult<Entry<T>>> + use<T> {
        self.table.long_range(from, to).map(|entry| entry.map(Entry::from))
    }

    pub fn values<T: DeserializeOwned>(&self, prefix: &Key<T>) -> StoreResult<Vec<T>> {
        self.scan(prefix).map(|entry| entry?.value()).collect()
    }
}

impl<T> From<(Bytes, Bytes)> for Entry<T> {
    fn from((key, value): (Bytes, Bytes)) -> Self {
        Self { key: Key::raw(key.to_vec()), value }
    }
}

impl<T: DeserializeOwned> Entry<T> {
    pub fn value(&self) -> StoreResult<T> {
        decode(&self.value)
    }

    pub fn time(&self) -> UnixMs {
        split(&self.value).0
    }
}

pub fn encode<T: Serialize + ?Sized>(value: &T, time: UnixMs) -> StoreResult<Vec<u8>> {
    let mut bytes = time.to_be_bytes().to_vec();
    serde_json::to_writer(&mut bytes, value).map_err(|error| StoreError::Unavailable(error.to_string()))?;
    Ok(bytes)
}

/// A stored value's time and JSON.
pub fn split(bytes: &[u8]) -> (UnixMs, &[u8]) {
    bytes.split_first_chunk().map_or((KEPT, &[]), |(time, json)| (UnixMs::from_be_bytes(*time), json))
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> StoreResult<T> {
    serde_json::from_slice(split(bytes).1).map_err(|error| {
        let record = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        // serde's own message may quote the record, which holds people's text.
        StoreError::Damaged(format!("a {record} record is unreadable at byte {}", error.column()))
    })
}
