//! An ordered map of bytes with atomic batches.

use std::{
    cell::{Cell, OnceCell, RefCell},
    ops::Bound,
};

use greenroom_domain::ports::{StoreError, StoreResult};

use super::{
    Bytes, Page, failure,
    snapshot::{Snapshot, Watch},
    tally::Tally,
};

/// Keys that begin with a zero byte are not records.
const TALLY: &[u8] = b"\0tally";
const FIRST_RECORD: &[u8] = &[1];
/// Other work waits while a page is handled.
const PAGE_RECORDS: usize = 256;
const PAGE_BYTES: usize = 256 << 10;
const READS_TO_EVICT: usize = 4;

pub struct Table {
    tree: sled::Tree,
    tally: Cell<Tally>,
    watches: RefCell<Vec<Watch>>,
    is_unflushed: Cell<bool>,
    /// Part of a batch may have been applied, so nothing more may be written or acknowledged.
    failed: OnceCell<StoreError>,
}

impl Table {
    pub(super) fn new(tree: sled::Tree) -> StoreResult<Self> {
        let tally = tree.get(TALLY).map_err(failure)?.map_or_else(Tally::default, |bytes| Tally::from_bytes(&bytes));
        let (watches, is_unflushed, failed) = Default::default();
        Ok(Self { tree, tally: tally.into(), watches, is_unflushed, failed })
    }

    pub fn get(&self, key: &[u8]) -> StoreResult<Option<Bytes>> {
        self.tree.get(key).map_err(failure)
    }

    pub fn range(
        &self,
        from: Bound<Vec<u8>>,
        to: Bound<Vec<u8>>,
    ) -> impl DoubleEndedIterator<Item = StoreResult<(Bytes, Bytes)>> + use<> {
        let from = if from == Bound::Unbounded { Bound::Included(FIRST_RECORD.to_vec()) } else { from };
        self.tree.range((from, to)).map(|entry| entry.map_err(failure))
    }

    /// For passing over much of the table. sled evicts from its cache only once in many reads, and an iterator counts
    /// as one read of a page, so a plain `range` would leave up to 16,000 pages in memory.
    pub fn long_range(
        &self,
        from: Bound<Vec<u8>>,
        to: Bound<Vec<u8>>,
    ) -> impl Iterator<Item = StoreResult<(Bytes, Bytes)>> + use<> {
        let tree = self.tree.clone();
        self.range(from, to).inspect(move |entry| {
            if let Ok((key, _)) = entry {
                (0..READS_TO_EVICT).for_each(|_| drop(tree.get(key)));
            }
        })
    }

    /// Empty at the end of the table.
    pub(super) fn page_after(&self, key: Option<&Bytes>) -> StoreResult<Page> {
        let from = key.map_or(Bound::Unbounded, |key| Bound::Excluded(key.to_vec()));
        let (mut page, mut bytes) = (Page::new(), 0);
        for entry in self.long_range(from, Bound::Unbounded) {
            let (key, value) = entry?;
            bytes += value.len();
            page.push((key, value));
            if Self::is_full_page(page.len(), bytes) {
                break;
            }
        }
        Ok(page)
    }

    pub fn is_full_page(records: usize, bytes: usize) -> bool {
        records >= PAGE_RECORDS || bytes >= PAGE_BYTES
    }

    /// An absent value removes its key. No key may come twice.
    pub fn apply(&self, writes: impl IntoIterator<Item = (Vec<u8>, Option<Vec<u8>>)>) -> StoreResult<()> {
        self.check()?;
        let (mut batch, mut tally) = (sled::Batch::default(), self.tally.get());
        let mut is_change = false;
        for (key, value) in writes {
            let before = self.get(&key)?;
            if before.as_deref() == value.as_deref() {
                continue;
            }
            is_change = true;
            before.iter().for_each(|before| tally.subtract(&key, before));
            value.iter().for_each(|value| tally.add(&key, value));
            self.watches.borrow_mut().retain(|watch| watch.preserve(&key, &before));
            match value {
                Some(value) => batch.insert(key, value),
                None => batch.remove(key),
            }
        }
        if is_change { self.commit(batch, tally) } else { Ok(()) }
    }

    fn commit(&self, mut batch: sled::Batch, mut tally: Tally) -> StoreResult<()> {
        tally.commits += 1;
        batch.insert(TALLY, tally.to_bytes());
        self.note_write(self.tree.apply_batch(batch))?;
        self.tally.set(tally);
        Ok(())
    }

    pub(super) fn note_write<T>(&self, result: sled::Result<T>) -> StoreResult<T> {
        self.is_unflushed.set(true);
        result.map_err(|error| self.failed.get_or_init(|| failure(error)).clone())
    }

    pub(super) fn check(&self) -> StoreResult<()> {
        self.failed.get().cloned().map_or(Ok(()), Err)
    }

    pub(super) fn flush(&self) -> StoreResult<()> {
        self.check()?;
        if self.is_unflushed.take() { self.tree.flush().map(drop).map_err(failure) } else { Ok(()) }
    }

    pub fn tally(&self) -> Tally {
        self.tally.get()
    }

    /// Takes the records as they are for the truth.
    pub(super) fn recount(&self) -> StoreResult<()> {
        let mut tally = self.tally().emptied();
        for entry in self.long_range(Bound::Unbounded, Bound::Unbounded) {
            let (key, value) = entry?;
            tally.add(&key, &value);
        }
        self.commit(sled::Batch::default(), tally)
    }

    /// Carries on the count of commits from the table that this one replaces.
    pub(super) fn succeed(&self, other: &Self) -> StoreResult<()> {
        let mut tally = self.tally();
        tally.commits = other.tally().commits;
        self.commit(sled::Batch::default(), tally)
    }

    /// Removes a page of records. Returns whether none were left.
    pub fn clear_some(&self) -> StoreResult<bool> {
        let page = self.page_after(None)?;
        let is_empty = page.is_empty();
        if !is_empty {
            self.apply(page.into_iter().map(|(key, _)| (key.to_vec(), None)))?;
        } else if !self.tally().has_same_records(&Tally::default()) {
            self.recount()?;
        }
        Ok(is_empty)
    }

    pub fn snapshot(&self) -> Snapshot {
        let (snapshot, watch) = Snapshot::new(self.tally());
        self.watches.borrow_mut().push(watch);
        snapshot
    }

    pub(super) fn is_watched_by(&self, snapshot: &Snapshot) -> bool {
        self.watches.borrow().iter().any(|watch| watch.is_for(snapshot))
    }

    pub(super) fn end_snapshots(&self) {
        self.watches.take();
    }
}
