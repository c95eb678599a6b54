//! One node of a cluster keeps the log and the chats, and the others ask it. That is the holder of one bot, so that
//! pinning the bot puts the mirror where SillyTavern is.

use std::{convert::Infallible, time::Duration};

use greenroom_domain::{
    ChannelId, UserId,
    ports::{ApiError, StoreResult},
    spec::Fleet,
};
use greenroom_turn::{Feature, Peer, on_duty};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{Characters, PATIENCE};

/// Until its lease ends, a keeper that has died costs every turn this long.
const TURN_WAITS: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
enum Question {
    TakeChanges(ChannelId, UserId),
    Forget(UserId),
    /// For every node, since each may have been the keeper, with a folder of its own.
    Scrub(UserId),
}

/// The first bot that has a card, or else the first of all.
pub fn keeper(fleet: &Fleet) -> Peer {
    let bot = fleet.bots.iter().find(|bot| bot.character.is_some()).or(fleet.bots.first());
    bot.map_or(Peer::Lead, |bot| Peer::HolderOf(bot.key.clone()))
}

struct Tenure<'a>(&'a Characters);

impl Drop for Tenure<'_> {
    fn drop(&mut self) {
        self.0.is_keeping.send_replace(false);
    }
}

impl Characters {
    pub(crate) async fn keep_when_due(&self) -> StoreResult<Infallible> {
        on_duty(&*self.log.backstage, self.name(), || self.is_keeper(), || self.keep()).await?
    }

    async fn keep(&self) -> StoreResult<Infallible> {
        if !self.is_alone() {
            self.mirror.take_over().await?;
        }
        self.is_keeping.send_replace(true);
        let _tenure = Tenure(self);
        tokio::select! {
            ended = self.mirror.keep_mirroring() => ended,
            ended = self.mirror.keep_pruning() => ended,
        }
    }

    pub(crate) async fn have_changes_taken(&self, channel: ChannelId, person: UserId) {
        if self.is_alone() {
            return self.take_changes(channel, person).await;
        }
        let asked = timeout(TURN_WAITS, self.ask_keeper(Question::TakeChanges(channel, person))).await;
        if let Err(cause) = asked.unwrap_or_else(|_| Err("it did not answer in time".into())) {
            tracing::warn!(%channel, cause, "went on without the changes to a chat, which another node keeps");
        }
    }

    pub(crate) async fn forget_everywhere(&self, person: UserId) -> Result<u64, ApiError> {
        if self.is_alone() {
            return self.mirror.forget(person).await;
        }
        self.log.refresh().await?;
        if self.mirror.is_unused() {
            return Ok(0);
        }
        let mut removed = count("the node that mirrors the chats", self.ask_keeper(Question::Forget(person)).await)?;
        removed += self.mirror.scrub(person).await?;
        for (node, answer) in self.log.backstage.ask_others(self.name(), json!(Question::Scrub(person))).await {
            removed += count(&format!("the node {node}"), answer)?;
        }
        Ok(removed)
    }

    pub(crate) async fn answer_peer(&self, question: Value) -> Result<Value, String> {
        Ok(match serde_json::from_value(question).map_err(|error| error.to_string())? {
            Question::TakeChanges(channel, person) => json!(self.as_keeper(self.take_changes(channel, person)).await?),
            Question::Forget(person) => json!(self.as_keeper(self.mirror.forget(person)).await?),
            Question::Scrub(person) => json!(self.mirror.scrub(person).await),
        })
    }

    async fn ask_keeper(&self, question: Question) -> Result<Value, String> {
        let backstage = &self.log.backstage;
        backstage.ask(keeper(&backstage.fleet()), self.name(), json!(question)).await
    }

    /// `work` is dropped if the duty passes to another node.
    async fn as_keeper<T>(&self, work: impl Future<Output = T>) -> Result<T, String> {
        let mut duty = self.is_keeping.subscribe();
        let has_begun = timeout(PATIENCE, async { duty.wait_for(|is_keeping| *is_keeping).await.is_ok() }).await;
        if has_begun == Ok(true) {
            tokio::select! {
                done = work => return Ok(done),
                _ = duty.changed() => {}
            }
        }
        Err("the mirror is moving between nodes".into())
    }

    fn is_keeper(&self) -> bool {
        self.log.backstage.is(&keeper(&self.log.backstage.fleet()))
    }

    fn is_alone(&self) -> bool {
        self.log.backstage.node().is_none()
    }
}

/// Of the rows that a node removed.
fn count(node: &str, answer: Result<Value, String>) -> Result<u64, ApiError> {
    let answer = answer.and_then(|answer| serde_json::from_value(answer).map_err(|error| error.to_string()));
    answer.unwrap_or_else(|cause| {
        Err(ApiError::Conflict(format!("{node} cannot be asked: {cause}; forget them again once it is back")))
    })
}
