//! Reads files for one load: each once, within a bound, and on record.

use std::{
    cell::RefCell,
    collections::HashMap,
    fs::{self, File},
    io::{self, Read},
    path::Path,
    sync::Arc,
};

use super::{Fingerprint, Source, Sources, absolute, digest};
use crate::limits::MIB;

type Bytes = Result<Arc<[u8]>, ReadError>;

#[derive(Default)]
pub struct Files {
    read: RefCell<HashMap<Source, Bytes>>,
}

impl Files {
    pub fn bytes(&self, path: &Path, limit: u64) -> Bytes {
        self.read.borrow_mut().entry(Source { path: absolute(path), limit }).or_insert_with_key(read).clone()
    }

    /// UTF-8, or UTF-16 by its byte order mark, with every line ending made `\n`.
    pub fn text(&self, path: &Path, limit: u64) -> Result<String, ReadError> {
        let bytes = self.bytes(path, limit)?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
            Some(at) => Err(ReadError::NotText { line: text[..at].matches('\n').count() + 1 }),
            None => Ok(text),
        }
    }

    /// Only a folder's presence is on record, not what it holds.
    pub fn is_folder(&self, path: &Path) -> bool {
        self.bytes(path, 0) == Err(ReadError::Folder)
    }

    pub fn into_sources(self) -> Sources {
        let contents = self.read.into_inner().into_iter().map(|(source, bytes)| (source, digest(&bytes)));
        Sources { loaded: Fingerprint(contents.collect()), ..Sources::default() }
    }
}

pub(super) fn read(&Source { ref path, limit }: &Source) -> Bytes {
    // Looked at first, because opening a pipe would wait for a writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(if metadata.is_dir() { ReadError::Folder } else { ReadError::Special });
    }
    if metadata.len() > limit {
        return Err(ReadError::TooLarge { limit });
    }
    let mut bytes = Vec::new();
    let length = File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if length as u64 > limit { Err(ReadError::TooLarge { limit }) } else { Ok(bytes.into()) }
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
