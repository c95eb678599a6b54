//! The recording that `replay` reads. Text that is edited or deleted in Discord leaves it, as it leaves the history.

use std::{collections::BTreeSet, ops::Bound};

use greenroom_domain::{MessageId, ports::*};

use crate::{keys, txn::Txn};

/// Other work waits while a page is read.
const PAGE: usize = 500;

pub fn record(txn: &mut Txn, pass: u32, mut traffic: Traffic, changes: &[SpaceChange]) -> StoreResult<()> {
    for SpaceChange { key: space, before, after } in changes {
        let changed: BTreeSet<_> =
            before.keys().chain(after.keys()).filter(|key| before.get(*key) != after.get(*key)).collect();
        let overwritten =
            |key: &String| Overwritten { space: space.clone(), key: key.clone(), value: before.get(key).cloned() };
        traffic.overwritten.extend(changed.into_iter().map(overwritten));
    }
    txn.put(keys::traffic().id(traffic.message.id.0).id(pass.into()), &traffic, traffic.at)
}

pub fn forget(txn: &mut Txn, message: MessageId) -> StoreResult<()> {
    for entry in txn.scan(&keys::traffic().id(message.0)) {
        txn.remove(entry?.key);
    }
    Ok(())
}

pub fn page(txn: &Txn, before: Option<TrafficCursor>) -> StoreResult<TrafficPage> {
    let mut page = TrafficPage::default();
    let end = match before {
        Some(TrafficCursor(message, pass)) => {
            Bound::Excluded(keys::traffic().id(message.0).id(pass.into()).into_bytes())
        }
        None => {
            (page.rosters, page.spaces) = (txn.values(&keys::rosters())?, txn.values(&keys::spaces())?);
            keys::traffic().end()
        }
    };
    for entry in txn.range::<Traffic>(Bound::Included(keys::traffic().into_bytes()), end).rev().take(PAGE) {
        let entry = entry?;
        let traffic = entry.value()?;
        page.older = Some(TrafficCursor(traffic.message.id, entry.key.last_id() as u32));
        page.traffic.push(traffic);
    }
    page.older.take_if(|_| page.traffic.len() < PAGE);
    Ok(page)
}
