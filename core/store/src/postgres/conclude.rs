//! The one statement that ends a run of an operation: it checks the fence and the reads, and applies the writes.

use greenroom_domain::ports::StoreError;

use super::{
    cache::Held,
    fault::Tried,
    line::{Line, Receipt},
    locks, number,
    reading::ReadSet,
};
use crate::{
    archive::kinds::{Kind, SHELF},
    engine::Fence,
    txn::Writes,
};

const CONCLUDE: &str = "SELECT * FROM conclude($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)";

pub enum Conclusion {
    Accepted,
    Fenced,
    Stale(Vec<Stale>),
}

pub enum Stale {
    /// With what it holds now, unless that is too large to come along.
    Point(Vec<u8>, Option<Held>),
    Span,
}

/// Writes, as the columns that statements take.
#[derive(Default)]
pub struct Batch {
    pub keys: Vec<Vec<u8>>,
    pub values: Vec<Vec<u8>>,
    pub versions: Vec<i64>,
    pub removed: Vec<Vec<u8>>,
}

pub struct Commit {
    pub receipt: Receipt,
    pub batch: Batch,
    locks: (Vec<i32>, Vec<bool>),
}

impl Batch {
    pub fn of(writes: impl IntoIterator<Item = (Vec<u8>, Option<Vec<u8>>)>) -> Self {
        let mut batch = Self::default();
        for (key, value) in writes {
            match value {
                None => batch.removed.push(key),
                Some(value) => {
                    batch.keys.push(key);
                    batch.values.push(value);
                    batch.versions.push(Held::new_version());
                }
            }
        }
        batch
    }

    /// The shelves' own keys.
    pub fn shelved(&self) -> Vec<&[u8]> {
        self.keys.iter().chain(&self.removed).filter(|key| Kind::of(key) == SHELF).map(|key| &key[1..]).collect()
    }
}

impl Commit {
    pub fn new(receipt: Receipt, read: &ReadSet, writes: Writes) -> Self {
        Self { receipt, locks: locks::needed(read, &writes), batch: Batch::of(writes) }
    }
}

impl Conclusion {
    pub fn into_stale(self) -> Tried<Vec<Stale>> {
        match self {
            Self::Accepted => Ok(Vec::new()),
            Self::Fenced => Err(StoreError::Fenced.into()),
            Self::Stale(stale) => Ok(stale),
        }
    }
}

/// With nothing to commit it takes no lock, since one statement sees one moment.
pub fn conclude(line: &mut Line, fence: Option<&Fence>, read: &ReadSet, commit: Option<&Commit>) -> Tried<Conclusion> {
    let (bot, may_be_free) = match fence {
        Some(Fence::Holder(_, bot)) => (Some(bot.as_str()), false),
        Some(Fence::NoOtherHolder(_, bot)) => (Some(bot.as_str()), true),
        Some(Fence::Living(_)) | None => (None, false),
    };
    let points = read.points.iter().map(|(key, held)| (key, None, held.version));
    let spans = read.spans.iter().map(|span| (&span.start, Some(&span.end), span.digest));
    let (starts, ends, digests): (Vec<_>, Vec<_>, Vec<_>) = points.chain(spans).collect();
    let batch = commit.map(|commit| &commit.batch);
    let rows = line.query(
        CONCLUDE,
        &[
            &fence.map(|fence| number(fence.epoch())),
            &bot,
            &may_be_free,
            &starts,
            &ends,
            &digests,
            &commit.map(|commit| &commit.receipt[..]),
            &commit.map(|commit| &commit.locks.0),
            &commit.map(|commit| &commit.locks.1),
            &batch.map(|batch| &batch.keys),
            &batch.map(|batch| &batch.values),
            &batch.map(|batch| &batch.versions),
            &batch.map(|batch| &batch.removed),
            &batch.map(Batch::shelved),
        ],
    )?;

    let mut stale = Vec::new();
    for row in rows {
        let Some(at) = (row.try_get::<_, i64>(0)? as usize).checked_sub(1) else { return Ok(Conclusion::Fenced) };
        let held = Held { version: row.try_get(1)?, value: row.try_get::<_, Option<&[u8]>>(2)?.map(Into::into) };
        stale.push(match starts.get(at).filter(|_| at < read.points.len()) {
            Some(key) => Stale::Point(key.to_vec(), (held.version == 0 || held.value.is_some()).then_some(held)),
            None => Stale::Span,
        });
    }
    Ok(if stale.is_empty() { Conclusion::Accepted } else { Conclusion::Stale(stale) })
}
