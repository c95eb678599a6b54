//! Which advisory locks a commit takes, so that nothing that it read can change between its check and its end.
//!
//! Keys are locked by group: those of one kind that begin with the same id, or a key alone if its kind has no ids.

use std::{collections::BTreeMap, ops::Bound};

use super::reading::{ReadSet, Span};
use crate::{archive::kinds::Kind, keys::Key, txn::Writes};

const ALL_RECORDS: i32 = 0;
/// The server sizes its table of locks for 64 a connection.
const MOST_GROUPS: usize = 48;
/// A letter and an id.
const GROUP_BYTES: usize = 9;

/// In the order in which every commit takes them, each with whether it is exclusive.
pub fn needed(read: &ReadSet, writes: &Writes) -> (Vec<i32>, Vec<bool>) {
    let read_keys = read.points.keys().chain(read.spans.iter().map(|span| &span.start));
    let mut groups: BTreeMap<_, _> = read_keys.map(|key| (lock_of(key), false)).collect();
    groups.extend(writes.keys().map(|key| (lock_of(key), true)));
    if groups.len() > MOST_GROUPS || !read.spans.iter().all(is_in_one_group) {
        return (vec![ALL_RECORDS], vec![true]);
    }
    [(ALL_RECORDS, false)].into_iter().chain(groups).unzip()
}

fn group_of(key: &[u8]) -> Option<&[u8]> {
    key.get(..GROUP_BYTES).filter(|_| Kind::of(key).ids() > 0)
}

/// The numbers under 4 have other uses.
fn lock_of(key: &[u8]) -> i32 {
    (crc32fast::hash(group_of(key).unwrap_or(key)) | 4) as i32
}

fn is_in_one_group(span: &Span) -> bool {
    let end = group_of(&span.start).map(|group| Key::<()>::raw(group.to_vec()).end());
    matches!(end, Some(Bound::Excluded(end)) if span.end <= end)
}
