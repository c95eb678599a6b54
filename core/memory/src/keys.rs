//! Where each record is on the shelves.

use greenroom_domain::UserId;

use crate::{entry::Entry, limits::EARLIER_VERSIONS};

pub const EVERYTHING: &str = "memory/";
pub const LAST_ID: &str = "memory/last-id";
/// The name of the node of a cluster from whose folder the knowledge was read.
pub const READER: &str = "memory/reader";
pub const ENTRIES: &str = "memory/entry/";
pub const REVISIONS: &str = "memory/revision/";
pub const PASSAGES: &str = "memory/passage/";
pub const VECTORS: &str = "memory/vector/";
/// Content that is being written or removed, so that a crash leaves none behind.
pub const LOOSE: &str = "memory/loose/";
pub const PEOPLE: &str = "memory/person/";
pub const DOCUMENTS: &str = "memory/document/";

/// One passage of one edition of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub id: u64,
    pub edition: u32,
    pub part: u32,
}

impl Spot {
    pub fn of(entry: &Entry, part: u32) -> Self {
        Self { id: entry.id, edition: entry.edition, part }
    }

    pub fn key(self, shelf: &str) -> String {
        format!("{shelf}{:010}/{}/{:04}", self.id, self.edition, self.part)
    }

    pub fn read(key: &str) -> Option<Self> {
        let mut numbers = key.rsplit('/');
        let (part, edition) = (numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?);
        Some(Self { id: numbers.next()?.parse().ok()?, edition, part })
    }
}

pub fn entry(id: u64) -> String {
    format!("{ENTRIES}{id:010}")
}

pub fn revision(id: u64, number: u32) -> String {
    format!("{REVISIONS}{id:010}/{number}")
}

/// Those that are still kept, newest first.
pub fn revisions(entry: &Entry) -> Vec<String> {
    let kept = entry.revisions.saturating_sub(EARLIER_VERSIONS)..entry.revisions;
    kept.rev().map(|number| revision(entry.id, number)).collect()
}

pub fn passages(entry: &Entry) -> Vec<String> {
    (0..entry.parts).map(|part| Spot::of(entry, part).key(PASSAGES)).collect()
}

/// What the keys of its passages begin with.
pub fn passages_prefix(entry: &Entry) -> String {
    format!("{PASSAGES}{:010}/{}/", entry.id, entry.edition)
}

pub fn vectors(entry: &Entry) -> Vec<String> {
    (0..entry.passages()).map(|part| Spot::of(entry, part).key(VECTORS)).collect()
}

pub fn chunk(sha256: &str, number: u64) -> String {
    format!("memory/content/{sha256}/{number:05}")
}

pub fn loose(sha256: &str) -> String {
    format!("{LOOSE}{sha256}")
}

pub fn person(id: UserId) -> String {
    format!("{PEOPLE}{id}")
}

pub fn document(name: &str) -> String {
    format!("{DOCUMENTS}{name}")
}

pub fn version(name: &str, version: u32) -> String {
    format!("memory/version/{version}/{name}")
}
