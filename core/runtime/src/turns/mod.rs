//! The `turn` actor: it waits for its place, claims its row, has the reply composed and sent, and settles.

mod answer;
mod line;
mod objection;
mod progress;

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use greenroom_domain::{ports::*, *};
use greenroom_output::asks_question;
use greenroom_supervise::{ChildSpec, Restart};
pub use line::Line;
pub use objection::revoked;
use tokio::sync::watch;

use self::progress::Progress;
use crate::{
    channels,
    outbox::{self, Indicator, Order, Phase},
    shared::{Shared, now},
    watchdogs::Concern,
};

/// A turn that has crashed this often is set aside.
pub const MOST_ATTEMPTS: u32 = 3;
const LAST_REACTION_WITHIN: Duration = Duration::from_secs(30);

pub fn spec(shared: &Arc<Shared>, turn: Turn, line: &Line) -> ChildSpec {
    let (shared, line) = (shared.clone(), line.clone());
    let spec = ChildSpec::task("turn", turn.key.bot.to_string(), move || {
        let (shared, turn, live) = (shared.clone(), turn.clone(), shared.live_turns.token());
        // The place is taken here and not in the task, since tasks start in no particular order.
        let (bot, ticket) = (turn.key.bot.clone(), line.join());
        let (draft, phase) = (watch::Sender::default(), watch::Sender::new(Phase::Queued));
        let progress = Progress { bot, ticket, draft, phase, tokens: 0.into() };
        async move {
            let _live = live;
            let result = run(&shared, &turn, &progress).await;
            shared.watchdogs.observe_store(&result);
            Ok(result?)
        }
    });
    spec.restart(Restart::Temporary)
}

async fn run(shared: &Shared, turn: &Turn, progress: &Progress) -> StoreResult<()> {
    let indicator = Arc::new(Indicator::new(turn, progress.phase.subscribe()));
    let mut indicating =
        std::pin::pin!(outbox::submit(shared, &turn.key.bot, |done| Order::Indicate(indicator.clone(), done)));
    let mut working = std::pin::pin!(work(shared, turn, &indicator, progress));
    tokio::select! {
        worked = &mut working => worked?,
        _ = &mut indicating => return working.await,
    }
    let _ = tokio::time::timeout(LAST_REACTION_WITHIN, indicating).await;
    Ok(())
}

async fn work(shared: &Shared, turn: &Turn, indicator: &Indicator, progress: &Progress) -> StoreResult<()> {
    let outcome = tokio::select! {
        biased;
        objection = objection::arises(shared, turn) => Some(objection?),
        outcome = answer::answer(shared, &turn.key, indicator, progress) => outcome?,
    };
    // Absent if an earlier attempt had settled it.
    let outcome = match outcome {
        Some(outcome) => settle(shared, turn, outcome, progress).await?,
        None => Outcome::Silent(Reason::Expired),
    };
    // Only now, so that the next turn finds this answer in the history.
    progress.ticket.give_way();
    progress.phase.send_replace(Phase::Ended(outcome));
    Ok(())
}

async fn settle(shared: &Shared, turn: &Turn, mut outcome: Outcome, progress: &Progress) -> StoreResult<Outcome> {
    let generation = shared.generation();
    if let Outcome::Failed { detail, .. } = &mut outcome {
        *detail = generation.redactor.mask(detail);
    }
    let account = generation.bot(&turn.key.bot).and_then(|bot| bot.seat.link.account());
    let whole = progress.draft.borrow().text.clone();
    let settlement = Settlement {
        turn: turn.key.clone(),
        outcome: outcome.clone(),
        author: account.map(|person| Author { person, roles: Vec::new() }),
        asks_question: asks_question(whole.as_str()),
        whole,
        tokens_used: progress.tokens.load(Ordering::Relaxed),
        now: now(),
    };
    let completion = shared.store.settle(shared.epoch, settlement).await?;
    report(shared, &turn.key, &outcome);
    if let Some(completion) = completion {
        channels::forward(shared, Box::new(completion)).await?;
    }
    Ok(outcome)
}

fn report(shared: &Shared, turn: &TurnKey, outcome: &Outcome) {
    let TurnKey { bot, channel, cause } = turn;
    let reason = outcome.reason().map_or("none", Reason::label);
    metrics::counter!("greenroom_turns_total", "bot" => bot.to_string(), "outcome" => outcome.label(), "reason" => reason)
        .increment(1);
    match outcome {
        Outcome::Answered => {
            tracing::info!(%bot, %channel, %cause, "answered");
            shared.watchdogs.observe(Concern::Turns, bot.as_str(), None);
        }
        Outcome::Silent(_) => tracing::info!(%bot, %channel, %cause, reason, "stayed silent"),
        Outcome::Failed { detail, .. } => {
            tracing::warn!(%bot, %channel, %cause, reason, detail, "failed to answer");
            let trouble = format!("{bot} failed to answer message {cause} in <#{channel}>: {detail}");
            shared.watchdogs.observe(Concern::Turns, bot.as_str(), Some(trouble));
        }
    }
    shared.publish(|| Activity::TurnEnded { turn: turn.clone(), outcome: outcome.clone() });
}
