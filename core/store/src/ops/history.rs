//! The newest messages of each channel, and of each person in it.

use greenroom_domain::{ports::StoreResult, *};

use crate::{
    keys,
    txn::{KEPT, Txn},
};

/// Adds rows to the channel's lane and to `owner`'s, or replaces them, and drops the oldest beyond `keep`.
pub fn write(txn: &mut Txn, place: Place, owner: UserId, rows: &[HistoryRow], keep: Keep) -> StoreResult<()> {
    for row in rows {
        tell(txn, place.channel, row.id, || Some(WrittenRow { place, owner, row: row.clone() }))?;
    }
    write_quietly(txn, place.channel, owner, rows, keep)
}

pub fn remove(txn: &mut Txn, channel: ChannelId, messages: &[MessageId]) -> StoreResult<()> {
    messages.iter().try_for_each(|&id| tell(txn, channel, id, || None))?;
    remove_quietly(txn, channel, messages)
}

pub fn amend(txn: &mut Txn, Amendment { channel, edited, added, removed, keep }: Amendment) -> StoreResult<()> {
    for entry in txn.scan(&keys::channel_history(channel)) {
        let entry = entry?;
        if let Some((_, text)) = edited.iter().find(|(id, _)| id.0 == entry.key.last_id()) {
            let row = HistoryRow { text: text.clone(), ..entry.value()? };
            txn.put(entry.key, &row, KEPT)?;
        }
    }
    for (owner, row) in added {
        write_quietly(txn, channel, owner, &[row], keep)?;
    }
    remove_quietly(txn, channel, &removed)
}

fn tell(
    txn: &mut Txn,
    channel: ChannelId,
    id: MessageId,
    written: impl FnOnce() -> Option<WrittenRow>,
) -> StoreResult<()> {
    if txn.get(&keys::follows_history())?.is_none() {
        return Ok(());
    }
    txn.put(keys::history_news().id(channel.0).id(id.0), &HistoryNews { channel, id, written: written() }, KEPT)
}

fn write_quietly(txn: &mut Txn, channel: ChannelId, owner: UserId, rows: &[HistoryRow], keep: Keep) -> StoreResult<()> {
    for (lane, limit) in [(Lane::Channel, keep.channel), (Lane::User(owner), keep.per_user)] {
        let key = |id| keys::lane(channel, lane).id(id);
        let stored = txn.keys(&keys::lane(channel, lane)).map(|key| Ok(key?.last_id()));
        let mut ids: Vec<u64> = stored.collect::<StoreResult<_>>()?;
        for row in rows.iter().filter(|_| limit > 0) {
            txn.put(key(row.id.0), row, KEPT)?;
            ids.push(row.id.0);
        }
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().rev().skip(limit).for_each(|id| txn.remove(key(id)));
    }
    Ok(())
}

fn remove_quietly(txn: &mut Txn, channel: ChannelId, messages: &[MessageId]) -> StoreResult<()> {
    for key in txn.keys(&keys::channel_history(channel)) {
        let key = key?;
        if messages.contains(&MessageId(key.last_id())) {
            txn.remove(key);
        }
    }
    Ok(())
}

pub fn read(txn: &Txn, place: Place, lane: Lane, limit: usize) -> StoreResult<Vec<HistoryRow>> {
    let newest = txn.scan(&keys::lane(place.channel, lane)).rev().take(limit);
    let mut rows: Vec<HistoryRow> = newest.map(|entry| entry?.value()).collect::<StoreResult<_>>()?;
    if let Some(parent) = place.parent.filter(|_| rows.len() < limit) {
        // A thread has the id of the message that it was opened from.
        rows.extend(txn.get(&keys::lane(parent, lane).id(place.channel.0))?);
    }
    rows.reverse();
    Ok(rows)
}
