//! An ordered map of bytes with atomic batches. Changes gather in memory until they are spilled into sled.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::BTreeMap,
    ops::{Bound, RangeBounds},
};

use greenroom_domain::ports::{StoreError, StoreResult};

use super::{
    Bytes, Page, failure,
    journal::{Change, Entry},
    overlaid::Overlaid,
    snapshot::{Snapshot, Watch},
    tally::Tally,
};
use crate::txn::is_full_page;

/// Keys that begin with a zero byte are not records.
const TALLY: &[u8] = b"\0tally";
const FIRST_RECORD: &[u8] = &[1];
const READS_TO_EVICT: usize = 4;

pub struct Table {
    tree: sled::Tree,
    tally: Cell<Tally>,
    watches: RefCell<Vec<Watch>>,
    unspilled: RefCell<BTreeMap<Bytes, Option<Bytes>>>,
    /// Counts a key each time that it changes, as the journal does.
    unspilled_bytes: Cell<usize>,
    unjournaled: RefCell<Option<Entry>>,
    /// Part of a batch may have been applied, so nothing more may be written or acknowledged.
    failed: OnceCell<StoreError>,
}

impl Table {
    pub(super) fn new(tree: sled::Tree) -> StoreResult<Self> {
        let tally = tree.get(TALLY).map_err(failure)?.map_or_else(Tally::default, |bytes| Tally::from_bytes(&bytes));
        let (watches, unspilled, unspilled_bytes, unjournaled, failed) = Default::default();
        Ok(Self { tree, tally: tally.into(), watches, unspilled, unspilled_bytes, unjournaled, failed })
    }

    pub fn get(&self, key: &[u8]) -> StoreResult<Option<Bytes>> {
        match self.unspilled.borrow().get(key) {
            Some(changed) => Ok(changed.clone()),
            None => self.tree.get(key).map_err(failure),
        }
    }

    pub fn range(
        &self,
        from: Bound<Vec<u8>>,
        to: Bound<Vec<u8>>,
    ) -> impl DoubleEndedIterator<Item = StoreResult<(Bytes, Bytes)>> + use<> {
        let from = if from == Bound::Unbounded { Bound::Included(FIRST_RECORD.to_vec()) } else { from };
        let (first, last) = (from.as_ref().map(Vec::as_slice), to.as_ref().map(Vec::as_slice));
        let unspilled = self.unspilled.borrow();
        // A map's own range panics on bounds that cross.
        let changes = unspilled.range::<[u8], _>((first, Bound::Unbounded));
        let changes = changes.take_while(|(key, _)| RangeBounds::<[u8]>::contains(&(Bound::Unbounded, last), &key[..]));
        let changes = changes.map(|(key, value)| (key.clone(), value.clone())).collect();
        Overlaid::new(self.tree.range((from, to)).map(|entry| entry.map_err(failure)), changes)
    }

    /// For passing over much of the table. sled evicts from its cache only once in many reads, and an iterator counts
    /// as one read of a page, so a plain `range` would leave up to 16,000 pages in memory.
    pub fn long_range(
        &self,
        from: Bound<Vec<u8>>,
        to: Bound<Vec<u8>>,
    ) -> impl DoubleEndedIterator<Item = StoreResult<(Bytes, Bytes)>> + use<> {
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
            if is_full_page(page.len(), bytes) {
                break;
            }
        }
        Ok(page)
    }

    /// An absent value removes its key. No key may come twice.
    pub fn apply(&self, writes: impl IntoIterator<Item = (Vec<u8>, Option<Vec<u8>>)>) -> StoreResult<()> {
        self.check()?;
        let (mut batch, mut tally) = (Vec::new(), self.tally.get());
        for (key, value) in writes {
            let before = self.get(&key)?;
            if before.as_deref() == value.as_deref() {
                continue;
            }
            before.iter().for_each(|before| tally.subtract(&key, before));
            value.iter().for_each(|value| tally.add(&key, value));
            self.watches.borrow_mut().retain(|watch| watch.preserve(&key, &before));
            batch.push((key.into(), value.map(Into::into)));
        }
        if !batch.is_empty() {
            self.commit(batch, tally);
        }
        Ok(())
    }

    fn commit(&self, mut changes: Vec<Change>, mut tally: Tally) {
        let after = self.tally().commits;
        tally.commits += 1;
        changes.push((TALLY.into(), Some(tally.to_bytes().into())));
        self.take_in(&changes);
        self.unjournaled.borrow_mut().get_or_insert(Entry { after, changes: Vec::new() }).changes.extend(changes);
    }

    /// Entries that sled has already are passed over, and so are any that follow one lost in a power cut.
    pub(super) fn replay(&self, entries: &[Entry]) {
        entries
            .iter()
            .filter(|entry| entry.after == self.tally().commits)
            .for_each(|entry| self.take_in(&entry.changes));
    }

    fn take_in(&self, changes: &[Change]) {
        for (key, value) in changes {
            if let Some(tally) = value.as_ref().filter(|_| key == TALLY) {
                self.tally.set(Tally::from_bytes(tally));
            }
            self.unspilled_bytes.update(|bytes| bytes + key.len() + value.as_ref().map_or(0, |value| value.len()));
            self.unspilled.borrow_mut().insert(key.clone(), value.clone());
        }
    }

    pub(super) fn take_unjournaled(&self) -> Option<Entry> {
        self.unjournaled.take()
    }

    pub(super) fn unspilled_bytes(&self) -> usize {
        self.unspilled_bytes.get()
    }

    pub(super) fn note_write<T>(&self, result: sled::Result<T>) -> StoreResult<T> {
        result.map_err(|error| self.failed.get_or_init(|| failure(error)).clone())
    }

    pub(super) fn check(&self) -> StoreResult<()> {
        self.failed.get().cloned().map_or(Ok(()), Err)
    }

    /// Gives sled every change so far, as one batch that outlives the process.
    pub(super) fn spill(&self) -> StoreResult<()> {
        self.check()?;
        if self.unspilled_bytes.take() == 0 {
            return Ok(());
        }
        let mut batch = sled::Batch::default();
        for (key, value) in self.unspilled.take() {
            match value {
                Some(value) => batch.insert(key, value),
                None => batch.remove(key),
            }
        }
        self.unjournaled.take();
        self.note_write(self.tree.apply_batch(batch).and_then(|()| self.tree.flush()).map(drop))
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
        self.commit(Vec::new(), tally);
        Ok(())
    }

    /// Carries on the count of commits from the table that this one replaces.
    pub(super) fn succeed(&self, other: &Self) -> StoreResult<()> {
        let mut tally = self.tally();
        tally.commits = other.tally().commits;
        self.commit(Vec::new(), tally);
        Ok(())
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
