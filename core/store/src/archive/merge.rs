//! What a restore keeps of the store that it replaces, so that nothing is answered twice and no quota is refunded.

use greenroom_domain::{MessageId, UnixMs, ports::*};

use super::{kinds::*, raise_horizon};
use crate::{
    keys,
    txn::{KEPT, Txn},
};

/// How far Discord's clock is trusted to be ahead of ours.
const CLOCK_SKEW_MS: i64 = 5 * 60_000;

#[derive(Clone, Copy)]
pub struct Terms {
    pub epoch: Epoch,
    pub replace: bool,
    pub now: UnixMs,
}

impl Terms {
    /// Returns whether the store has been used.
    pub fn check(&self, current: &Txn) -> StoreResult<bool> {
        let mut is_used = false;
        for kind in [MESSAGE, HISTORY, INBOX, TURN, SHELF] {
            is_used = is_used || current.first_of(&kind.all::<()>())?.is_some();
        }
        if is_used && !self.replace {
            return Err(StoreError::Refused(
                "the store already holds conversations or memories; add `--replace` to replace them".into(),
            ));
        }
        Ok(is_used)
    }
}

pub fn merge(current: &Txn, restored: &mut Txn, terms: Terms) -> StoreResult<()> {
    if terms.check(current)? {
        // The export's open work has been done since, or is too old to do now.
        for entry in [INBOX, TURN, MEMO].map(|kind| restored.scan(&kind.all::<()>())).into_iter().flatten() {
            restored.remove(entry?.key);
        }
        restored.remove(keys::holds());
        let newest = current.scan(&MESSAGE.all::<()>()).next_back().transpose()?;
        let past_newest = MessageId(newest.map_or(0, |newest| newest.key.last_id().saturating_add(1)));
        let latest = MessageId::first_at(terms.now.saturating_add(CLOCK_SKEW_MS));
        raise_horizon(restored, past_newest.min(latest).max(MessageId::first_at(terms.now)))?;
    }
    if let Some(horizon) = current.get(&keys::horizon())? {
        raise_horizon(restored, horizon)?;
    }
    restored.remove(keys::follows_history());
    if let Some(follows) = current.get(&keys::follows_history())? {
        restored.put(keys::follows_history(), &follows, KEPT)?;
    }
    if let Some(holds) = current.get(&keys::holds())? {
        restored.put(keys::holds(), &holds, KEPT)?;
    }
    for entry in [MEMO, RATE, STOP].map(|kind| current.scan(&kind.all::<()>())).into_iter().flatten() {
        restored.copy(entry?);
    }
    for entry in current.scan(&SPENDING.all::<u64>()) {
        let entry = entry?;
        if restored.get(&entry.key)? <= Some(entry.value()?) {
            restored.copy(entry);
        }
    }
    Ok(())
}
