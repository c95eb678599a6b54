//! The part of a turn that a stop cancels: composing the reply while the outbox shows it.

use std::{pin::pin, sync::Arc, time::Duration};

use greenroom_domain::{
    ports::{Claim, StoreResult},
    *,
};
use greenroom_turn::{Brief, Stage, TurnObserver, compose, greet};
use tokio::time::{Instant, timeout};

use super::{MOST_ATTEMPTS, MOST_CRASHES, aloud::compose_and_speak, briefing::brief, progress::Progress};
use crate::{
    Generation,
    outbox::{self, Delivery, Draft, DraftState, Indicator, Order, Phase},
    shared::{Shared, now},
};

const CONNECT_WITHIN: Duration = Duration::from_secs(15 * 60);
pub const SEND_WITHIN: Duration = Duration::from_secs(180);

/// Absent if the turn has settled already.
pub async fn answer(
    shared: &Shared,
    turn: &Turn,
    crashes: u32,
    indicator: &Indicator,
    progress: &Progress,
) -> StoreResult<Option<Outcome>> {
    let (queued, key) = (Instant::now(), &progress.key);
    progress.ticket.reach_front().await;
    if let Some(cluster) = shared.cluster() {
        Box::pin(cluster.await_earlier_turns(shared, turn)).await?;
    }
    // Until its gateway has caught up, a stop or a post of its own may lie unread in the gap.
    shared.await_seats(|now| now.bot(&key.bot)?.seat.awaited_until()).await;
    let has_account = |now: &Generation| now.bot(&key.bot).is_some_and(|bot| bot.user().is_some());
    let has_account = shared.await_connections(Instant::now() + CONNECT_WITHIN, has_account).await;
    progress.timed(Stage::Queue, queued.elapsed());
    let turn = match shared.store.claim(shared.epoch(), key.clone(), now()).await? {
        Claim::Granted(turn) => *turn,
        Claim::Settled => return Ok(None),
        Claim::OverBudget(budget) => {
            indicator.assume_seen();
            shared.observe_budget(&budget, true);
            return Ok(Some(Outcome::Silent(Reason::OverBudget)));
        }
    };
    if turn.attempts > 1 {
        indicator.assume_seen();
    }
    let was_detained = || shared.features.read().all.iter().any(|feature| feature.has_detained(key));
    let outcome = if turn.attempts > MOST_ATTEMPTS || crashes >= MOST_CRASHES {
        Outcome::failed(Reason::Crashed, format!("its turn was cut short {} times", crashes.max(turn.attempts - 1)))
    } else if key.cause < shared.answerable_from() && !was_detained() {
        Outcome::Silent(Reason::Expired)
    } else if !has_account {
        Outcome::failed(Reason::SendFailed, "it has not connected to Discord")
    } else if turn.reworks_a_reply() && turn.trigger.row.id == key.cause {
        Outcome::Silent(Reason::NoLastReply)
    } else if let Some(brief) = brief(shared, turn) {
        progress.begin(&brief);
        match brief.turn.trigger.aloud {
            _ if brief.turn.trigger.is_private() => conclude(progress, Box::pin(compose(&brief, progress)).await?),
            // Boxed, so that its state is no part of every typed turn's.
            true => Box::pin(compose_and_speak(shared, &brief, progress)).await?,
            false => compose_and_send(shared, &brief, progress).await?,
        }
    } else {
        Outcome::Silent(Reason::AccessRevoked)
    };
    Ok(Some(outcome))
}

async fn compose_and_send(shared: &Shared, brief: &Brief, progress: &Progress) -> StoreResult<Outcome> {
    let mut sending = pin!(send(shared, &brief.turn, progress));
    let composing = async {
        match brief.turn.trigger.errand {
            Some(Errand::Undo) => Ok(Ok(TextReply::default())),
            Some(Errand::NewScene { greeting }) => Box::pin(greet(brief, greeting)).await,
            Some(Errand::Regenerate) | None => compose(brief, progress).await,
        }
    };
    let composed = tokio::select! {
        composed = composing => composed?,
        // While the draft still grows, sending ends only if it has been halted.
        halted = &mut sending => return halted.map(|halt| halt.err().unwrap_or(Outcome::Silent(Reason::Expired))),
    };
    // A reply that could not be written anew stays as it was.
    if let Err(outcome) = &composed
        && brief.turn.reworks_a_reply()
        && *progress.phase.borrow() != Phase::Showing
    {
        return Ok(outcome.clone());
    }
    let (composed_at, outcome) = (Instant::now(), conclude(progress, composed));
    let sent = timeout(SEND_WITHIN, sending).await.unwrap_or_else(|_| Ok(Err(too_slow())))?;
    progress.timed(Stage::Send, composed_at.elapsed());
    Ok(sent.err().filter(|_| outcome == Outcome::Answered).unwrap_or(outcome))
}

/// Has the outbox show the draft, until that is final. The inner error is how the turn ends if it was halted.
pub async fn send(shared: &Shared, turn: &Turn, progress: &Progress) -> StoreResult<Result<(), Outcome>> {
    let delivery = Arc::new(Delivery::new(turn.clone(), progress.draft.subscribe()));
    let sent = outbox::submit(shared, &turn.key.bot, |done| Order::Reply(delivery.clone(), done)).await;
    sent.unwrap_or_else(|outcome| Ok(Err(outcome)))
}

/// Makes the draft final.
pub fn conclude(progress: &Progress, composed: Result<TextReply, Outcome>) -> Outcome {
    let (draft, outcome) = match composed {
        Ok(text) => (Draft { text, state: DraftState::Complete }, Outcome::Answered),
        // Whatever shows is not part of any reply, such as reasoning that only a closing tag revealed.
        Err(outcome @ (Outcome::Silent(_) | Outcome::Failed { reason: Reason::EmptyReply, .. })) => {
            (Draft { text: TextReply::default(), state: DraftState::Complete }, outcome)
        }
        Err(outcome) => (Draft { state: DraftState::Abandoned, ..progress.draft.borrow().clone() }, outcome),
    };
    progress.phase.send_replace(Phase::Showing);
    progress.draft.send_replace(draft);
    outcome
}

pub fn too_slow() -> Outcome {
    Outcome::failed(Reason::SendFailed, "Discord took too long")
}
