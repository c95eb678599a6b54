//! The files of one load apart from the disk, under names that hold wherever the fleet's folder is.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::{ReadError, absolute};

/// Never holds a `.env` file.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub manifest: Manifest,
    pub contents: BTreeMap<Digest, Arc<[u8]>>,
}

/// What stood at each name. A missing file is left out.
pub type Manifest = BTreeMap<String, Entry>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    File(Digest),
    Folder,
    Unreadable,
}

/// SHA-256, in hexadecimal.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Digest(pub String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(format!("{:x}", Sha256::digest(bytes)))
    }
}

impl Snapshot {
    /// Equal for snapshots with the same bytes under the same names.
    pub fn digest(&self) -> Digest {
        Digest::of(&self.listing())
    }

    /// The manifest as it is stored.
    pub fn listing(&self) -> Vec<u8> {
        serde_json::json!(self.manifest).to_string().into_bytes()
    }

    pub(super) fn read(&self, name: &str, limit: u64) -> Result<Arc<[u8]>, ReadError> {
        match self.manifest.get(name) {
            Some(Entry::File(digest)) => match self.contents.get(digest) {
                Some(bytes) if bytes.len() as u64 > limit => Err(ReadError::TooLarge { limit }),
                bytes => bytes.cloned().ok_or(ReadError::Missing),
            },
            Some(Entry::Folder) => Err(ReadError::Folder),
            Some(Entry::Unreadable) | None => Err(ReadError::Missing),
        }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.manifest.fmt(f)
    }
}

/// Gives each file its name in a snapshot.
#[derive(Default)]
pub(super) struct Naming {
    fleet: PathBuf,
}

impl Naming {
    pub fn new(fleet: &Path) -> Self {
        Self { fleet: absolute(fleet) }
    }

    /// Absent for a file of secrets, which no snapshot may hold.
    pub fn name(&self, path: &Path) -> Option<String> {
        if path.ends_with(".env") {
            return None;
        }
        Some(match self.fleet.parent().and_then(|folder| path.strip_prefix(folder).ok()) {
            _ if path == self.fleet => "fleet".into(),
            Some(inside) => format!("./{}", inside.display()),
            None => path.display().to_string(),
        })
    }
}
