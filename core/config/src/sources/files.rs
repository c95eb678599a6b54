//! Reads files for one load: each once, within a bound, and on record.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Entry, Fingerprint, Origin, Snapshot, Source, Sources, absolute, digest, snapshot::Naming};
use crate::limits::{ALL_FILES_BYTES, ENTRIES, MIB};

type Bytes = Result<Arc<[u8]>, ReadError>;

#[derive(Default)]
pub struct Files {
    naming: Naming,
    /// Stands in for the disk, except for `.env` files.
    kept: Option<Snapshot>,
    /// Stand in for the files of these absolute paths.
    drafts: BTreeMap<PathBuf, Arc<[u8]>>,
    read: RefCell<BTreeMap<Source, Bytes>>,
    total: Cell<u64>,
}

impl Files {
    pub fn on_disk(fleet: &Path) -> Self {
        Self { naming: Naming::new(fleet), ..Self::default() }
    }

    pub fn kept(fleet: &Path, snapshot: Snapshot) -> Self {
        Self { kept: Some(snapshot), ..Self::on_disk(fleet) }
    }

    pub fn drafted(fleet: &Path, drafts: &[(PathBuf, Vec<u8>)]) -> Self {
        let drafts = drafts.iter().map(|(path, bytes)| (absolute(path), bytes[..].into())).collect();
        Self { drafts, ..Self::on_disk(fleet) }
    }

    pub fn bytes(&self, path: &Path, limit: u64) -> Bytes {
        self.read(Source { path: absolute(path), limit, holding: None })
    }

    /// The folders in `path` that have a `file`. Which those are is on record, and nothing else that `path` holds.
    pub fn folders_holding(&self, path: &Path, file: &'static str) -> Result<Vec<PathBuf>, ReadError> {
        let names = self.read(Source { path: absolute(path), limit: u64::MAX, holding: Some(file) })?;
        Ok(String::from_utf8_lossy(&names).split_terminator('/').map(|name| path.join(name)).collect())
    }

    fn name(&self, Source { path, holding, .. }: &Source) -> Option<String> {
        Some(self.naming.name(path)? + &holding.map(|file| format!("/*/{file}")).unwrap_or_default())
    }

    fn read(&self, source: Source) -> Bytes {
        if let Some(draft) = self.drafts.get(&source.path) {
            return Ok(draft.clone());
        }
        let limit = source.limit;
        if let Some(kept) = &self.kept
            && let Some(name) = self.name(&source)
        {
            return kept.read(&name, limit);
        }
        if let Some(known) = self.read.borrow().get(&source) {
            return known.clone();
        }
        if limit > 0 && self.total.get() > ALL_FILES_BYTES {
            return Err(ReadError::TooMany);
        }
        let bytes = source.read();
        self.total.update(|total| total + bytes.as_ref().map_or(0, |bytes| bytes.len() as u64));
        self.read.borrow_mut().insert(source, bytes.clone());
        bytes
    }

    /// UTF-8, or UTF-16 by its byte order mark, with every line ending made `\n`.
    pub fn text(&self, path: &Path, limit: u64) -> Result<String, ReadError> {
        decode(&self.bytes(path, limit)?)
    }

    /// Only a folder's presence is on record, not what it holds.
    pub fn is_folder(&self, path: &Path) -> bool {
        self.bytes(path, 0) == Err(ReadError::Folder)
    }

    /// For a file that others keep writing to. It is never read, and is on record only while it is not there.
    pub fn presence(&self, path: &Path) -> Result<(), ReadError> {
        if path.is_file() { Ok(()) } else { self.bytes(path, 0).map(drop) }
    }

    pub fn into_sources(self) -> Sources {
        let (mut loaded, mut snapshot) = (Fingerprint::default(), Snapshot::default());
        for (source, bytes) in self.read.take() {
            let content = digest(&bytes);
            let entry = match &content {
                Ok(digest) => Some(Entry::File(digest.clone())),
                Err(ReadError::Missing) => None,
                Err(ReadError::Folder) => Some(Entry::Folder),
                Err(_) => Some(Entry::Unreadable),
            };
            if let Some((name, entry)) = self.name(&source).zip(entry) {
                snapshot.manifest.insert(name, entry);
                snapshot.contents.extend(content.clone().ok().zip(bytes.ok()));
            }
            loaded.0.insert(source, content);
        }
        Sources { loaded, on_disk: snapshot.digest(), origin: Origin::Disk(snapshot.into()), ..Sources::default() }
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        Some(at) => Err(ReadError::NotText { line: text[..at].matches('\n').count() + 1 }),
        None => Ok(text),
    }
}

pub fn read_file(path: &Path, limit: u64) -> Bytes {
    // Looked at first, because opening a pipe would wait for a writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(if metadata.is_dir() { ReadError::Folder } else { ReadError::Special });
    }
    if metadata.len() > limit {
        return Err(ReadError::TooLarge { limit });
    }
    let mut bytes = Vec::with_capacity(metadata.len().try_into().unwrap_or(0));
    let length = File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if length as u64 > limit { Err(ReadError::TooLarge { limit }) } else { Ok(bytes.into()) }
}

/// The names in order, each with a `/` after it. Hidden folders are left out.
pub(super) fn list(folder: &Path, file: &str) -> Bytes {
    let mut names = Vec::new();
    for (index, entry) in fs::read_dir(folder)?.enumerate() {
        if index == ENTRIES {
            return Err(ReadError::Crowded);
        }
        let name = entry?.file_name().into_string().ok();
        names.extend(name.filter(|name| !name.starts_with('.') && folder.join(name).join(file).exists()));
    }
    names.sort();
    Ok(names.iter().flat_map(|name| name.bytes().chain(*b"/")).collect())
}

/// Completes a sentence that begins with the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("does not exist")]
    Missing,
    #[error("is a folder, not a file")]
    Folder,
    #[error("is a pipe or a device, not a file")]
    Special,
    #[error("is over the size limit of {} MiB", limit / MIB)]
    TooLarge { limit: u64 },
    #[error("comes after the limit of {} MiB for all of a fleet's files", ALL_FILES_BYTES / MIB)]
    TooMany,
    #[error("is over the limit of {ENTRIES} entries")]
    Crowded,
    #[error("is empty")]
    Empty,
    #[error("is not UTF-8 or UTF-16 text, at line {line}")]
    NotText { line: usize },
    #[error("cannot be read: {0}")]
    Io(io::ErrorKind),
}

impl ReadError {
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Missing => "create it, or correct the path",
            Self::Folder | Self::Special => "give the path of an ordinary file",
            Self::TooLarge { .. } => "make sure that it is the right file, or make it smaller",
            Self::TooMany => "use fewer or smaller plugins and cards, and give a shared one by the same path each time",
            Self::Crowded => "make sure that it is the right folder",
            Self::Empty => "fill it in, or restore it",
            Self::NotText { .. } => "save it as UTF-8",
            Self::Io(_) => "check its path and its permissions",
        }
    }

    pub fn line(&self) -> Option<usize> {
        if let Self::NotText { line } = self { Some(*line) } else { None }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { Self::Missing } else { Self::Io(error.kind()) }
    }
}
