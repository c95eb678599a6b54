//! A turn in a voice room. The reply is spoken as it grows, and whatever speech cannot carry is posted.

use std::{future::pending, pin::pin, time::Duration};

use futures::future::maybe_done;
use greenroom_domain::{ports::*, *};
use greenroom_turn::{Brief, compose};
use tokio::time::timeout;

use super::{
    answer::{SEND_WITHIN, conclude, send, too_slow},
    progress::Progress,
};
use crate::{
    Halted,
    shared::{Shared, now},
};

/// The room has moved on by then, so a later answer is only posted.
const SPEAK_WITHIN_MS: i64 = 5 * 60 * 1000;
/// Discord remembers a nonce for at least this long.
const NONCE_HOLDS_MS: i64 = 2 * 60 * 1000;
/// An echo that lags must not keep the next bot from speaking.
const ECHO_WITHIN: Duration = Duration::from_secs(10);

pub async fn compose_and_speak(shared: &Shared, brief: &Brief, progress: &Progress) -> StoreResult<Outcome> {
    let turn = &brief.turn;
    // An echo replies to nothing, so without its nonce it could not be told from any other post.
    if turn.posting.as_ref().is_some_and(|posting| now() - posting.since > NONCE_HOLDS_MS) {
        return Ok(Outcome::Silent(Reason::Expired));
    }
    // An earlier attempt may have spoken already, and speech cannot be edited.
    let is_timely = turn.attempts == 1 && now() - turn.key.cause.created_at() < SPEAK_WITHIN_MS;
    let rooms = shared.rooms().filter(|_| is_timely);
    let performance = rooms.and_then(|rooms| rooms.performance(turn.key.channel, &turn.key.bot));
    progress.performance.lock().clone_from(&performance);

    let composing = async { Ok(conclude(progress, compose(brief, progress).await.map_err(Err)?)) };
    let speaking = async {
        let Some(performance) = &performance else { return Ok(false) };
        match performance.run(progress.draft.subscribe()).await {
            Ok(()) => Ok(!performance.said().is_empty()),
            Err(Halted::Failed(_)) => Ok(false),
            Err(Halted::Interrupted) => Err(Ok(Outcome::Silent(Reason::Interrupted))),
        }
    };
    let has_echo = turn.reply_place != turn.trigger.place;
    let mut sending = pin!(maybe_done(send(shared, turn, progress)));
    let echoing = async {
        if has_echo {
            sending.as_mut().await;
        }
        pending().await
    };
    let performed = tokio::select! {
        performed = async { tokio::try_join!(composing, speaking) } => performed,
        never = echoing => never,
    };
    let (outcome, was_spoken) = match performed {
        Ok(performed) => performed,
        Err(cut_short) => return cut_short,
    };
    if !has_echo && was_spoken && !has_detail(progress.draft.borrow().text.as_str()) {
        return Ok(outcome);
    }
    let _ = timeout(if was_spoken { ECHO_WITHIN } else { SEND_WITHIN }, sending.as_mut()).await;
    match sending.take_output().unwrap_or_else(|| Ok(Err(too_slow())))? {
        Err(unsent) if outcome == Outcome::Answered && !was_spoken => return Ok(unsent),
        Err(Outcome::Failed { detail, .. }) => {
            tracing::warn!(bot = %turn.key.bot, detail, "a spoken reply has no echo")
        }
        _ => {}
    }
    Ok(outcome)
}

/// What the room's history is to hold of this turn, and how the turn ended from the room's side.
pub fn review(shared: &Shared, progress: &Progress, outcome: &mut Outcome) -> Option<SentChunk> {
    let performance = progress.performance.lock().clone();
    let (said, halted) = performance.map(|it| (it.said(), it.halted())).unwrap_or_default();
    if *outcome == Outcome::Silent(Reason::Stopped) && halted == Some(Halted::Interrupted) {
        *outcome = Outcome::Silent(Reason::Interrupted);
    }
    let was_posted_instead = *outcome == Outcome::Answered && (said.is_empty() || halted.is_some());
    let text: HistoryText = match was_posted_instead {
        true => progress.draft.borrow().text.clone().into(),
        false => shared.generation().redactor.history_text(&said),
    };
    (!text.as_str().is_empty()).then(|| SentChunk { id: shared.mint(), text })
}

/// Speech leaves these out and says that they are in the text, so there must be one.
fn has_detail(reply: &str) -> bool {
    reply.contains(['`', '{', '|']) || reply.split_whitespace().any(|word| word.matches('/').count() > 1)
}
