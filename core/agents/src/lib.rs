//! Coding agents, over version 1 of the Agent Client Protocol.
//!
//! ```text
//! turn (its place in line) → job (session, prompt) → agent actor → wire → child
//!                          ← follow (transcript, permissions) ←
//! ```

mod agent;
mod call;
mod command;
mod compose;
mod files;
mod follow;
mod job;
mod line;
mod permission;
mod pool;
mod prompt;
mod records;
mod session;
mod setup;
mod supervisor;
mod transcript;
mod turn;
mod wire;
mod workspace;

use std::{collections::HashSet, sync::Arc, time::Duration};

use async_trait::async_trait;
use greenroom_domain::{
    BotKey, Errand, Outcome, Reason, TextReply, Turn, TurnKey, UserId,
    ports::{ApiError, Record, StoreError, StoreResult},
};
use greenroom_output::Redactor;
use greenroom_supervise::{Address, ChildSpec};
use greenroom_turn::{Aftermath, Approvals, Audit, Backstage, Brief, Claim, Feature, Heard, Work};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::{sync::Notify, time::Instant};

use crate::{
    line::Lines,
    pool::Pool,
    records::{Reset, Seat, Shelf},
    supervisor::{Hire, Supervisor},
    workspace::Workspaces,
};

const PRUNE_EVERY: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Agents {
    backstage: Arc<dyn Backstage>,
    approvals: Arc<dyn Approvals>,
    audit: Arc<dyn Audit>,
    shelf: Shelf,
    lines: Lines,
    pool: Pool,
    workspaces: Workspaces,
    hires: Address<Hire>,
    /// The turns that have shelved a record of their prompt.
    unsettled: Mutex<HashSet<TurnKey>>,
    settled: Notify,
}

impl Agents {
    pub fn new(backstage: Arc<dyn Backstage>, approvals: Arc<dyn Approvals>, audit: Arc<dyn Audit>) -> Self {
        let (shelf, hires) = (Shelf(backstage.clone()), Address::new(16));
        let (lines, pool, workspaces, unsettled, settled) = Default::default();
        Self { backstage, approvals, audit, shelf, lines, pool, workspaces, hires, unsettled, settled }
    }

    /// The supervisor of one `agent` for each child.
    pub fn actor(self: Arc<Self>) -> ChildSpec {
        ChildSpec::new("agent_pool", "agent_pool", self.hires.clone(), move || Supervisor(self.clone()))
    }

    /// Woken by turns and by no timer, since nothing is shelved without a turn.
    async fn tidy(&self) -> StoreResult<()> {
        let mut pruned: Option<Instant> = None;
        loop {
            self.shelf.drop_settled().await?;
            if pruned.is_none_or(|at| at.elapsed() >= PRUNE_EVERY) {
                self.shelf.drop_old().await?;
                pruned = Some(Instant::now());
            }
            self.settled.notified().await;
        }
    }
}

#[async_trait]
impl Feature for Agents {
    fn name(&self) -> &'static str {
        "agents"
    }

    /// Their last node may have died between a turn's end and the tidying.
    async fn took_over(&self, _: &[BotKey]) -> StoreResult<()> {
        self.settled.notify_one();
        Ok(())
    }

    async fn run(self: Arc<Self>) -> String {
        self.tidy().await.err().map(|error| error.to_string()).unwrap_or_default()
    }

    async fn command(&self, heard: &Heard<'_>) -> Option<Claim> {
        let fleet = self.backstage.fleet();
        let is_agent = |key: &&BotKey| fleet.bot(key).is_some_and(|bot| fleet.agent_of(bot).is_some());
        let agents: Vec<_> = heard.admitting.iter().filter(is_agent).collect();
        if agents.is_empty() || !heard.message.medium.is_typed() {
            return None;
        }
        let command = command::read(&heard.message.text, &fleet.bots)?;
        let account = |bot| Some(self.backstage.link(bot)?.account()?.id);
        let is_meant = |bot| match (&command.named[..], &command.mentioned[..], heard.addressed) {
            ([], [], []) => true,
            ([], [], addressed) => addressed.contains(bot),
            (named, mentioned, _) => named.contains(bot) || account(bot).is_some_and(|id| mentioned.contains(&id)),
        };
        let meant: Vec<_> = agents.into_iter().filter(|bot| is_meant(*bot)).cloned().collect();
        (!meant.is_empty()).then_some(Claim::AnsweredBy(meant))
    }

    fn stands_in(&self, brief: &Brief) -> bool {
        brief.fleet.agent_of(&brief.bot.spec).is_some()
    }

    async fn answer(&self, work: Work<'_>) -> StoreResult<Result<TextReply, Outcome>> {
        match self.take_turn(work).await {
            Ok(reply) => Ok(Ok(reply)),
            Err(Halt::Ended(outcome)) => Ok(Err(outcome)),
            Err(Halt::Store(error)) => Err(error),
        }
    }

    fn settling(&self, Aftermath { turn, bot, .. }: &Aftermath) -> Option<(String, Record)> {
        let Some(Errand::NewScene { .. }) = turn.trigger.errand else { return None };
        let fleet = self.backstage.fleet();
        fleet.agent_of(bot)?;
        Some((Seat::of(&fleet, bot, turn).reset_key(), Record::of(&Reset { at: turn.key.cause }).ok()?))
    }

    fn ended(&self, turn: &Turn, _: &Outcome) {
        if self.unsettled.lock().remove(&turn.key) {
            self.settled.notify_one();
        }
    }

    async fn forget(&self, person: UserId) -> Result<u64, ApiError> {
        Ok(self.shelf.forget(person).await?)
    }
}

/// Why a turn has no reply.
enum Halt {
    Ended(Outcome),
    Store(StoreError),
}

impl From<Outcome> for Halt {
    fn from(outcome: Outcome) -> Self {
        Self::Ended(outcome)
    }
}

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

fn failure(detail: impl ToString) -> Outcome {
    Outcome::failed(Reason::AgentFailed, detail)
}

/// Masked before it is cut, since half a secret could not be found.
fn excerpt(redactor: &Redactor, text: &str, most_chars: usize) -> String {
    // No secret is as long as this margin, and a tool's output may be megabytes.
    let reach = text.floor_char_boundary(4 * most_chars + (16 << 10));
    redactor.mask(&text[..reach]).chars().take(most_chars).collect()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
