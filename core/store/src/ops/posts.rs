//! The fleet's own messages: the intent before a post, the record after it, and finding a post that has no record.

use greenroom_domain::{ports::*, *};

use super::turns::{cancellation_of, remember_answer};
use crate::{
    keys,
    records::{Intent, MessageRecord},
    txn::{KEPT, Txn},
};

/// Between this machine's clock and Discord's.
const CLOCK_SKEW_MS: i64 = 60_000;

pub fn begin_send(txn: &mut Txn, intent: SendIntent) -> StoreResult<Option<Reason>> {
    let SendIntent { nonce, author, turn, now } = intent;
    if let Some((key, chunk)) = &turn {
        let Some(mut turn) = txn.get(&keys::turn(key))? else { return Ok(Some(Reason::Expired)) };
        if let Some(reason) = cancellation_of(txn, &turn)? {
            return Ok(Some(reason));
        }
        // Already now, because a person may follow up on a reply that is still streaming.
        remember_answer(txn, &turn, MessageId::first_at(now), false)?;
        let earlier = turn.posting.take().filter(|earlier| earlier.chunk == *chunk);
        turn.posting = Some(Posting { chunk: *chunk, author, since: earlier.map_or(now, |earlier| earlier.since) });
        txn.put(keys::turn(key), &turn, KEPT)?;
    }
    txn.put(keys::send_intent(nonce.as_str()), &Intent { author, turn }, now).map(|()| None)
}

pub fn record_sent(txn: &mut Txn, key: &TurnKey, place: Place, sent: Vec<SentChunk>) -> StoreResult<()> {
    let Some(mut turn) = txn.get(&keys::turn(key))? else { return Ok(()) };
    for chunk in &sent {
        mark_ours(txn, chunk.id)?;
    }
    turn.posting.take_if(|posting| posting.chunk < sent.len());
    (turn.reply_place, turn.sent) = (place, sent);
    txn.put(keys::turn(key), &turn, KEPT)
}

pub fn mark_ours(txn: &mut Txn, message: MessageId) -> StoreResult<()> {
    let mut record = MessageRecord::load(txn, message)?;
    if std::mem::replace(&mut record.ours, true) { Ok(()) } else { record.save(txn, message) }
}

/// Whether the fleet sent this message. If so its turn learns of it, in case the response to the post never came.
pub fn adopt(txn: &mut Txn, message: &Message, row: &HistoryRow) -> StoreResult<bool> {
    let turn = match &message.nonce {
        _ if message.author.is_human() || message.system => return Ok(false),
        // Anyone can copy a nonce, so the author must match too.
        Some(nonce) => {
            match txn.get(&keys::send_intent(nonce))?.filter(|intent| intent.author == message.author.id()) {
                Some(Intent { turn: Some((key, chunk)), .. }) => {
                    txn.get(&keys::turn(&key))?.filter(|turn| turn.sent.len() == chunk)
                }
                Some(_) => None,
                None => return Ok(false),
            }
        }
        None => match awaiting(txn, message)? {
            None => return Ok(false),
            found => found,
        },
    };
    if let Some(mut turn) = turn {
        turn.sent.push(SentChunk { id: message.id, text: row.text.clone() });
        turn.reply_place = message.place;
        txn.put(keys::turn(&turn.key), &turn, KEPT)?;
    }
    Ok(true)
}

/// A channel's history has no nonces, so there a post is known by its author, what it replies to, and its order.
fn awaiting(txn: &Txn, message: &Message) -> StoreResult<Option<Turn>> {
    let mut turns = Vec::new();
    for channel in [message.place.channel].into_iter().chain(message.place.parent) {
        turns.extend(txn.values(&keys::turns().id(channel.0))?);
    }
    let replied_to = message.reply_to.as_ref().map(|replied| replied.id);
    let fit = |turn: &Turn| {
        let Posting { chunk, author, since } = turn.posting.clone()?;
        let as_reply = chunk == 0 && turn.trigger.occasion.is_none() && message.place.channel == turn.key.channel;
        let is_next = chunk == turn.sent.len() && message.id > turn.sent.last().map_or(turn.key.cause, |last| last.id);
        let is_in_place = as_reply || message.place.channel == turn.reply_place.channel;
        // Discord posts a reply as a plain message when the bot may not read history.
        let is_attached = replied_to.is_none_or(|replied| as_reply && replied == turn.key.cause);
        let is_in_time = message.id.created_at() >= since - CLOCK_SKEW_MS;
        let is_exact = as_reply == replied_to.is_some();
        (author == message.author.id() && is_next && is_in_place && is_attached && is_in_time)
            .then_some((!is_exact, since))
    };
    Ok(turns.into_iter().filter_map(|turn| Some((fit(&turn)?, turn))).min_by_key(|(fit, _)| *fit).map(|(_, turn)| turn))
}
