//! A table as it stood at one moment, read a page at a time while writes go on.
//!
//! A write to a key that has not been read yet first sets the old value aside.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use greenroom_domain::ports::{StoreError, StoreResult};

use super::{Bytes, Page, Table, tally::Tally};

/// A reader that falls further behind than this is given up on.
const MOST_SET_ASIDE: usize = 32 << 20;
const ENTRY_OVERHEAD: usize = 128;

#[derive(Clone)]
pub struct Snapshot(Arc<Mutex<Reading>>);

/// The table's end of a snapshot.
pub(super) struct Watch(Weak<Mutex<Reading>>);

#[derive(Default)]
struct Reading {
    read_through: Option<Bytes>,
    is_finished: bool,
    /// An absent value: the key did not exist.
    set_aside: BTreeMap<Bytes, Option<Bytes>>,
    set_aside_bytes: usize,
    expected: Tally,
    found: Tally,
}

impl Snapshot {
    pub(super) fn new(expected: Tally) -> (Self, Watch) {
        let reading = Arc::new(Mutex::new(Reading { expected, ..Reading::default() }));
        let watch = Watch(Arc::downgrade(&reading));
        (Self(reading), watch)
    }

    /// In the order of the keys. After the last page it checks all that it has read against the table's tally.
    pub fn next_page(&self, table: &Table) -> StoreResult<Option<Page>> {
        let mut reading = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if reading.is_finished {
            return match reading.found.has_same_records(&reading.expected) {
                true => Ok(None),
                false => Err(StoreError::Damaged("some of its records are missing or out of date".into())),
            };
        }
        if !table.is_watched_by(self) {
            return Err(StoreError::Unavailable(
                "the store changed too much while it was being read; try again, writing to a local file".into(),
            ));
        }
        let mut page: BTreeMap<_, _> = table.page_after(reading.read_through.as_ref())?.into_iter().collect();
        let last = page.keys().next_back().cloned();
        while let Some(entry) = reading.set_aside.first_entry()
            && last.as_ref().is_none_or(|last| entry.key() <= last)
        {
            let (key, before) = entry.remove_entry();
            reading.set_aside_bytes -= weight(&key, &before);
            match before {
                Some(before) => page.insert(key, before),
                None => page.remove(&key),
            };
        }
        page.iter().for_each(|(key, value)| reading.found.add(key, value));
        (reading.is_finished, reading.read_through) = (last.is_none(), last);
        Ok(Some(page.into_iter().collect()))
    }
}

impl Watch {
    /// Call it before `key` changes. Returns whether the snapshot goes on.
    pub fn preserve(&self, key: &[u8], before: &Option<Bytes>) -> bool {
        let Some(reading) = self.0.upgrade() else { return false };
        let mut reading = reading.lock().unwrap_or_else(PoisonError::into_inner);
        if reading.read_through.as_deref() < Some(key) && !reading.set_aside.contains_key(key) {
            reading.set_aside_bytes += weight(key, before);
            reading.set_aside.insert(key.into(), before.clone());
        }
        !reading.is_finished && reading.set_aside_bytes <= MOST_SET_ASIDE
    }

    pub fn is_for(&self, snapshot: &Snapshot) -> bool {
        self.0.ptr_eq(&Arc::downgrade(&snapshot.0))
    }
}

fn weight(key: &[u8], value: &Option<Bytes>) -> usize {
    ENTRY_OVERHEAD + key.len() + value.as_ref().map_or(0, |value| value.len())
}
