//! The only module that knows sled. It holds two tables: the live one, and a spare that a restore fills.
//!
//! sled opens damaged files without a word, as an empty or older store. The marker and the tally expose that.

mod engine;
mod files;
mod journal;
mod marker;
mod overlaid;
mod snapshot;
mod table;
mod tally;
mod transfer;
mod writer;

use std::{
    fs::File,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use greenroom_domain::ports::{StoreError, StoreResult};

pub use self::{engine::Sled, snapshot::Snapshot, table::Table};
use self::{
    journal::Journal,
    marker::{Marker, Marking},
};
use crate::{
    keys,
    ops::owner,
    txn::{Page, Txn},
};

pub type Bytes = sled::IVec;

/// sled counts pages as they are on the disk. In memory they take several times as much.
const CACHE_BYTES: u64 = 4 << 20;
/// In sled's default tree. Present while the other tree is the live one.
const SWAPPED: &[u8] = b"\0swapped";
/// A store with more records is checked in the background, so that starting stays quick.
const AUDITED_AT_START: u64 = 5_000;
const SPILL_AFTER: Duration = Duration::from_millis(250);
const MOST_UNSPILLED_BYTES: usize = 2 << 20;
const REOPEN_EVERY: Duration = Duration::from_secs(1);

pub struct Db {
    folder: PathBuf,
    /// After a failed write sled is unusable until it is opened again.
    state: Result<Open, (StoreError, Instant)>,
    marking: Marking,
    _lock: files::Lock,
}

struct Open {
    sled: sled::Db,
    journal: Journal,
    /// When the journal's oldest entry was written.
    journaled_at: Option<Instant>,
    live: Table,
    spare: Table,
    spare_user: Weak<()>,
    audit: Option<Snapshot>,
    is_audited: bool,
}

/// The sole use of the spare table, until this is dropped or the store has to be reopened.
#[derive(Clone)]
pub struct SpareLease(Arc<()>);

impl Db {
    pub fn open(folder: &Path) -> StoreResult<Self> {
        let lock = files::Lock::take(folder)?;
        let open = Open::checked(folder).map_err(|error| in_folder(folder, error))?;
        Ok(Self { folder: folder.into(), state: Ok(open), marking: Marking::default(), _lock: lock })
    }

    pub fn live(&self) -> StoreResult<&Table> {
        self.state.as_ref().map(|open| &open.live).map_err(|(error, _)| error.clone())
    }

    /// Adds the folder and the remedy.
    pub fn explain(&self, error: StoreError) -> StoreError {
        in_folder(&self.folder, error)
    }

    fn opened(&mut self) -> StoreResult<&mut Open> {
        self.state.as_mut().map_err(|(error, _)| error.clone())
    }

    /// Once this returns, what has been written outlives the process.
    pub fn flush(&mut self) -> StoreResult<()> {
        self.or_close(|open| {
            open.spare.spill().and_then(|()| open.live.check())?;
            let Some(entry) = open.live.take_unjournaled() else { return Ok(()) };
            open.journaled_at.get_or_insert_with(Instant::now);
            open.journal.append(&entry)
        })
    }

    /// When `spill` should be called, if there is anything for it.
    pub fn spill_due(&self) -> Option<Instant> {
        let open = self.state.as_ref().ok()?;
        let patience = if open.live.unspilled_bytes() < MOST_UNSPILLED_BYTES { SPILL_AFTER } else { Duration::ZERO };
        Some(open.journaled_at? + patience)
    }

    /// Moves what is in the journal into sled, which syncs to the disk every half second.
    pub fn spill(&mut self) -> StoreResult<()> {
        self.or_close(Open::spill)?;
        let commits = self.live()?.tally().commits;
        self.marking.follow(&self.folder, commits);
        Ok(())
    }

    fn or_close(&mut self, write: impl FnOnce(&mut Open) -> StoreResult<()>) -> StoreResult<()> {
        let Err(error) = write(self.opened()?) else { return Ok(()) };
        let broken = std::mem::replace(&mut self.state, Err((error.clone(), Instant::now())));
        // Closing can hang after a failed write.
        let _ = std::thread::Builder::new().name("store-close".into()).spawn(move || drop(broken));
        Err(error)
    }

    /// After a failed write, tries the files again from time to time.
    pub fn recover(&mut self) {
        if self.state.as_ref().is_err_and(|(_, tried)| tried.elapsed() >= REOPEN_EVERY) {
            self.state = Open::checked(&self.folder).map_err(|error| (error, Instant::now()));
        }
    }

    /// One step of checking the records and of emptying the spare table. Returns whether both are done.
    pub fn tidy(&mut self) -> StoreResult<bool> {
        let open = self.opened()?;
        let is_audited = open.audit_step()?;
        Ok((open.spare_user.strong_count() > 0 || open.spare.clear_some()?) && is_audited)
    }

    pub fn lease_spare(&mut self) -> StoreResult<SpareLease> {
        let open = self.opened()?;
        if open.spare_user.strong_count() > 0 {
            return Err(StoreError::Refused("another restore is running; wait for it to finish".into()));
        }
        let lease = Arc::new(());
        open.spare_user = Arc::downgrade(&lease);
        Ok(SpareLease(lease))
    }

    pub fn spare(&self, lease: &SpareLease) -> StoreResult<&Table> {
        match &self.state {
            Ok(open) if open.spare_user.ptr_eq(&Arc::downgrade(&lease.0)) => Ok(&open.spare),
            Ok(_) => Err(StoreError::Unavailable("a failed write interrupted the restore; run it again".into())),
            Err((error, _)) => Err(error.clone()),
        }
    }

    /// Makes the spare table the live one, with a single write.
    pub fn swap(&mut self, lease: &SpareLease) -> StoreResult<()> {
        self.spare(lease)?.succeed(self.live()?)?;
        self.flush()?;
        self.or_close(Open::spill)?;
        let open = self.opened()?;
        let toggled = open.sled.fetch_and_update(SWAPPED, |was| was.is_none().then_some(&[1][..]));
        open.live.note_write(toggled.and_then(|_| open.sled.flush()))?;
        std::mem::swap(&mut open.live, &mut open.spare);
        (open.audit, open.is_audited) = (None, true);
        open.spare.end_snapshots();
        self.flush()
    }
}

impl Drop for Db {
    fn drop(&mut self) {
        let commits = self.spill().ok().and(self.state.as_ref().ok()).map(|open| open.live.tally().commits);
        self.marking.finish(&self.folder, commits);
    }
}

impl Open {
    fn checked(folder: &Path) -> StoreResult<Self> {
        let marker = Marker::read(folder)?;
        marker.map_or(Ok(()), |marker| owner::accept_format(marker.format, "the store"))?;
        let is_new = marker.map_or_else(|| files::are_absent(folder), |marker| marker.commits == 0);
        // The marker comes first, so that a first start that is cut short does not look like damage.
        if is_new { Marker::write(folder, 0) } else { files::check_log(folder) }?;

        let unreadable = |_| Err(StoreError::Damaged("its files are unreadable".into()));
        let mut open =
            catch_unwind(AssertUnwindSafe(|| Self::new(folder)?.verify(marker, is_new))).unwrap_or_else(unreadable)?;
        open.spill()?;
        if is_new || marker.is_none() {
            Marker::write(folder, open.live.tally().commits)?;
        }
        Ok(open)
    }

    fn new(folder: &Path) -> StoreResult<Self> {
        files::await_release(folder)?;
        let sled = sled::Config::new().path(folder).cache_capacity(CACHE_BYTES).open().map_err(failure)?;
        let mut live = Table::new((*sled).clone())?;
        let mut spare = Table::new(sled.open_tree("other").map_err(failure)?)?;
        if sled.contains_key(SWAPPED).map_err(failure)? {
            std::mem::swap(&mut live, &mut spare);
        }
        let (journal, entries) = Journal::open(folder)?;
        live.replay(&entries);
        Ok(Self {
            sled,
            journal,
            journaled_at: None,
            live,
            spare,
            spare_user: Weak::new(),
            audit: None,
            is_audited: false,
        })
    }

    fn spill(&mut self) -> StoreResult<()> {
        self.journaled_at = None;
        self.live.spill().and_then(|()| self.journal.clear())
    }

    fn verify(mut self, marker: Option<Marker>, is_new: bool) -> StoreResult<Self> {
        if !is_new && self.live.get(keys::format().bytes())?.is_none() {
            return Err(StoreError::Damaged("its records are gone".into()));
        }
        Txn::on(&self.live, owner::check_format)?;
        // Deleting the marker is how an operator accepts what is left of a damaged store.
        let Some(marker) = marker else { return self.live.recount().map(|()| self) };
        let tally = self.live.tally();
        if tally.commits < marker.commits {
            return Err(StoreError::Damaged(format!(
                "it holds {} of at least {} writes",
                tally.commits, marker.commits
            )));
        }
        while tally.records <= AUDITED_AT_START && !self.audit_step()? {}
        Ok(self)
    }

    /// Checks a page of records against the tally. Returns whether there is no more to do for now.
    fn audit_step(&mut self) -> StoreResult<bool> {
        if self.is_audited {
            return Ok(true);
        }
        match self.audit.get_or_insert_with(|| self.live.snapshot()).next_page(&self.live) {
            Ok(Some(_)) => return Ok(false),
            Ok(None) => self.is_audited = true,
            Err(error @ StoreError::Damaged(_)) => return Err(error),
            // It fell too far behind the writes, and begins again next time.
            Err(_) => {}
        }
        self.audit = None;
        Ok(true)
    }
}

fn failure(error: sled::Error) -> StoreError {
    match error {
        sled::Error::Io(error) => io_failure(error),
        other => StoreError::Damaged(format!("part of its files is unreadable ({other})")),
    }
}

fn io_failure(error: std::io::Error) -> StoreError {
    use std::io::ErrorKind::*;
    // sled passes some errors on as text alone.
    let is_full = matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge)
        || ["No space left", "quota exceeded", "File too large"].iter().any(|text| error.to_string().contains(text));
    match error.kind() {
        UnexpectedEof => StoreError::Damaged("one of its files is cut short".into()),
        _ if is_full => StoreError::Unavailable(format!(
            "the disk is full ({error}); free some space, and the store carries on by itself"
        )),
        _ => StoreError::Unavailable(format!("the store cannot use its files: {error}")),
    }
}

fn in_folder(folder: &Path, error: StoreError) -> StoreError {
    let folder = folder.display();
    match error {
        StoreError::Damaged(cause) => StoreError::Damaged(format!(
            "{cause}. It has not been reset: move {folder} aside, then run `greenroom restore FILE` with an export, \
             or start afresh"
        )),
        StoreError::Unavailable(cause) => StoreError::Unavailable(format!("{folder}: {cause}")),
        other => other,
    }
}

fn sync(path: &Path) -> std::io::Result<()> {
    File::open(path)?.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_that_vanishes_is_noticed_at_the_start_or_soon_after() {
        for (records, at_start) in [(10, true), (AUDITED_AT_START + 1, false)] {
            let folder = tempfile::tempdir().unwrap();
            let mut db = Db::open(folder.path()).unwrap();
            db.live().unwrap().apply((0..records).map(|n| (format!("q{n}").into(), Some(vec![1])))).unwrap();
            db.spill().unwrap();
            db.opened().unwrap().sled.remove("q7").unwrap();
            drop(db);
            let opened = Db::open(folder.path());
            assert_eq!(opened.is_err(), at_start);
            let tidied =
                opened.and_then(|mut db| std::iter::repeat_with(|| db.tidy()).find(|step| *step != Ok(false)).unwrap());
            assert!(matches!(tidied, Err(StoreError::Damaged(why)) if why.contains("missing or out of date")));
        }
    }

    #[test]
    fn a_snapshot_that_falls_far_behind_is_given_up() {
        let folder = tempfile::tempdir().unwrap();
        let db = Db::open(folder.path()).unwrap();
        let (table, key) = (db.live().unwrap(), |n| vec![b'q', n]);
        (0..33).for_each(|n| table.apply([(key(n), Some(vec![0; 1 << 20]))]).unwrap());
        let snapshot = table.snapshot();
        table.apply((0..33).map(|n| (key(n), None))).unwrap();
        assert!(snapshot.next_page(table).unwrap_err().to_string().contains("changed too much"));
    }
}
