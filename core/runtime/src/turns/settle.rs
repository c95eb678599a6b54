//! The end of a turn: one step in the store, and then word of it to the features, the operators and the other bots.

use std::sync::Arc;

use greenroom_domain::{ports::*, *};
use greenroom_output::asks_question;
use greenroom_turn::{Aftermath, TurnObserver};

use super::{aloud, progress::Progress};
use crate::{
    channels,
    shared::{Shared, now},
    watchdogs::Concern,
};

pub async fn settle(shared: &Shared, turn: &Turn, mut outcome: Outcome, progress: &Progress) -> StoreResult<Outcome> {
    let generation = shared.generation();
    if let Outcome::Failed { detail, .. } = &mut outcome {
        *detail = generation.redactor.mask(detail);
    }
    let account = generation.bot(&turn.key.bot).and_then(|bot| bot.seat.link.account());
    let (whole, stats) = (progress.draft.borrow().text.clone(), progress.stats());
    let said = turn.trigger.aloud.then(|| aloud::review(shared, progress, &mut outcome)).flatten();
    let reply = said.as_ref().map_or_else(|| whole.clone().into(), |said| said.text.clone());
    // What a command did is no new thing that was said.
    let setting = progress.setting.lock().take().filter(|_| outcome == Outcome::Answered && !turn.reworks_a_reply());
    let aftermath = setting.map(|(bot, scopes)| {
        let asides = std::mem::take(&mut *progress.asides.lock());
        Arc::new(Aftermath { turn: turn.clone(), bot, scopes, reply, asides, deeds: progress.deeds() })
    });
    let settlement = Settlement {
        turn: turn.key.clone(),
        outcome: outcome.clone(),
        author: account.map(|person| Author { person, roles: Vec::new() }),
        asks_question: asks_question(whole.as_str()),
        whole,
        said,
        shelved: aftermath.as_ref().map(|aftermath| shared.features.read().settling(aftermath)).unwrap_or_default(),
        trail: progress.trail.lock().clone(),
        usage: progress.tab.lock().take_due(),
        now: now(),
    };
    let completion = shared.store.settle(shared.epoch(), settlement).await?;
    if let Some(aftermath) = aftermath {
        shared.features.read().all.iter().for_each(|feature| feature.settled(&aftermath));
    }
    report(shared, &turn.key, &outcome, stats);
    if let Some(completion) = completion {
        channels::forward(shared, Box::new(completion)).await?;
    }
    Ok(outcome)
}

fn report(shared: &Shared, turn: &TurnKey, outcome: &Outcome, stats: TurnStats) {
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
            if !shared.tells_of_quarantine(detail) {
                shared.watchdogs.observe(Concern::Turns, bot.as_str(), Some(trouble));
            }
        }
    }
    shared.publish(|| Activity::TurnEnded { turn: turn.clone(), outcome: outcome.clone(), stats });
}
