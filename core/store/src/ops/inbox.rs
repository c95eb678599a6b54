//! Messages on their way in: copies, edits and deletions.

use greenroom_conversation::{Freshness, Revision, Service};
use greenroom_domain::{ports::*, *};

use super::{
    history, posts,
    reposts::{self, Pairing},
    traffic,
};
use crate::{
    keys,
    records::MessageRecord,
    txn::{KEPT, Txn},
};

pub fn admit(txn: &mut Txn, mut copy: MessageCopy) -> StoreResult<Admission> {
    let (id, channel) = (copy.message.id, copy.message.place.channel);
    let mut record = MessageRecord::load(txn, id)?;
    if record.ours {
        return Ok(Admission::Ours);
    }
    if posts::adopt(txn, &copy.message, &copy.row)? {
        record.ours = true;
        return record.save(txn, id).map(|()| Admission::Ours);
    }
    if matches!(record.pairing, Some(Pairing::Original)) {
        return Ok(Admission::NothingToDecide);
    }
    reposts::follow(&record, &mut copy.message, &mut copy.row);
    if let Some(settled) = reposts::settle(txn, &mut record, &copy)? {
        return Ok(Admission::Undecided(Box::new(settled)));
    }

    let MessageCopy { mut seen_by, mut message, row, keep, answerable_from } = copy;
    let (author, revision) = (message.author.id(), Revision::of(&message));
    let fingerprint = revision.fingerprint;
    let freshness = record.revision.as_mut().map_or(Freshness::New, |known| known.merge(revision.clone()));
    record.revision.get_or_insert(revision);
    record.about = Some(About::of(&message));
    if record.deleted || freshness == Freshness::Stale {
        return Ok(Admission::NothingToDecide);
    }
    if freshness == Freshness::New && record.serial > 0 {
        traffic::forget(txn, id)?;
    }
    let is_too_old = id < answerable_from || txn.get(&keys::horizon())?.is_some_and(|horizon| id < horizon);
    let awaits_trace = Service::of(&message).is_some() && !is_too_old;
    if freshness == Freshness::New
        && !message.system
        && !awaits_trace
        && let Some(id) = reposts::row_id(&record, id)
    {
        history::write(txn, message.place, author, &[HistoryRow { id, ..row.clone() }], keep)?;
    }
    if is_too_old {
        return record.save(txn, id).map(|()| Admission::TooOld);
    }

    let decided = record.decided(fingerprint);
    if seen_by.iter().all(|bot| decided.binary_search(bot).is_ok()) {
        return record.save(txn, id).map(|()| Admission::NothingToDecide);
    }
    let mut waiting = txn.get(&keys::inbound(channel, id))?;
    let attempts = waiting.as_ref().map_or(0, |waiting| waiting.attempts);
    if message.replaces.is_some() {
        // It came from the original, so no later copy has it.
        message.reply_to = message.reply_to.or_else(|| waiting.as_ref()?.message.reply_to.clone());
    }
    // Every node admits its own copy.
    let adds_nothing =
        |waiting: &mut Inbound| waiting.message == message && seen_by.iter().all(|bot| waiting.seen_by.contains(bot));
    if freshness != Freshness::New
        && let Some(waiting) = waiting.take_if(adds_nothing)
    {
        return Ok(Admission::Undecided(Box::new(waiting)));
    }
    seen_by.extend(waiting.into_iter().flat_map(|waiting| waiting.seen_by));
    seen_by.sort_unstable();
    seen_by.dedup();
    let last_answer = txn.get(&keys::last_answer(channel, author))?;
    let receipt = next_receipt(&mut record, id, fingerprint);
    let inbound = Inbound { message, row, receipt, seen_by, decided, handoff: None, last_answer, attempts };
    record.save(txn, id)?;
    put(txn, &inbound)?;
    Ok(Admission::Undecided(Box::new(inbound)))
}

pub fn next_receipt(record: &mut MessageRecord, message: MessageId, fingerprint: u64) -> Receipt {
    record.serial = record.serial.saturating_add(1);
    Receipt { message, fingerprint, serial: record.serial }
}

pub fn put(txn: &mut Txn, inbound: &Inbound) -> StoreResult<()> {
    txn.put(keys::inbound(inbound.message.place.channel, inbound.message.id), inbound, KEPT)
}

pub fn note(txn: &mut Txn, about: About, mut decisions: Vec<Decision>) -> StoreResult<Vec<Decision>> {
    let message = about.message;
    let mut record = MessageRecord::load(txn, message)?;
    decisions.retain(|decision| !record.ours && !record.has_verdict(&decision.bot));
    if !decisions.is_empty() {
        record.about = Some(about);
        record.set_verdicts(&decisions, None);
        record.save(txn, message)?;
    }
    Ok(decisions)
}

/// An entry in the inbox stays, so that each bot still gets a verdict: `reserve` sees the deletion.
pub fn delete(txn: &mut Txn, channel: ChannelId, messages: Vec<MessageId>) -> StoreResult<()> {
    let mut rows = Vec::new();
    for id in messages {
        let mut record = MessageRecord::load(txn, id)?;
        if matches!(record.pairing, Some(Pairing::Original)) || std::mem::replace(&mut record.deleted, true) {
            continue;
        }
        traffic::forget(txn, id)?;
        record.save(txn, id)?;
        let row = reposts::row_id(&record, id);
        if let Some(original) = row.filter(|row| *row != id) {
            reposts::withdraw(txn, original)?;
        }
        rows.extend(row);
    }
    if rows.is_empty() { Ok(()) } else { history::remove(txn, channel, &rows) }
}

pub fn read_back(txn: &mut Txn, channel: ChannelId) -> StoreResult<Vec<Inbound>> {
    let mut waiting = txn.values(&keys::inboxes().id(channel.0))?;
    // Only the oldest can have caused the crash, since they are decided in order.
    if let Some(oldest) = waiting.first_mut() {
        oldest.attempts += 1;
        put(txn, oldest)?;
    }
    Ok(waiting)
}
