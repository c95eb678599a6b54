//! Messages on their way in: copies, edits and deletions.

use greenroom_conversation::{Freshness, Revision};
use greenroom_domain::{ports::*, *};

use super::{history, posts, traffic};
use crate::{
    keys,
    records::MessageRecord,
    txn::{KEPT, Txn},
};

pub fn admit(txn: &mut Txn, copy: MessageCopy) -> StoreResult<Admission> {
    let MessageCopy { mut seen_by, message, row, keep, answerable_from } = copy;
    let (id, channel, author) = (message.id, message.place.channel, message.author.id());
    let mut record = MessageRecord::load(txn, id)?;
    if record.ours {
        return Ok(Admission::Ours);
    }
    if posts::adopt(txn, &message, &row)? {
        record.ours = true;
        return record.save(txn, id).map(|()| Admission::Ours);
    }

    let revision = Revision::of(&message);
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
    if freshness == Freshness::New && !message.system {
        history::write(txn, message.place, author, std::slice::from_ref(&row), keep)?;
    }
    if id < answerable_from || txn.get(&keys::horizon())?.is_some_and(|horizon| id < horizon) {
        return record.save(txn, id).map(|()| Admission::TooOld);
    }

    let decided = record.decided(fingerprint);
    if seen_by.iter().all(|bot| decided.binary_search(bot).is_ok()) {
        return record.save(txn, id).map(|()| Admission::NothingToDecide);
    }
    let waiting = txn.get(&keys::inbound(channel, id))?;
    let attempts = waiting.as_ref().map_or(0, |waiting| waiting.attempts);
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
    let mut is_news = false;
    for &id in &messages {
        let mut record = MessageRecord::load(txn, id)?;
        if !std::mem::replace(&mut record.deleted, true) {
            is_news = true;
            traffic::forget(txn, id)?;
            record.save(txn, id)?;
        }
    }
    if is_news { history::remove(txn, channel, &messages) } else { Ok(()) }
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
