//! A small file beside sled's own, which names the format and a number of commits that the store must hold.
//!
//! It is replaced whole, and only after those commits are on the disk, so a power loss leaves it behind the store and
//! never ahead.

use std::{
    fs,
    io::{self, ErrorKind},
    path::Path,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use greenroom_domain::ports::{StoreError, StoreResult};
use serde::{Deserialize, Serialize};

use super::{io_failure, sync};
use crate::ops::owner::FORMAT;

const NAME: &str = "marker.json";
const EVERY: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Marker {
    pub format: u32,
    /// Zero while the store is being created.
    pub commits: u64,
}

impl Marker {
    pub fn read(folder: &Path) -> StoreResult<Option<Self>> {
        match fs::File::open(folder.join(NAME)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            opened => serde_json::from_reader(io::BufReader::new(opened.map_err(io_failure)?))
                .map(Some)
                .map_err(|_| StoreError::Damaged(format!("its file `{NAME}` is unreadable"))),
        }
    }

    pub fn write(folder: &Path, commits: u64) -> StoreResult<()> {
        let draft = folder.join("marker.new");
        let write = || {
            fs::write(&draft, serde_json::to_vec(&Self { format: FORMAT, commits })?)?;
            sync_tree(folder)?;
            fs::rename(&draft, folder.join(NAME))?;
            if commits == 0 { sync(folder) } else { Ok(()) }
        };
        write().map_err(io_failure)
    }
}

fn sync_tree(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let synced = if entry.file_name() == "blobs" { sync_tree(&entry.path()) } else { sync(&entry.path()) };
        // sled deletes files as it goes.
        synced.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
    }
    sync(folder)
}

/// Writes the marker on a thread of its own, since syncing would hold up replies. A failure only leaves it behind.
#[derive(Default)]
pub struct Marking {
    last: Option<(u64, Instant)>,
    thread: Option<JoinHandle<()>>,
}

impl Marking {
    pub fn follow(&mut self, folder: &Path, commits: u64) {
        let is_due = self.last.is_none_or(|(marked, at)| marked != commits && at.elapsed() >= EVERY);
        if is_due && self.thread.as_ref().is_none_or(JoinHandle::is_finished) {
            self.last = Some((commits, Instant::now()));
            let folder = folder.to_owned();
            let write = move || drop(Marker::write(&folder, commits));
            self.thread = std::thread::Builder::new().name("store-marker".into()).spawn(write).ok();
        }
    }

    pub fn finish(&mut self, folder: &Path, commits: Option<u64>) {
        let _ = self.thread.take().map(JoinHandle::join);
        // With no `last`, nothing has been asked of the store.
        if let Some(commits) = commits.filter(|&commits| self.last.is_some_and(|(marked, _)| marked != commits)) {
            let _ = Marker::write(folder, commits);
        }
    }
}
