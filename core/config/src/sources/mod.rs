//! The files behind a fleet, and a way to tell whether any has changed since it was loaded.

mod alike;
mod files;
mod snapshot;

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

pub use files::{Files, ReadError, read_file};
use parking_lot::Mutex;
pub use snapshot::{Digest, Entry, Manifest, Snapshot};

use crate::limits::MIB;

/// Longer than the coarsest timestamps that a file system keeps.
const TIMESTAMP_GRAIN: Duration = Duration::from_secs(3);

/// Every file or folder that a load used or named, even if it was missing or rejected.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    loaded: Fingerprint,
    large: Arc<Mutex<HashMap<Source, (Stamp, Content)>>>,
    /// Of all the files but those of secrets.
    pub(crate) on_disk: Digest,
    pub(crate) origin: Origin,
}

/// Where a load's fleet came from, which is what the history must record once it is adopted.
#[derive(Clone, Debug, Default)]
pub(crate) enum Origin {
    #[default]
    Rejected,
    Disk(Arc<Snapshot>),
    Kept(Rollback),
}

/// A kept generation, and its place among them from the oldest.
#[derive(Clone, Debug)]
pub(crate) struct Rollback {
    pub position: usize,
    pub generation: Digest,
}

/// Equal when the same paths hold the same bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint(BTreeMap<Source, Content>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Source {
    path: PathBuf,
    limit: u64,
    /// Makes this a list of the folders in `path` that hold a file of this name.
    holding: Option<&'static str>,
}

impl Source {
    fn read(&self) -> Result<Arc<[u8]>, ReadError> {
        self.holding.map_or_else(|| read_file(&self.path, self.limit), |file| files::list(&self.path, file))
    }
}

type Content = Result<Digest, ReadError>;

/// Device, inode, length and time of the last change. Unlike the time of modification, that one cannot be set back.
type Stamp = (u64, u64, u64, i64, i64);

impl Sources {
    /// Absolute, with symlinks left as they are.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.loaded.0.keys().map(|source| source.path.clone()).collect();
        paths.dedup();
        paths
    }

    /// Of the very bytes that the load read.
    pub fn as_loaded(&self) -> Fingerprint {
        self.loaded.clone()
    }

    /// Of what the paths lead to now. Blocks.
    pub fn current(&self) -> Fingerprint {
        self.current_at(SystemTime::now())
    }

    /// The files on disk, and the `.env` files that the load of a `kept` generation read besides.
    pub(crate) fn beneath(mut self, kept: Self, origin: Origin) -> Self {
        self.loaded.0.extend(kept.loaded.0);
        Self { origin, ..self }
    }

    fn current_at(&self, now: SystemTime) -> Fingerprint {
        Fingerprint(self.loaded.0.keys().map(|source| (source.clone(), self.content(source, now))).collect())
    }

    /// Hashing a large plugin every second would keep a core busy, so one that lies still is hashed once.
    fn content(&self, source: &Source, now: SystemTime) -> Content {
        let stamp = settled_stamp(&source.path, now);
        if let Some((known, content)) = self.large.lock().get(source)
            && Some(*known) == stamp
        {
            return content.clone();
        }
        let content = digest(&source.read());
        if let Some(stamp) = stamp.filter(|_| content.is_ok()) {
            self.large.lock().insert(source.clone(), (stamp, content.clone()));
        }
        content
    }
}

/// Only for a large file, last changed long enough ago that another change would get another stamp.
fn settled_stamp(path: &Path, now: SystemTime) -> Option<Stamp> {
    let file = fs::metadata(path).ok().filter(|file| file.len() > MIB)?;
    let changed = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(file.ctime().try_into().ok()?))?;
    let settled = now.duration_since(changed).ok()? > TIMESTAMP_GRAIN;
    settled.then(|| (file.dev(), file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}

fn digest(bytes: &Result<Arc<[u8]>, ReadError>) -> Content {
    bytes.clone().map(|bytes| Digest::of(&bytes))
}

/// So that a path still means the same to a watcher, or from another working folder.
pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_that_lay_still_is_hashed_again_once_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let (path, next) = (folder.path().join("large.wasm"), folder.path().join("next.wasm"));
        fs::write(&path, vec![0; 2 << 20]).unwrap();
        fs::write(&next, vec![1; 2 << 20]).unwrap();
        let files = Files::default();
        files.bytes(&path, 4 * MIB).unwrap();
        let sources = files.into_sources();

        assert_eq!(sources.current_at(SystemTime::UNIX_EPOCH), sources.as_loaded());
        assert!(sources.large.lock().is_empty(), "a fresh stamp proves nothing");
        let later = SystemTime::now() + 10 * TIMESTAMP_GRAIN;
        assert_eq!(sources.current_at(later), sources.as_loaded());
        assert_eq!(sources.large.lock().len(), 1);

        fs::rename(&next, &path).unwrap();
        assert_ne!(sources.current_at(later), sources.as_loaded());
    }
}
