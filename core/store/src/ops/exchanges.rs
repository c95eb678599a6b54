//! Finding, spreading and stopping exchanges.

use std::ops::Bound;

use greenroom_conversation::Exchange;
use greenroom_domain::{ports::*, *};

use crate::{keys, txn::Txn};

/// A stop is pruned this much later than the exchanges that it closes, so that pruning cannot undo it.
const STOP_OUTLIVES_MS: i64 = 24 * 60 * 60 * 1000;

/// The channel's newest exchange that was opened before `message`.
pub fn latest_before(txn: &Txn, channel: ChannelId, message: MessageId) -> StoreResult<Option<Exchange>> {
    let from = Bound::Included(keys::exchanges_in(channel).into_bytes());
    let to = Bound::Excluded(keys::exchanges_in(channel).id(message.0).into_bytes());
    match txn.last::<MessageId>(from, to)? {
        Some(entry) => txn.get(&keys::exchange(entry.value()?)),
        None => Ok(None),
    }
}

pub fn spread(txn: &mut Txn, exchange: &mut Exchange, channel: ChannelId) -> StoreResult<()> {
    if exchange.spread_to(channel) {
        txn.put(keys::exchanges_in(channel).id(exchange.id.0), &exchange.id, exchange.id.created_at())?;
    }
    Ok(())
}

pub fn save(txn: &mut Txn, exchange: &Exchange) -> StoreResult<()> {
    txn.put(keys::exchange(exchange.id), exchange, exchange.id.created_at())
}

pub fn stop(txn: &mut Txn, stop: Stop) -> StoreResult<()> {
    let key = keys::stops(stop.channel, stop.opened_by);
    let mut marks = txn.get(&key)?.unwrap_or_default();
    marks.record(stop.message, &stop.bots);
    txn.put(key, &marks, marks.newest().unwrap_or(stop.message).created_at() + STOP_OUTLIVES_MS)
}

pub fn is_stopped(txn: &Txn, exchange: &Exchange, bot: &BotKey) -> StoreResult<bool> {
    for &channel in &exchange.channels {
        for opened_by in [None, Some(exchange.opened_by)] {
            if txn.get(&keys::stops(channel, opened_by))?.is_some_and(|marks| marks.closes(exchange.id, bot)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
