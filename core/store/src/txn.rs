//! Typed reads and writes that take effect together or not at all.
//!
//! A value is eight bytes of big-endian time, from which its age is counted, followed by JSON.

use std::{collections::BTreeMap, ops::Bound};

use greenroom_domain::{
    UnixMs,
    ports::{StoreError, StoreResult},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::keys::Key;
pub use crate::sled_db::Bytes;

/// The time of a record that is never pruned.
pub const KEPT: UnixMs = UnixMs::MAX;
/// Other work waits while a page is handled.
pub const PAGE_RECORDS: usize = 256;
pub const PAGE_BYTES: usize = 256 << 10;

pub type Page = Vec<(Bytes, Bytes)>;
/// An absent value removes its key.
pub type Writes = BTreeMap<Vec<u8>, Option<Vec<u8>>>;
pub type Rows<'a> = Box<dyn DoubleEndedIterator<Item = StoreResult<(Bytes, Bytes)>> + 'a>;

/// The ordered map that a transaction reads.
pub trait Source {
    fn get(&self, key: &[u8]) -> StoreResult<Option<Bytes>>;

    fn range(&self, from: Bound<Vec<u8>>, to: Bound<Vec<u8>>, need: Need) -> Rows<'_>;

    /// How many message records there are.
    fn messages(&self) -> StoreResult<u64>;
}

/// How much of a range will be used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    OneEntry,
    /// The values may be left empty.
    Keys,
    Entries,
    ManyEntries,
}

/// `get` sees this transaction's own writes. Scans do not.
pub struct Txn<'a> {
    table: &'a dyn Source,
    writes: Writes,
}

pub struct Entry<T> {
    pub key: Key<T>,
    value: Bytes,
}

impl<'a> Txn<'a> {
    pub fn over(table: &'a dyn Source) -> Self {
        Self { table, writes: Writes::new() }
    }

    pub fn into_writes(self) -> Writes {
        self.writes
    }

    /// How many message records there are, apart from this transaction's writes.
    pub fn messages(&self) -> StoreResult<u64> {
        self.table.messages()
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
    pub fn scan<T>(&self, prefix: &Key<T>) -> impl DoubleEndedIterator<Item = StoreResult<Entry<T>>> + use<'a, T> {
        self.range(Bound::Included(prefix.bytes().to_vec()), prefix.end())
    }

    pub fn range<T>(
        &self,
        from: Bound<Vec<u8>>,
        to: Bound<Vec<u8>>,
    ) -> impl DoubleEndedIterator<Item = StoreResult<Entry<T>>> + use<'a, T> {
        self.table.range(from, to, Need::Entries).map(|entry| entry.map(Entry::from))
    }

    /// Slower than `range`, but it does not fill the memory.
    pub fn long_range<T>(
        &self,
        from: Bound<Vec<u8>>,
        to: Bound<Vec<u8>>,
    ) -> impl Iterator<Item = StoreResult<Entry<T>>> + use<'a, T> {
        self.table.range(from, to, Need::ManyEntries).map(|entry| entry.map(Entry::from))
    }

    pub fn keys<T>(&self, prefix: &Key<T>) -> impl Iterator<Item = StoreResult<Key<T>>> + use<'a, T> {
        let rows = self.table.range(Bound::Included(prefix.bytes().to_vec()), prefix.end(), Need::Keys);
        rows.map(|row| row.map(|(key, _)| Key::raw(key.to_vec())))
    }

    pub fn first<T>(&self, from: Bound<Vec<u8>>, to: Bound<Vec<u8>>) -> StoreResult<Option<Entry<T>>> {
        Ok(self.table.range(from, to, Need::OneEntry).next().transpose()?.map(Entry::from))
    }

    pub fn first_of<T>(&self, prefix: &Key<T>) -> StoreResult<Option<Entry<T>>> {
        self.first(Bound::Included(prefix.bytes().to_vec()), prefix.end())
    }

    pub fn last<T>(&self, from: Bound<Vec<u8>>, to: Bound<Vec<u8>>) -> StoreResult<Option<Entry<T>>> {
        Ok(self.table.range(from, to, Need::OneEntry).next_back().transpose()?.map(Entry::from))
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

pub fn is_full_page(records: usize, bytes: usize) -> bool {
    records >= PAGE_RECORDS || bytes >= PAGE_BYTES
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
