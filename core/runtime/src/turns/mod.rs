//! The `turn` actor: it waits for its place, claims its row, has the reply composed and sent, and settles.

mod aloud;
mod answer;
mod briefing;
mod line;
mod objection;
mod progress;
mod settle;
mod tab;

use std::{sync::Arc, time::Duration};

pub use briefing::understudy;
use greenroom_domain::{ports::*, *};
use greenroom_supervise::{ChildSpec, Restart};

pub use line::{Line, Position, position};
pub use objection::revoked;
pub use progress::Working;

use self::{progress::Progress, settle::settle};
use crate::{
    outbox::{self, Indicator, Order, Phase},
    shared::Shared,
};

/// A turn is set aside when its actor has crashed this often.
pub const MOST_CRASHES: u32 = 5;
/// Or when it has been begun this often, which also counts the deaths of its channel and of the process.
pub const MOST_ATTEMPTS: u32 = 12;
const LAST_REACTION_WITHIN: Duration = Duration::from_secs(30);

pub fn spec(shared: &Arc<Shared>, turn: Turn, crashes: u32, line: &Line) -> ChildSpec {
    let (shared, line) = (shared.clone(), line.clone());
    let spec = ChildSpec::task("turn", turn.key.bot.to_string(), move || {
        // The place in line is taken here and not in the task, since tasks start in no particular order.
        let (turn, progress) = (turn.clone(), Progress::new(&shared, &turn, &line));
        async move {
            let running = || run(&progress.shared, &turn, crashes, &progress);
            let result = match progress.shared.cluster() {
                Some(cluster) => Box::pin(cluster.while_held(&progress.shared, &turn, running())).await,
                None => running().await,
            };
            progress.shared.watchdogs.observe_store(&result);
            Ok(result?)
        }
    });
    spec.restart(Restart::Temporary)
}

async fn run(shared: &Shared, turn: &Turn, crashes: u32, progress: &Progress) -> StoreResult<()> {
    let indicator = Arc::new(Indicator::new(turn, progress.phase.subscribe()));
    if !turn.trigger.is_a_message() {
        return Box::pin(work(shared, turn, crashes, &indicator, progress)).await;
    }
    let mut indicating =
        std::pin::pin!(outbox::submit(shared, &turn.key.bot, |done| Order::Indicate(indicator.clone(), done)));
    let mut working = std::pin::pin!(work(shared, turn, crashes, &indicator, progress));
    tokio::select! {
        worked = &mut working => worked?,
        _ = &mut indicating => return working.await,
    }
    let _ = tokio::time::timeout(LAST_REACTION_WITHIN, indicating).await;
    Ok(())
}

async fn work(
    shared: &Shared,
    turn: &Turn,
    crashes: u32,
    indicator: &Indicator,
    progress: &Progress,
) -> StoreResult<()> {
    let outcome = tokio::select! {
        biased;
        // The store says `Expired` of a turn that it no longer has.
        objection = objection::arises(shared, turn) => Some(objection?).filter(|why| *why != Outcome::Silent(Reason::Expired)),
        outcome = answer::answer(shared, turn, crashes, indicator, progress) => outcome?,
    };
    // Absent if an earlier attempt had settled it, and was killed before it could show how.
    let outcome = match outcome {
        Some(outcome) => settle(shared, turn, outcome, progress).await?,
        None => {
            indicator.assume_seen();
            let mut reports = shared.store.report(turn.key.cause).await?.into_iter().flat_map(|report| report.bots);
            let ending = reports.find(|report| report.bot == turn.key.bot).and_then(|report| report.outcome);
            ending.unwrap_or(Outcome::Silent(Reason::Expired))
        }
    };
    // Only now, so that the next turn finds this answer in the history.
    progress.ticket.give_way();
    progress.rest();
    progress.watchers.lock().iter().for_each(|watcher| watcher.ended(&outcome));
    shared.features.read().all.iter().for_each(|feature| feature.ended(turn, &outcome));
    progress.phase.send_replace(Phase::Ended(outcome));
    Ok(())
}
