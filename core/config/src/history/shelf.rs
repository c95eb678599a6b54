//! The folder of kept generations: `index.json`, and in `files/` each file and manifest under its digest.
//! The index is replaced last and in one step, so a crash leaves the old state or the new.

use std::{
    collections::BTreeSet,
    fs::{self, DirBuilder, File},
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::{
    limits,
    sources::{Digest, Entry, Manifest, ReadError, Snapshot, read_file},
};

const FORMAT: u32 = 1;

#[derive(Debug)]
pub struct Shelf {
    folder: PathBuf,
    index: PathBuf,
    files: PathBuf,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Index {
    format: u32,
    /// Each one's manifest, oldest first. The last is in use.
    pub generations: Vec<Digest>,
    /// While a rollback stands: the manifest of the operator's files when it was made.
    pub rolled_back_from: Option<Digest>,
}

#[derive(Debug, thiserror::Error)]
pub enum Damage {
    #[error("{} {}", .0.display(), .1)]
    Unreadable(PathBuf, ReadError),
    #[error("{} does not hold what was written", .0.display())]
    Altered(PathBuf),
    #[error("{} has format {}, and this version of Greenroom reads format {FORMAT}", .0.display(), .1)]
    Format(PathBuf, u64),
}

impl Shelf {
    pub fn new(folder: PathBuf) -> Self {
        Self { index: folder.join("index.json"), files: folder.join("files"), folder }
    }

    pub fn remedy(&self) -> String {
        format!("restore {} from a backup, or remove it to start a new history", self.folder.display())
    }

    pub fn index(&self) -> Result<Index, Damage> {
        let bytes = match read_file(&self.index, limits::MIB) {
            Err(ReadError::Missing) => {
                return Ok(Index { format: FORMAT, generations: Vec::new(), rolled_back_from: None });
            }
            read => read.map_err(|error| Damage::Unreadable(self.index.clone(), error))?,
        };
        let altered = |_| Damage::Altered(self.index.clone());
        let json: serde_json::Value = serde_json::from_slice(&bytes).map_err(altered)?;
        match json["format"].as_u64() {
            Some(format) if format != u64::from(FORMAT) => Err(Damage::Format(self.index.clone(), format)),
            _ => serde_json::from_value(json).map_err(altered),
        }
    }

    pub fn snapshot(&self, generation: &Digest) -> Result<Snapshot, Damage> {
        let manifest = self.manifest(generation)?;
        let digests: BTreeSet<_> = files_of(&manifest).collect();
        let contents = digests.into_iter().map(|digest| Ok((digest.clone(), self.content(digest)?)));
        Ok(Snapshot { contents: contents.collect::<Result<_, _>>()?, manifest })
    }

    /// Stores what is not there yet, or no longer whole. It is no generation until an index lists it.
    pub fn put(&self, snapshot: &Snapshot) -> io::Result<Digest> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.files)?;
        let (generation, listing) = (snapshot.digest(), snapshot.listing().into());
        for (digest, bytes) in snapshot.contents.iter().chain([(&generation, &listing)]) {
            let path = self.files.join(&digest.0);
            if read_file(&path, limits::PLUGIN_BYTES).as_ref() != Ok(bytes) {
                self.write(&path, bytes)?;
            }
        }
        Ok(generation)
    }

    pub fn commit(&self, index: &Index) -> io::Result<()> {
        File::open(&self.files)?.sync_all()?;
        self.write(&self.index, &serde_json::to_vec_pretty(index)?)?;
        File::open(&self.folder)?.sync_all()?;
        // The change has been made by now, and the next sweep takes whatever this one leaves.
        let _ = self.sweep(index);
        Ok(())
    }

    /// Removes what no generation needs, which includes what a crash left half written.
    fn sweep(&self, index: &Index) -> io::Result<()> {
        let mut needed = BTreeSet::new();
        for generation in &index.generations {
            let manifest = match self.manifest(generation) {
                Err(Damage::Unreadable(_, ReadError::Io(kind))) => return Err(kind.into()),
                manifest => manifest.unwrap_or_default(),
            };
            needed.extend(files_of(&manifest).chain([generation]).map(|digest| self.files.join(&digest.0)));
        }
        let stored = fs::read_dir(&self.files)?.flatten().map(|entry| entry.path());
        stored.filter(|path| !needed.contains(path)).try_for_each(fs::remove_file)
    }

    fn manifest(&self, generation: &Digest) -> Result<Manifest, Damage> {
        serde_json::from_slice(&self.content(generation)?).map_err(|_| Damage::Altered(self.files.join(&generation.0)))
    }

    fn content(&self, digest: &Digest) -> Result<Arc<[u8]>, Damage> {
        let path = self.files.join(&digest.0);
        match read_file(&path, limits::PLUGIN_BYTES) {
            Ok(bytes) if Digest::of(&bytes) == *digest => Ok(bytes),
            Ok(_) => Err(Damage::Altered(path)),
            Err(error) => Err(Damage::Unreadable(path, error)),
        }
    }

    /// A temporary file is its owner's alone, and stays so once it is renamed.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(&self.files)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }
}

fn files_of(manifest: &Manifest) -> impl Iterator<Item = &Digest> {
    manifest.values().filter_map(|entry| if let Entry::File(digest) = entry { Some(digest) } else { None })
}
