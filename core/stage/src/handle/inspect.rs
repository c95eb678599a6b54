//! Looking at the stage, and waiting for it to change. An unknown id reads as empty.

use std::time::Duration;

use tokio::sync::broadcast;

use super::Stage;
use crate::error::Result;
use crate::{Activity, BotStats, Message, Presence, Route, StageError};

/// How much of the log a timeout quotes.
const QUOTED_ENTRIES: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Thread {
    pub id: u64,
    pub name: String,
    pub owner: u64,
    pub archived: bool,
}

impl Stage {
    /// What accounts have written in a channel and not deleted, oldest first.
    pub fn messages(&self, channel: u64) -> Vec<Message> {
        let state = self.shared.state.lock();
        state.world.messages_in(channel).filter(|message| !message.deleted && !message.is_system()).cloned().collect()
    }

    /// With deleted and system messages too.
    pub fn all_messages(&self, channel: u64) -> Vec<Message> {
        self.shared.state.lock().world.messages_in(channel).cloned().collect()
    }

    /// Also finds a deleted one.
    pub fn message(&self, id: u64) -> Option<Message> {
        self.shared.state.lock().world.messages.get(&id).cloned()
    }

    /// The threads or forum posts of a channel, by id.
    pub fn threads(&self, parent: u64) -> Vec<Thread> {
        let state = self.shared.state.lock();
        let threads = state.world.threads_of(parent);
        threads
            .map(|(it, thread)| Thread {
                id: it.id,
                name: it.name.clone(),
                owner: thread.owner,
                archived: thread.archived,
            })
            .collect()
    }

    pub fn dm(&self, bot: u64, human: u64) -> Option<u64> {
        self.shared.state.lock().world.dm_between(bot, human)
    }

    /// What a bot's latest session has last set.
    pub fn presence(&self, bot: u64) -> Presence {
        self.shared.state.lock().bots.get(&bot).map(|bot| bot.presence.clone()).unwrap_or_default()
    }

    pub fn managed_role(&self, server: u64, bot: u64) -> Option<u64> {
        self.shared.state.lock().world.servers.get(&server)?.managed_role(bot)
    }

    /// The picture that the bot last gave itself.
    pub fn avatar(&self, bot: u64) -> Option<Vec<u8>> {
        self.shared.state.lock().bots.get(&bot)?.avatar.clone()
    }

    /// How often it has set or removed its picture, even to the same one.
    pub fn avatar_changes(&self, bot: u64) -> u32 {
        self.shared.state.lock().bots.get(&bot).map_or(0, |bot| bot.avatar_changes)
    }

    pub fn stats(&self, bot: u64) -> BotStats {
        let state = self.shared.state.lock();
        let counts = state.bots.get(&bot).map(|bot| bot.stats).unwrap_or_default();
        BotStats { connected: !state.gateway.sockets_of(bot).is_empty(), ..counts }
    }

    /// Whether it has a session on an open socket, so that whatever is said next will be sent to it.
    pub fn is_connected(&self, bot: u64) -> bool {
        self.stats(bot).connected
    }

    /// How often the bot has called a route, whatever the answer.
    pub fn requests(&self, bot: u64, route: Route) -> usize {
        self.shared.state.lock().bots.get(&bot).and_then(|bot| bot.requests.get(&route).copied()).unwrap_or(0)
    }

    /// The latest 100,000 entries, oldest first.
    pub fn activity(&self) -> Vec<Activity> {
        self.shared.state.lock().log.entries.iter().cloned().collect()
    }

    /// Each entry from now on. A receiver more than 4,096 behind is told that it lagged.
    pub fn subscribe(&self) -> broadcast::Receiver<Activity> {
        self.shared.state.lock().log.subscribers.subscribe()
    }

    /// Asks `holds` now and after each change of the stage. A timeout's error quotes the latest activity.
    pub async fn wait_until(&self, deadline: Duration, mut holds: impl FnMut(&Self) -> bool) -> Result {
        self.wait_for(deadline, |stage| holds(stage).then_some(())).await
    }

    /// Like [`Stage::wait_until`], and returns what `find` found.
    pub async fn wait_for<T>(&self, deadline: Duration, mut find: impl FnMut(&Self) -> Option<T>) -> Result<T> {
        let mut changes = self.shared.changed.subscribe();
        let search = async {
            loop {
                if let Some(found) = find(self) {
                    return Some(found);
                }
                changes.changed().await.ok()?;
            }
        };
        let found = tokio::time::timeout(deadline, search).await.ok().flatten();
        found.ok_or_else(|| StageError::TimedOut { deadline, recent: self.recent_activity() })
    }

    fn recent_activity(&self) -> String {
        let state = self.shared.state.lock();
        let recent = state.log.entries.iter().rev().take(QUOTED_ENTRIES).rev();
        recent.map(|entry| format!("  {entry:?}")).collect::<Vec<_>>().join("\n")
    }
}
