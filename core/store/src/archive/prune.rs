//! Retention. Message records are in order of age, so each step drops the oldest. The other kinds are not, so an
//! occasional sweep passes over them all.

use std::{ops::Bound, time::Duration};

use greenroom_domain::{MessageId, UnixMs, ports::StoreResult, spec::Retention};
use serde::{Deserialize, Serialize};

use super::{kinds::*, open_work::OpenWork, raise_horizon};
use crate::{
    keys,
    txn::{Entry, KEPT, Txn},
};

/// Other work waits while one step runs.
const STEP: usize = 256;
const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(60 * 60);
const MEMOS_LIVE: Duration = Duration::from_secs(60 * 24 * 60 * 60);
/// Longer than a day in any timezone, even if the fleet's is changed.
const SPENDING_LIVES: Duration = Duration::from_secs(3 * 24 * 60 * 60);
/// A sweep also starts once this share of `max_messages` has gone, so that its cost per message is constant.
const SWEEP_SHARE: u64 = 8;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    /// When the last one began, and under which retention.
    began: UnixMs,
    under: (Duration, u64, Option<Duration>),
    #[serde(default)]
    traffic: Option<Duration>,
    messages_dropped_since: u64,
    /// Present while one is under way.
    next_key: Option<Vec<u8>>,
}

/// Returns whether nothing more is due.
pub fn step(txn: &mut Txn, retention: Retention, now: UnixMs) -> StoreResult<bool> {
    let before = txn.get(&keys::sweep())?.unwrap_or_default();
    let mut sweep = before.clone();
    let mut pruner = Pruner { txn, retention, now, open_work: None };

    let (dropped, cutoff) = pruner.drop_oldest_messages()?;
    sweep.messages_dropped_since += dropped as u64;
    if let Some(cutoff) = cutoff {
        sweep.begin_if_due(retention, now);
        if let Some(from) = sweep.next_key.take() {
            sweep.next_key = pruner.sweep(from, cutoff)?;
        }
    }
    if sweep != before {
        txn.put(keys::sweep(), &sweep, KEPT)?;
    }
    Ok(cutoff.is_some() && sweep.next_key.is_none())
}

impl Sweep {
    fn begin_if_due(&mut self, Retention { decisions, max_messages, history, traffic }: Retention, now: UnixMs) {
        let under = (decisions, max_messages, history);
        let every = [history, traffic].into_iter().flatten().fold(decisions, Duration::min);
        let every = HOUR.min(every / 4);
        let is_due = (under, traffic) != (self.under, self.traffic)
            || Duration::from_millis(now.abs_diff(self.began)) >= every
            || self.messages_dropped_since > max_messages / SWEEP_SHARE;
        if is_due && self.next_key.is_none() {
            *self = Self { began: now, under, traffic, messages_dropped_since: 0, next_key: Some(vec![b'!']) };
        }
    }
}

struct Pruner<'a, 'db> {
    txn: &'a mut Txn<'db>,
    retention: Retention,
    now: UnixMs,
    /// Read only once something is about to go.
    open_work: Option<OpenWork>,
}

impl Pruner<'_, '_> {
    /// Returns how many went and, unless more must go, the time before which both bounds keep nothing.
    fn drop_oldest_messages(&mut self) -> StoreResult<(usize, Option<UnixMs>)> {
        let (too_old, most) = (self.ago(self.retention.decisions), self.retention.max_messages);
        let (count, mut dropped) = (self.txn.messages()?, 0);
        let mut oldest_kept = self.now;
        for key in self.txn.keys(&MESSAGE.all::<()>()) {
            let key = key?;
            let id = MessageId(key.last_id());
            if id.created_at() >= too_old && count.saturating_sub(dropped as u64) <= most {
                oldest_kept = oldest_kept.min(id.created_at());
                break;
            } else if dropped == STEP {
                return Ok((dropped, None));
            } else if !self.open_work()?.needs(&key) {
                self.txn.remove(key);
                raise_horizon(self.txn, MessageId(id.0.saturating_add(1)))?;
                dropped += 1;
            }
        }
        let is_full = count.saturating_sub(dropped as u64) >= most;
        Ok((dropped, Some(if is_full { too_old.max(oldest_kept) } else { too_old })))
    }

    /// Returns the key from which to go on, if there is one.
    fn sweep(&mut self, mut from: Vec<u8>, cutoff: UnixMs) -> StoreResult<Option<Vec<u8>>> {
        let mut budget = STEP;
        // One kind at a time, skipping those that no sweep drops.
        while let Some(first) = self.txn.first::<()>(Bound::Included(from), Bound::Unbounded)? {
            let first = first.key.into_bytes();
            let kind = Kind::of(&first);
            let end = kind.all::<()>().end();
            if let Some(expiry) = self.expiry(kind, cutoff)? {
                for entry in self.txn.long_range::<()>(Bound::Included(first), end.clone()) {
                    let entry = entry?;
                    if budget == 0 {
                        return Ok(Some(entry.key.into_bytes()));
                    }
                    budget -= 1;
                    if time_of(kind, &entry) < expiry && !self.open_work()?.needs(&entry.key) {
                        self.txn.remove(entry.key);
                    }
                }
            }
            let Bound::Excluded(next_kind) = end else { break };
            from = next_kind;
        }
        Ok(None)
    }

    /// The time before which records of this kind go.
    fn expiry(&mut self, kind: Kind, cutoff: UnixMs) -> StoreResult<Option<UnixMs>> {
        Ok(match kind {
            MESSAGE | INBOX | TURN | ROSTER | PLUGIN_STATE | SHELF => None,
            TRAFFIC => {
                let ages = [Some(self.retention.traffic.unwrap_or_default()), self.retention.history];
                Some(ages.into_iter().flatten().map(|age| self.ago(age)).fold(cutoff, UnixMs::max))
            }
            HISTORY => self.retention.history.map(|age| self.ago(age)),
            MEMO => Some(self.ago(MEMOS_LIVE)),
            SPENDING => Some(self.ago(SPENDING_LIVES)),
            RATE => Some(self.now),
            // The echo of an alert may still be on its way.
            INTENT => Some(cutoff.min(self.ago(MINUTE))),
            // A stop outlives every exchange that it closes, and those that waiting messages have yet to open.
            STOP => {
                let oldest_exchange = self.txn.first_of(&EXCHANGE.all::<()>())?.map(|entry| entry.time());
                [Some(cutoff), oldest_exchange, self.open_work()?.oldest()].into_iter().flatten().min()
            }
            _ => Some(cutoff),
        })
    }

    fn ago(&self, age: Duration) -> UnixMs {
        self.now.saturating_sub(age.as_millis().try_into().unwrap_or(UnixMs::MAX))
    }

    fn open_work(&mut self) -> StoreResult<&OpenWork> {
        let work = self.open_work.take().map_or_else(|| OpenWork::read(self.txn), Ok)?;
        Ok(self.open_work.insert(work))
    }
}

fn time_of(kind: Kind, entry: &Entry<()>) -> UnixMs {
    if kind == HISTORY || kind == NEWS { MessageId(entry.key.last_id()).created_at() } else { entry.time() }
}
