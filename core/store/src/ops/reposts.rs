//! A repost and its original, of which each bot answers one and the history holds one.
//!
//! A repost waits in the inbox, and out of the history, until a copy comes that is tied or has no `application`.

use greenroom_conversation::{Service, Tie};
use greenroom_domain::{ports::*, *};
use serde::{Deserialize, Serialize};

use super::{history, inbox, traffic};
use crate::{keys, records::MessageRecord, txn::Txn};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pairing {
    /// Its repost stands for it, so its copies and its deletion change nothing.
    Original,
    Repost(Box<Repost>),
    /// It stays a webhook's.
    Untied,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Repost {
    tie: Tie,
    /// Its id in the history. That is the original's if answers refer to it, and none if it was a command.
    row: Option<MessageId>,
}

/// Gives a copy what has been settled of its message.
pub fn follow(record: &MessageRecord, message: &mut Message, row: &mut HistoryRow) {
    match &record.pairing {
        Some(Pairing::Repost(repost)) => {
            repost.tie.apply(message);
            row.author = message.author.clone();
        }
        Some(Pairing::Untied) => message.application = None,
        Some(Pairing::Original) | None => {}
    }
}

/// Under which id a message is in the history.
pub fn row_id(record: &MessageRecord, message: MessageId) -> Option<MessageId> {
    match &record.pairing {
        Some(Pairing::Original) => None,
        Some(Pairing::Repost(repost)) => repost.row,
        Some(Pairing::Untied) | None => Some(message),
    }
}

/// If `copy` ends a repost's wait, returns what is now to be decided. That has the waiting text, which may be newer.
pub fn settle(txn: &mut Txn, record: &mut MessageRecord, copy: &MessageCopy) -> StoreResult<Option<Inbound>> {
    let Message { id, place, author, reply_to, .. } = &copy.message;
    if !matches!(author.person.kind, AccountKind::Webhook | AccountKind::Reposted)
        || Service::of(&copy.message).is_some()
    {
        return Ok(None);
    }
    let waiting = txn.get(&keys::inbound(place.channel, *id))?;
    let Some(mut inbound) = waiting.filter(|waiting| Service::of(&waiting.message).is_some()) else { return Ok(None) };
    let paired = Tie::of(&copy.message).map(|tie| pair(txn, tie, &inbound, record)).transpose()?.flatten();
    if paired.is_some() {
        inbound.message.reply_to.clone_from(reply_to);
    }
    record.pairing = Some(paired.map_or(Pairing::Untied, |repost| Pairing::Repost(Box::new(repost))));
    follow(record, &mut inbound.message, &mut inbound.row);

    let (author, fingerprint) = (inbound.message.author.id(), inbound.receipt.fingerprint);
    match row_id(record, *id) {
        Some(row) if record.deleted => withdraw(txn, row).and_then(|()| history::remove(txn, place.channel, &[row]))?,
        Some(id) => history::write(txn, *place, author, &[HistoryRow { id, ..inbound.row.clone() }], copy.keep)?,
        None => {}
    }
    record.about = Some(About::of(&inbound.message));
    inbound.decided = record.decided(fingerprint);
    inbound.last_answer = txn.get(&keys::last_answer(place.channel, author))?;
    inbound.receipt = inbox::next_receipt(record, *id, fingerprint);
    record.save(txn, *id)?;
    inbox::put(txn, &inbound).map(|()| Some(inbound))
}

/// Cancels the turns of an original whose repost has been deleted.
pub fn withdraw(txn: &mut Txn, original: MessageId) -> StoreResult<()> {
    let mut record = MessageRecord::load(txn, original)?;
    record.deleted = true;
    record.save(txn, original)
}

/// Retires the original. Absent if what is known of that contradicts the tie.
fn pair(txn: &mut Txn, tie: Tie, repost: &Inbound, record: &mut MessageRecord) -> StoreResult<Option<Repost>> {
    let (id, place) = (tie.original, repost.message.place);
    let mut original = MessageRecord::load(txn, id)?;
    let about = About { message: id, place, author: tie.sender, author_kind: AccountKind::Human };
    let differs = |known: About| (known.place.channel, known.author) != (place.channel, tie.sender);
    if original.ours || id >= repost.message.id || original.about.is_some_and(differs) {
        return Ok(None);
    }
    let acts = acts_on(txn, place.channel, id)?;
    let reposted = |bot: &BotKey| Decision { bot: bot.clone(), verdict: Verdict::silent(Reason::Reposted) };
    let mut barred: Vec<_> = acts.iter().map(|act| reposted(&act.bot)).collect();
    let idle: Vec<_> = repost.seen_by.iter().filter(|bot| acts.iter().all(|act| act.bot != **bot)).collect();
    // A stop between the two is older than the repost, so it would not close that one's exchange.
    for bot in &idle {
        if is_stopped(txn, place.channel, &tie, bot)? {
            barred.push(Decision { verdict: Verdict::silent(Reason::Stopped), ..reposted(bot) });
        }
    }
    bar(record, &barred);

    let is_first = original.pairing.replace(Pairing::Original).is_none();
    let row = match acts.first() {
        Some(act) if act.verdict.reason == Reason::SceneCommand => None,
        Some(_) if is_first => Some(id),
        _ => Some(repost.message.id),
    };
    if is_first && row != Some(id) {
        history::remove(txn, place.channel, &[id])?;
    }
    bar(&mut original, &idle.into_iter().map(reposted).collect::<Vec<_>>());
    original.deleted |= acts.is_empty();
    original.about.get_or_insert(about);
    original.save(txn, id)?;
    txn.remove(keys::inbound(place.channel, id));
    traffic::forget(txn, id)?;
    Ok(Some(Repost { tie, row }))
}

/// These bots count as having had their turn, so no edit or copy gives them one.
fn bar(record: &mut MessageRecord, silences: &[Decision]) {
    record.set_verdicts(silences, None);
    for silence in silences {
        record.turns.entry(silence.bot.clone()).or_default();
    }
}

/// The bots that have answered or obeyed a message, or will. A turn that its deletion cancels in time is neither.
fn acts_on(txn: &Txn, channel: ChannelId, message: MessageId) -> StoreResult<Vec<BotReport>> {
    let MessageReport { deleted, bots, .. } = MessageRecord::load(txn, message)?.report();
    let open = txn.values(&keys::turns().id(channel.0).id(message.0))?;
    let has_begun = |turn: &&Turn| turn.posting.is_some() || !turn.sent.is_empty();
    let acts = |it: &BotReport| match &it.outcome {
        _ if !it.verdict.answer => it.verdict.reason == Reason::VoiceCommand,
        Some(outcome) => outcome.reason() != Some(Reason::Deleted) || !it.replies.is_empty(),
        None => !deleted || open.iter().filter(has_begun).any(|turn| turn.key.bot == it.bot),
    };
    Ok(bots.into_iter().filter(acts).collect())
}

fn is_stopped(txn: &Txn, channel: ChannelId, tie: &Tie, bot: &BotKey) -> StoreResult<bool> {
    let marks = [txn.get(&keys::stops(channel, None))?, txn.get(&keys::stops(channel, Some(tie.sender)))?];
    Ok(marks.into_iter().flatten().any(|marks| marks.closes(tie.original, bot)))
}
