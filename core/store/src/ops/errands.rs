//! What a command about the scene does to the history. It takes effect when its turn is first claimed, so that it
//! follows the turns before it.

use greenroom_domain::{ports::StoreResult, *};

use super::history;
use crate::{keys, txn::Txn};

/// A turn that is to rework a reply takes over its messages, and the message that it answered. With no such reply,
/// it stays as it is.
pub fn begin(txn: &mut Txn, turn: &mut Turn) -> StoreResult<()> {
    match turn.trigger.errand {
        None => Ok(()),
        Some(Errand::NewScene { .. }) => open_scene(txn, turn),
        Some(errand) => {
            let last = txn.get(&keys::last_answer(turn.key.channel, turn.lane_owner()))?;
            let Some(LastAnswer { cause, .. }) = last.filter(|last| last.cause < turn.key.cause) else { return Ok(()) };
            let rows = rows(txn, turn)?;
            let asked = rows.iter().find(|row| row.id == cause).cloned();
            let asked = asked
                .or_else(|| (errand == Errand::Undo).then(|| HistoryRow { id: cause, ..turn.trigger.row.clone() }));
            let sent: Vec<_> =
                reply_to(cause, turn, rows).map(|row| SentChunk { id: row.id, text: row.text }).collect();
            if let Some(asked) = asked.filter(|_| !sent.is_empty()) {
                // The person's roles are as they are now.
                let author = turn.trigger.row.author.clone();
                (turn.trigger.row, turn.trigger.quoted, turn.sent) = (HistoryRow { author, ..asked }, None, sent);
            }
            Ok(())
        }
    }
}

/// Takes out of the history what a reworked reply no longer shows.
pub fn settle(txn: &mut Txn, turn: &Turn) -> StoreResult<()> {
    if !turn.reworks_a_reply() {
        return Ok(());
    }
    let former = reply_to(turn.trigger.row.id, turn, rows(txn, turn)?).map(|row| row.id);
    let gone: Vec<_> = former.filter(|id| turn.sent.iter().all(|chunk| chunk.id != *id)).collect();
    history::remove(txn, turn.key.channel, &gone)
}

fn open_scene(txn: &mut Txn, turn: &Turn) -> StoreResult<()> {
    // Not under the command's own id, so that deleting the command does not bring the old scene back.
    let id = turn.key.cause.as_own();
    let opened = rows(txn, turn)?.into_iter().find(|row| row.id == id);
    let mut marker =
        opened.unwrap_or_else(|| HistoryRow::new(id, turn.trigger.row.author.clone(), HistoryText::default()));
    marker.opens_scene.push(turn.key.bot.clone());
    history::write(txn, turn.trigger.place, turn.lane_owner(), &[marker], turn.keep)
}

/// Of the channel's lane and the person's own, oldest first.
fn rows(txn: &Txn, turn: &Turn) -> StoreResult<Vec<HistoryRow>> {
    let mut rows = history::read(txn, turn.trigger.place, Lane::Channel, usize::MAX)?;
    rows.extend(history::read(txn, turn.trigger.place, Lane::User(turn.lane_owner()), usize::MAX)?);
    rows.sort_by_key(|row| row.id);
    rows.dedup_by_key(|row| row.id);
    Ok(rows)
}

fn reply_to(cause: MessageId, turn: &Turn, rows: Vec<HistoryRow>) -> impl Iterator<Item = HistoryRow> + use<> {
    let answer = Some(AnswerTo { bot: turn.key.bot.clone(), cause });
    rows.into_iter().filter(move |row| row.answer == answer)
}
