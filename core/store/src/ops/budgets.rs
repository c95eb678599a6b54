//! Spending: held before a call, and squared after it.

use greenroom_domain::{Allowance, UnixMs, Usage, ports::StoreResult};

use crate::{keys, txn::Txn};

/// Holds all or none. The error is the key of the first budget that has no room.
pub fn hold(txn: &mut Txn, allowances: &[Allowance], now: UnixMs) -> StoreResult<Result<(), String>> {
    let mut totals = Vec::new();
    for allowance in allowances {
        let total = txn.get(&keys::spend(allowance))?.unwrap_or(0).saturating_add(allowance.hold);
        if total > allowance.limit {
            return Ok(Err(allowance.key.clone()));
        }
        totals.push(total);
    }
    allowances
        .iter()
        .zip(totals)
        .try_for_each(|(allowance, total)| txn.put(keys::spend(allowance), &total, now))
        .map(Ok)
}

pub fn square(txn: &mut Txn, held: &[Allowance], usage: Usage, now: UnixMs) -> StoreResult<()> {
    for allowance in held {
        let others = txn.get(&keys::spend(allowance))?.unwrap_or(0).saturating_sub(allowance.hold);
        txn.put(keys::spend(allowance), &others.saturating_add(usage.amount(allowance.unit)), now)?;
    }
    Ok(())
}
