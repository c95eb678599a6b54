//! Spares the store the copies that other gateways have delivered already. It is only a cache: the store dedupes too.

use std::collections::VecDeque;

use greenroom_conversation::Originals;
use greenroom_domain::{AccountKind, BotKey, ChannelId, Message, MessageId, UnixMs};
use tokio::sync::{Mutex, MutexGuard, Semaphore};

const SHARDS: usize = 64;
const REMEMBERED_PER_SHARD: usize = 32;
const LIVE_COMMANDS: usize = 256;
const FRESH_FOR_MS: i64 = 60_000;
/// PluralKit takes ten requests a second.
const LOOKUPS_AT_ONCE: usize = 2;

pub struct Arrivals {
    shards: [Mutex<Recent>; SHARDS],
    /// Empty unless `reposts` is on.
    pub originals: parking_lot::Mutex<Originals>,
    pub lookups: Semaphore,
    /// The latest commands that a gateway delivered as they were typed.
    live: parking_lot::Mutex<VecDeque<MessageId>>,
}

#[derive(Default)]
pub struct Recent(VecDeque<(Version, Vec<BotKey>)>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version(MessageId, Option<UnixMs>, u64);

impl Default for Arrivals {
    fn default() -> Self {
        let shards = std::array::from_fn(|_| Mutex::default());
        Self {
            shards,
            originals: Default::default(),
            lookups: Semaphore::new(LOOKUPS_AT_ONCE),
            live: Default::default(),
        }
    }
}

impl Arrivals {
    pub fn note_live(&self, message: MessageId) {
        let mut live = self.live.lock();
        if !live.contains(&message) {
            live.push_front(message);
            live.truncate(LIVE_COMMANDS);
        }
    }

    pub fn is_live(&self, message: MessageId) -> bool {
        self.live.lock().contains(&message)
    }

    /// As [`greenroom_turn::Heard::is_fresh`].
    pub fn is_fresh(&self, message: &Message, now: UnixMs) -> bool {
        let is_own = message.author.person.kind == AccountKind::Human && message.medium.is_typed() && !message.system;
        let is_new = message.edited_at.is_none() && now - message.id.created_at() < FRESH_FOR_MS;
        is_own && is_new && self.is_live(message.id)
    }

    /// Held until a message is in its channel's mailbox, so that a gateway which skips it cannot overtake it with
    /// the next one.
    pub async fn lock(&self, channel: ChannelId) -> MutexGuard<'_, Recent> {
        // The low bits of an id are a counter that is mostly zero.
        self.shards[((channel.0 >> 22) ^ channel.0) as usize % SHARDS].lock().await
    }
}

impl Version {
    pub fn of(message: &Message) -> Self {
        Self(message.id, message.edited_at, message.fingerprint())
    }
}

impl Recent {
    pub fn covers(&self, version: Version, bot: &BotKey) -> bool {
        self.0.iter().any(|(known, bots)| *known == version && bots.binary_search(bot).is_ok())
    }

    pub fn remember(&mut self, version: Version, mut bots: Vec<BotKey>) {
        bots.sort_unstable();
        self.0.push_front((version, bots));
        self.0.truncate(REMEMBERED_PER_SHARD);
    }
}
