//! The lines of an export: a header, the records in the order of their keys, and a trailer.

use greenroom_domain::UnixMs;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

pub const EXPORT: &str = "export";
pub const END: &str = "end";

#[derive(Serialize, Deserialize)]
pub struct Header {
    /// Always `EXPORT`.
    pub greenroom: String,
    pub format: u32,
    #[serde(default)]
    pub release: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record<'a> {
    pub kind: String,
    pub key: String,
    /// Absent on a record that does not age.
    pub time: Option<UnixMs>,
    #[serde(borrow)]
    pub value: &'a RawValue,
}

#[derive(Serialize, Deserialize)]
pub struct Trailer {
    /// Always `END`.
    pub greenroom: String,
    pub records: u64,
    /// Someone who edits an export takes it out.
    pub sha256: Option<String>,
}

/// Of the records' lines, each ended by one line feed.
#[derive(Default)]
pub struct Totals {
    pub records: u64,
    hash: Sha256,
}

impl Totals {
    pub fn add(&mut self, line: &[u8]) {
        self.records += 1;
        self.hash.update(line);
        self.hash.update(b"\n");
    }

    pub fn sha256(&self) -> String {
        format!("{:x}", self.hash.clone().finalize())
    }
}
