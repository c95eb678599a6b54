//! Runs an operation optimistically: on guesses and with no lock, and again if the database finds a read stale. So a
//! node that freezes in the middle holds nobody up.

use std::cell::RefCell;

use greenroom_domain::ports::StoreResult;

use super::{
    cache::{Cache, Held},
    conclude::{Batch, Commit, Conclusion, Stale, conclude},
    fault::Tried,
    line::{Line, count_commit},
    post::{HISTORY, Nudges, SHELVES},
    reading::{Learned, ReadSet, Reading},
};
use crate::{
    archive::kinds::{Kind, NEWS},
    engine::Fence,
    txn::{Txn, Writes},
};

/// After these, each key is fetched as it is read.
const GUESSING_RUNS: u32 = 3;
/// After these, all other writers wait.
const MOST_CONFLICTS: u32 = 3;

/// Returns whether it succeeded. It keeps its own result, of which the last is the one that counts.
type Operation<'a> = &'a mut dyn FnMut(&mut Txn) -> bool;

/// With no fence, the operation only reads.
pub fn run(line: &mut Line, cache: &Cache, fence: Option<&Fence>, op: Operation) -> StoreResult<Nudges> {
    let mut call = Call { cache, fence, op, learned: Learned::new(), runs: 0, conflicts: 0, sent: None };
    line.persist(|line| call.attempt(line))?;
    Ok(call.sent.map_or(0, |commit| committed(cache, commit.batch)))
}

struct Call<'a, 'op> {
    cache: &'a Cache,
    fence: Option<&'a Fence>,
    op: Operation<'op>,
    learned: Learned,
    runs: u32,
    conflicts: u32,
    /// The last run's writes, unless they are known not to have been applied.
    sent: Option<Commit>,
}

impl Call<'_, '_> {
    fn attempt(&mut self, line: &mut Line) -> Tried<()> {
        if let Some(commit) = &self.sent
            && line.took_effect(commit.receipt)?
        {
            return Ok(());
        }
        self.sent = None;
        while self.fence.is_none() || self.conflicts < MOST_CONFLICTS {
            let conclusion = self.run_once(line)?;
            if self.learn(conclusion)? {
                return Ok(());
            }
        }
        self.run_alone(line)
    }

    /// The server ends this transaction if the node falls silent for a second.
    fn run_alone(&mut self, line: &mut Line) -> Tried<()> {
        line.next_receipt()?;
        line.script("BEGIN; SELECT lock_all()")?;
        self.learned.clear();
        loop {
            match self.run_once(line)? {
                stale @ Conclusion::Stale(_) => self.learn(stale)?,
                last => return line.script("COMMIT").and_then(|()| self.learn(last)).map(drop),
            };
        }
    }

    fn run_once(&mut self, line: &mut Line) -> Tried<Conclusion> {
        let (mut read, writes) = self.compute(line)?;
        if self.fence.is_none() {
            if !read.has_guesses {
                return Ok(Conclusion::Accepted);
            }
            read.spans.clear();
        } else if !writes.is_empty() {
            self.sent = Some(Commit::new(line.next_receipt()?, &read, writes));
        }
        let conclusion = conclude(line, self.fence, &read, self.sent.as_ref())?;
        if !matches!(conclusion, Conclusion::Accepted) {
            self.sent = None;
        }
        if let Conclusion::Stale(stale) = &conclusion {
            self.count_conflict(stale);
            self.learned.extend(read.points.into_iter().map(|(key, held)| (key, Some(held))));
        }
        Ok(conclusion)
    }

    fn compute(&mut self, line: &mut Line) -> Tried<(ReadSet, Writes)> {
        let (line, guesses) = (RefCell::new(line), (self.runs < GUESSING_RUNS).then_some(self.cache));
        let reading = Reading::new(&line, "records").knowing(std::mem::take(&mut self.learned), guesses);
        let mut txn = Txn::over(&reading);
        let has_succeeded = (self.op)(&mut txn);
        let mut writes = txn.into_writes();
        let read;
        (read, self.learned) = reading.finish()?;
        self.runs += 1;
        let is_as_read =
            |key: &[u8], value: Option<&[u8]>| read.points.get(key).is_some_and(|held| held.value.as_deref() == value);
        writes.retain(|key, value| has_succeeded && !is_as_read(key, value.as_deref()));
        Ok((read, writes))
    }

    /// A wrong guess is no conflict.
    fn count_conflict(&mut self, stale: &[Stale]) {
        if stale.iter().any(|stale| !matches!(stale, Stale::Point(key, _) if !self.learned.contains_key(key))) {
            self.conflicts += 1;
            metrics::counter!("greenroom_database_conflicts_total").increment(1);
        }
    }

    /// Returns whether the run stands.
    fn learn(&mut self, conclusion: Conclusion) -> Tried<bool> {
        let stale = conclusion.into_stale()?;
        let stands = stale.is_empty();
        for stale in stale {
            if let Stale::Point(key, held) = stale {
                self.cache.set(&key, &held.clone().unwrap_or_default());
                self.learned.insert(key, held);
            }
        }
        Ok(stands)
    }
}

fn committed(cache: &Cache, batch: Batch) -> Nudges {
    count_commit();
    let shelves = if batch.shelved().is_empty() { 0 } else { SHELVES };
    let history = if batch.keys.iter().any(|key| Kind::of(key) == NEWS) { HISTORY } else { 0 };
    batch.removed.iter().for_each(|key| cache.set(key, &Held::default()));
    for ((key, value), version) in batch.keys.iter().zip(batch.values).zip(batch.versions) {
        cache.set(key, &Held { version, value: Some(value.into()) });
    }
    shelves | history
}
