//! A turn's row, from its claim until it settles.

use greenroom_domain::{ports::*, *};

use super::{budgets, errands, exchanges, history, inbox};
use crate::{
    keys,
    records::{Ending, MessageRecord},
    shelves::shelve,
    txn::{KEPT, Txn},
};

pub fn claim(txn: &mut Txn, key: &TurnKey, now: UnixMs) -> StoreResult<Claim> {
    let Some(mut turn) = txn.get(&keys::turn(key))? else { return Ok(Claim::Settled) };
    // The earlier attempt's hold stays spent, since nobody knows what its call cost.
    if turn.attempts > 0
        && let Err(budget) = budgets::hold(txn, &turn.held, now)?
    {
        turn.held.clear();
        return txn.put(keys::turn(key), &turn, KEPT).map(|()| Claim::OverBudget(budget));
    }
    if turn.attempts == 0 {
        errands::begin(txn, &mut turn)?;
    }
    turn.attempts += 1;
    txn.put(keys::turn(key), &turn, KEPT).map(|()| Claim::Granted(Box::new(turn)))
}

pub fn cancellation(txn: &Txn, key: &TurnKey) -> StoreResult<Option<Reason>> {
    match txn.get(&keys::turn(key))? {
        Some(turn) => cancellation_of(txn, &turn),
        None => Ok(Some(Reason::Expired)),
    }
}

pub fn cancellation_of(txn: &Txn, turn: &Turn) -> StoreResult<Option<Reason>> {
    let Some(exchange) = txn.get(&keys::exchange(turn.exchange))? else { return Ok(Some(Reason::NoExchange)) };
    if exchanges::is_stopped(txn, &exchange, &turn.key.bot)? {
        return Ok(Some(Reason::Stopped));
    }
    Ok(MessageRecord::load(txn, turn.key.cause)?.deleted.then_some(Reason::Deleted))
}

pub fn settle(txn: &mut Txn, settlement: Settlement) -> StoreResult<Option<Inbound>> {
    let Settlement { turn: key, outcome, author, whole, asks_question, said, shelved, trail, usage, now } = settlement;
    let Some(mut turn) = txn.get(&keys::turn(&key))? else { return Ok(None) };
    txn.remove(keys::turn(&key));
    for &part in &turn.trigger.parts {
        let mut record = MessageRecord::load(txn, part)?;
        if let Some(ending) = record.turns.get_mut(&key.bot) {
            let replies = turn.sent.iter().map(|chunk| chunk.id).collect();
            *ending = Some(Ending { outcome: outcome.clone(), replies, trail: trail.clone() });
            record.save(txn, part)?;
        }
    }
    budgets::square(txn, &turn.held, usage, now)?;
    errands::settle(txn, &turn)?;
    shelve(txn, shelved.into_iter().map(|(key, record)| (key, Some(record))).collect())?;

    // From here on a spoken turn counts as having sent what it said, to its room.
    let mut whole = HistoryText::from(whole);
    if turn.trigger.aloud {
        whole = said.as_ref().map(|said| said.text.clone()).unwrap_or_default();
        (turn.reply_place, turn.sent) = (turn.setting(), said.into_iter().collect());
    }
    let (Some(author), Some(first), Some(last)) = (author, turn.sent.first(), turn.sent.last()) else {
        return Ok(None);
    };
    let row = |id, text: &HistoryText| HistoryRow {
        answer: Some(AnswerTo { bot: key.bot.clone(), cause: turn.trigger.row.id }),
        ..HistoryRow::new(id, author.clone(), text.clone())
    };
    let mut shown = Vec::new();
    for chunk in &turn.sent {
        if !MessageRecord::load(txn, chunk.id)?.deleted {
            shown.push(row(chunk.id, &chunk.text));
        }
    }
    history::write(txn, turn.reply_place, turn.lane_owner(), &shown, turn.keep)?;
    if outcome != Outcome::Answered {
        return Ok(None);
    }
    remember_answer(txn, &turn, last.id, asks_question)?;
    if turn.reply_place.is_dm() || turn.trigger.errand.is_some() {
        return Ok(None);
    }
    let medium = if turn.trigger.aloud { Medium::Aloud(Cue::default()) } else { Medium::Typed };
    let message = Message { medium, ..Message::plain(first.id, turn.reply_place, author.clone(), whole.as_str()) };
    hand_off(txn, &turn, message, row(first.id, &whole)).map(Some)
}

/// Puts an answer's completion record in the inbox.
fn hand_off(txn: &mut Txn, turn: &Turn, message: Message, row: HistoryRow) -> StoreResult<Inbound> {
    let mut record = MessageRecord::load(txn, message.id)?;
    let receipt = inbox::next_receipt(&mut record, message.id, message.fingerprint());
    record.about = Some(About::of(&message));
    record.save(txn, message.id)?;
    let parts = turn.sent.iter().map(|chunk| chunk.id).collect();
    let handoff = Some(Handoff { exchange: turn.exchange, on_behalf_of: turn.on_behalf_of.clone(), parts });
    let (seen_by, decided) = Default::default();
    let inbound = Inbound { message, row, receipt, seen_by, decided, handoff, last_answer: None, attempts: 0 };
    inbox::put(txn, &inbound).map(|()| inbound)
}

pub fn remember_answer(txn: &mut Txn, turn: &Turn, message: MessageId, asked_question: bool) -> StoreResult<()> {
    let (HistoryRow { id: cause, author: asker, .. }, bot) = (&turn.trigger.row, &turn.key.bot);
    let key = keys::last_answer(turn.reply_place.channel, asker.id());
    let mut last = match txn.get(&key)? {
        _ if !asker.is_human() || asker.id() == FROM_ELSEWHERE => return Ok(()),
        Some(last) if last.cause > *cause => return Ok(()),
        Some(last) if last.cause == *cause => last,
        _ => LastAnswer { cause: *cause, message, bots: Vec::new() },
    };
    last.message = last.message.max(message);
    last.bots.retain(|answerer| answerer.bot != *bot);
    last.bots.push(Answerer { bot: bot.clone(), asked_question });
    txn.put(key, &last, last.message.created_at())
}

pub fn open_turns(txn: &Txn, channel: ChannelId) -> StoreResult<Vec<Turn>> {
    let mut turns = txn.values(&keys::turns().id(channel.0))?;
    turns.sort_by_key(|turn| (turn.key.cause, turn.rank));
    Ok(turns)
}

pub fn busy_places(txn: &mut Txn) -> StoreResult<Vec<Place>> {
    let undecided = txn.values(&keys::inboxes())?.into_iter().map(|inbound| inbound.message.place);
    let running = txn.values(&keys::turns())?.into_iter().map(|turn| turn.trigger.place);
    let mut places: Vec<Place> = undecided.chain(running).collect();
    places.sort_by_key(|place| place.channel);
    places.dedup_by_key(|place| place.channel);
    Ok(places)
}
