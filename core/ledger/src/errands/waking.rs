//! Wakes a task's owner, and sees to it that a bot's turn leaves an outcome.

use std::time::Duration;

use futures::StreamExt;
use greenroom_domain::{BotKey, MessageId, Outcome, Reason, TurnKey};
use tokio::time::sleep;

use super::{Job, Step};
use crate::{
    desk::reply_key,
    reply::{Reply, ending},
    task::{Kind, State, Task},
    tools::keeps_the_ledger,
};

/// The word that a turn has ended is lost if its actor is killed just then. If its node is, its bot moves.
const LOOK_EVERY: Duration = Duration::from_secs(30);

impl Job<'_> {
    pub(super) async fn wake(&self) -> Step {
        let (fleet, owner) = (self.backstage.fleet(), self.task.owner.as_str());
        let Some(bot) = fleet.bot(&owner.into()) else { return self.wake_outsider().await };
        let has_tools = keeps_the_ledger(&fleet, bot);
        let text = if has_tools { pointer(self.task.id) } else { whole(&self.task) };
        let cause = match self.summon(&bot.key, text, false).await? {
            Ok(cause) => cause,
            Err(why) => return self.block(format!("{owner} was not woken: {why}.")).await,
        };
        let (outcome, key) = (self.outcome(&bot.key, cause).await?, reply_key(self.task.id));
        let reply = self.backstage.shelf().get::<Reply>(&key).await?;
        let reply = reply.filter(|reply| reply.cause == cause);
        self.finish(move |task, book, now| match book.awaits_parts(task.id) {
            true => task.renew(now),
            false => task.record(ending(task, &outcome, reply, has_tools, now)),
        })
        .await
    }

    pub(super) async fn outcome(&self, bot: &BotKey, cause: MessageId) -> Step<Outcome> {
        let (mut ended, mut moves) = (self.office.turn_ended.subscribe(), self.backstage.changes().fuse());
        loop {
            // A restore drops open turns, and leaves their records without an outcome.
            let is_open = self.is_open(bot, cause).await?;
            match self.account(bot, cause).await?.and_then(|account| account.outcome) {
                Some(outcome) => return Ok(outcome),
                None if !is_open => return Ok(Outcome::Silent(Reason::Expired)),
                None => {}
            }
            tokio::select! {
                _ = ended.changed() => {}
                Some(()) = moves.next() => {}
                () = sleep(LOOK_EVERY) => {}
            }
        }
    }

    async fn is_open(&self, bot: &BotKey, cause: MessageId) -> Step<bool> {
        let store = self.backstage.store();
        let Some(about) = store.report(cause).await?.and_then(|report| report.about) else { return Ok(false) };
        let turn = TurnKey { channel: about.place.channel, cause, bot: bot.clone() };
        Ok(store.cancellation(turn).await? != Some(Reason::Expired))
    }

    async fn wake_outsider(&self) -> Step {
        let owner = &self.task.owner;
        let trouble = match self.backstage.fleet().ledger.agents.contains_key(owner) {
            true => self.ring(owner).await?.err(),
            false => Some("it has left the file".into()),
        };
        self.finish(|task, _, now| match trouble {
            // One that has taken the task up needed no waking.
            Some(why) if task.state == State::Handed => {
                task.record(task.entry(Kind::Blocked, format!("{} was not woken: {why}.", task.owner), now));
            }
            _ => task.renew(now),
        })
        .await
    }
}

fn pointer(id: u64) -> String {
    format!(
        "Task {id} in the ledger is yours, and has news. Read it with the `tasks` tool, id {id}, and do what it asks. \
         Then record the outcome with `done`, `blocked`, `needs_approval` or `abandon`. Your reply is not posted."
    )
}

fn whole(task: &Task) -> String {
    let entries = task.entries.iter().filter(|entry| task.is_own(&entry.audience) && !entry.text.is_empty());
    let entries: String = entries.map(|it| format!("{} by {}: {}\n", it.kind.label(), it.by, it.text)).collect();
    let scope = task.claim.as_ref().map(|claim| format!("Scope: {}\n", claim.scope)).unwrap_or_default();
    format!(
        "You have been handed task {}: {}\n{scope}{entries}Do it now. Your reply is recorded as its result, so say \
         what you did, or what stopped you.",
        task.id, task.title
    )
}
