//! Where each record lives. A key is one letter, then big-endian ids, so that keys sort as ids do.

use std::{marker::PhantomData, ops::Bound};

use greenroom_conversation::{Exchange, StopMarks};
use greenroom_domain::{ports::*, *};
use serde_json::value::RawValue;

use crate::{
    archive::Sweep,
    records::{Intent, MessageRecord},
};

/// The key, or a prefix of the keys, of records of type `T`.
pub struct Key<T>(Vec<u8>, PhantomData<fn() -> T>);

pub fn format() -> Key<u32> {
    Key::of(b'!').text("format")
}

pub fn epoch() -> Key<Epoch> {
    Key::of(b'!').text("epoch")
}

/// How far pruning has got.
pub fn sweep() -> Key<Sweep> {
    Key::of(b'!').text("prune")
}

pub fn holds() -> Key<Holds> {
    Key::of(b'!').text("holds")
}

/// Older messages may have lost their records, so none of them is answered.
pub fn horizon() -> Key<MessageId> {
    Key::of(b'!').text("horizon")
}

/// What is used or held.
pub fn spend(allowance: &Allowance) -> Key<u64> {
    Key::of(b'b').text(&allowance.account).text(" ").text(&allowance.key)
}

/// Followed by a message id, and the number of the pass over it.
pub fn traffic() -> Key<Traffic> {
    Key::of(b'c')
}

pub fn exchange(id: MessageId) -> Key<Exchange> {
    Key::of(b'e').id(id.0)
}

/// Present while changes to the history leave news.
pub fn follows_history() -> Key<bool> {
    Key::of(b'!').text("news")
}

/// Followed by a channel id and a message id.
pub fn history_news() -> Key<HistoryNews> {
    Key::of(b'f')
}

/// Followed by a lane and a message id.
pub fn channel_history(channel: ChannelId) -> Key<HistoryRow> {
    Key::of(b'h').id(channel.0)
}

/// Followed by a message id.
pub fn lane(channel: ChannelId, lane: Lane) -> Key<HistoryRow> {
    channel_history(channel).id(if let Lane::User(user) = lane { user.0 } else { 0 })
}

/// Followed by a channel id and a message id.
pub fn inboxes() -> Key<Inbound> {
    Key::of(b'i')
}

pub fn inbound(channel: ChannelId, message: MessageId) -> Key<Inbound> {
    inboxes().id(channel.0).id(message.0)
}

pub fn shelf(key: &str) -> Key<Box<RawValue>> {
    Key::of(b'k').text(key)
}

pub fn last_answer(channel: ChannelId, user: UserId) -> Key<LastAnswer> {
    Key::of(b'l').id(channel.0).id(user.0)
}

pub fn message(id: MessageId) -> Key<MessageRecord> {
    Key::of(b'm').id(id.0)
}

pub fn send_intent(nonce: &str) -> Key<Intent> {
    Key::of(b'n').text(nonce)
}

/// Followed by a server id, or 0.
pub fn rosters() -> Key<Roster> {
    Key::of(b'o')
}

pub fn spaces() -> Key<(SpaceKey, Space)> {
    Key::of(b'p')
}

pub fn space(key: &SpaceKey) -> Key<(SpaceKey, Space)> {
    spaces().text(&key.plugin).text("/").text(key.bot.as_str())
}

/// When an author's latest turns with a bot were asked for. Its time is when it stops mattering.
pub fn recent_turns(bot: &BotKey, author: UserId) -> Key<Vec<UnixMs>> {
    Key::of(b'r').id(author.0).text(bot.as_str())
}

/// With no `opened_by`, the operators' stops.
pub fn stops(channel: ChannelId, opened_by: Option<UserId>) -> Key<StopMarks> {
    Key::of(b's').id(channel.0).id(opened_by.map_or(0, |user| user.0))
}

/// Followed by a channel id, a message id and a bot.
pub fn turns() -> Key<Turn> {
    Key::of(b't')
}

pub fn turn(key: &TurnKey) -> Key<Turn> {
    turns().id(key.channel.0).id(key.cause.0).text(key.bot.as_str())
}

/// The exchanges that have reached a channel. Followed by an exchange's id.
pub fn exchanges_in(channel: ChannelId) -> Key<MessageId> {
    Key::of(b'x').id(channel.0)
}

pub fn memo(name: &str) -> Key<String> {
    Key::of(b'z').text(name)
}

impl<T> Key<T> {
    fn of(letter: u8) -> Self {
        Self::raw(vec![letter])
    }

    pub fn raw(bytes: Vec<u8>) -> Self {
        Self(bytes, PhantomData)
    }

    pub fn id(mut self, id: u64) -> Self {
        self.0.extend(id.to_be_bytes());
        self
    }

    fn text(mut self, text: &str) -> Self {
        self.0.extend(text.as_bytes());
        self
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    /// The id with which the key ends.
    pub fn last_id(&self) -> u64 {
        self.0.last_chunk().map_or(0, |id| u64::from_be_bytes(*id))
    }

    /// The bound just past every key with this prefix.
    pub fn end(&self) -> Bound<Vec<u8>> {
        let Some(last) = self.0.iter().rposition(|byte| *byte < u8::MAX) else { return Bound::Unbounded };
        let mut end = self.0[..=last].to_vec();
        end[last] += 1;
        Bound::Excluded(end)
    }
}
