//! Lessons that are still to be learned. Each is stored in the step that settles its turn, so a crash loses none.

use std::sync::Arc;

use greenroom_domain::{
    BotKey, HistoryText, Scopes, Turn, UnixMs, UserId,
    ports::{Record, StoreResult},
};
use greenroom_output::Aside;
use greenroom_turn::Aftermath;
use serde::{Deserialize, Serialize};

use crate::{Learning, queue::Task};

const PREFIX: &str = "learning/lesson/";
/// In a cluster, a bot that this node's file lacks may be in another's. A lesson that waits this long has no taker.
const ABANDONED_AFTER_MS: UnixMs = 24 * 60 * 60 * 1000;

#[derive(Serialize, Deserialize)]
struct Pending {
    turn: Turn,
    scopes: Scopes,
    reply: HistoryText,
    /// Each with whether it is for the profile.
    asides: Vec<(HistoryText, bool)>,
}

/// Oldest first.
pub fn key(turn: &Turn) -> String {
    format!("{PREFIX}{:020}/{}", turn.key.cause.0, turn.key.bot)
}

pub fn record(Aftermath { turn, scopes, reply, asides, .. }: &Aftermath) -> StoreResult<Record> {
    let mut turn = Turn { sent: Vec::new(), held: Vec::new(), posting: None, ..turn.clone() };
    // These may be another person's, and teach nothing.
    (turn.trigger.quoted, turn.trigger.attachments) = (None, Vec::new());
    let asides = asides.iter().map(|aside| (aside.text.clone(), aside.is_profile)).collect();
    Record::of(&Pending { turn, scopes: scopes.clone(), reply: reply.clone(), asides })
}

pub fn concerns(turn: &Turn, person: UserId) -> bool {
    turn.lane_owner() == person || turn.trigger.row.mentions.iter().any(|mentioned| mentioned.id == person)
}

impl Learning {
    /// Queues the stored lessons of the bots that are `wanted`, and drops those of bots that have left the file.
    pub(crate) async fn resume_lessons(&self, wanted: impl Fn(&BotKey) -> bool) -> StoreResult<()> {
        let fleet = self.backstage.fleet();
        let may_be_anothers = |turn: &Turn| {
            self.backstage.node().is_some() && self.backstage.now() - turn.key.cause.created_at() < ABANDONED_AFTER_MS
        };
        self.sift_lessons(|Pending { turn, scopes, reply, asides }| {
            let Some(bot) = fleet.bot(&turn.key.bot).cloned() else { return may_be_anothers(&turn) };
            if !wanted(&bot.key) {
                return true;
            }
            let asides = asides.into_iter().map(|(text, is_profile)| Aside { text, is_profile }).collect();
            self.enqueue(Task::Learn, &Arc::new(Aftermath { turn, bot, scopes, reply, asides, deeds: Vec::new() }));
            true
        })
        .await
        .map(drop)
    }

    pub(crate) async fn forget_lessons(&self, person: UserId) -> StoreResult<u64> {
        self.sift_lessons(|pending| !concerns(&pending.turn, person)).await
    }

    pub(crate) async fn strike_lessons(&self, keys: Vec<String>) -> StoreResult<()> {
        self.backstage.shelf().remove(&keys).await
    }

    /// Returns how many it removed. A damaged one goes too, since nobody can tell who is in it.
    async fn sift_lessons(&self, keeps: impl Fn(Pending) -> bool) -> StoreResult<u64> {
        let (mut pages, mut removed) = (self.backstage.shelf().pages(PREFIX), 0);
        while let Some(page) = pages.next().await? {
            let unwanted = page.into_iter().filter(|(key, record)| !record.read(key).is_ok_and(&keeps));
            let keys: Vec<_> = unwanted.map(|(key, _)| key).collect();
            removed += keys.len() as u64;
            self.strike_lessons(keys).await?;
        }
        Ok(removed)
    }
}
