//! Which stored entry a note stands for, so that importing it again makes no double.

use std::{collections::HashMap, path::Path};

use greenroom_domain::Scope;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::note::Note;
use crate::context::plain;

const LONGEST_ORIGIN: usize = 1024;

/// The memories or the journal, as they were before the import.
pub struct Known {
    by_origin: HashMap<String, Value>,
    origins_by_text: HashMap<[u8; 32], Vec<String>>,
}

impl Known {
    pub fn new(entries: Vec<Value>) -> Self {
        let mut known = Self { by_origin: HashMap::new(), origins_by_text: HashMap::new() };
        for entry in entries {
            let origin = exported_origin(&entry["origin"], &entry["id"], &entry["created"]);
            known.origins_by_text.entry(digest(&entry["text"])).or_default().push(origin.clone());
            known.by_origin.insert(origin, entry);
        }
        known
    }

    /// The note's origin, and the entry that has it. `relative` is the end of `path`, within the imported folder.
    pub fn find(&self, note: &Note, path: &Path, relative: &Path) -> (String, Option<&Value>) {
        let field = |key| note.fields.get(key).unwrap_or(&Value::Null);
        let own = match note.is_exported && !(field("origin").is_null() && field("id").is_null()) {
            true => exported_origin(field("origin"), field("id"), field("created")),
            false => path_origin(path),
        };
        if note.is_exported || self.by_origin.contains_key(&own) {
            return (own.clone(), self.by_origin.get(&own));
        }
        // The folder may have been moved, or copied to another machine.
        let scope: Option<Scope> = plain(field("scope")).parse().ok();
        let is_same = |origin: &&String| {
            let is_elsewhere = |scope: &Scope| self.by_origin[*origin]["scope"] != scope.to_string();
            Path::new(origin).ends_with(relative) && !scope.as_ref().is_some_and(is_elsewhere)
        };
        let moved = self.origins_by_text.get(&digest(field("text"))).into_iter().flatten().find(is_same);
        moved.map_or((own, None), |origin| (origin.clone(), self.by_origin.get(origin)))
    }
}

/// An entry that came from no note is known by its id and its time, in the fleet that exported it and in any other.
fn exported_origin(origin: &Value, id: &Value, created: &Value) -> String {
    origin.as_str().map_or_else(|| format!("export:{}@{}", plain(id), plain(created)), Into::into)
}

/// The whole path, since two folders may each have a `README.md`.
fn path_origin(path: &Path) -> String {
    match path.to_str().filter(|path| path.len() <= LONGEST_ORIGIN && !path.contains(char::is_control)) {
        Some(path) => path.into(),
        None => format!("path:{:x}", Sha256::digest(path.as_os_str().as_encoded_bytes())),
    }
}

fn digest(text: &Value) -> [u8; 32] {
    Sha256::digest(text.as_str().unwrap_or_default().trim()).into()
}
