//! What is remembered of a conversation.

use serde::{Deserialize, Serialize};

use crate::{Author, BotKey, HistoryText, MessageId, Person, Place, UserId};

/// The author of a row that was written outside Discord, by someone who has the fleet's files.
pub const FROM_ELSEWHERE: UserId = UserId(1);

/// One Discord message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistoryRow {
    pub id: MessageId,
    pub author: Author,
    pub text: HistoryText,
    pub mentions: Vec<Person>,
    /// Present when a turn of this fleet wrote it.
    pub answer: Option<AnswerTo>,
    /// Where it is not empty the row is no message: these bots began a new scene here, and know nothing before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opens_scene: Vec<BotKey>,
}

impl HistoryRow {
    pub fn new(id: MessageId, author: Author, text: HistoryText) -> Self {
        Self { id, author, text, mentions: Vec::new(), answer: None, opens_scene: Vec::new() }
    }
}

/// The latest change to one row of the history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistoryNews {
    pub channel: crate::ChannelId,
    pub id: MessageId,
    /// Absent once it is deleted. A row that newer ones push out makes no news.
    pub written: Option<WrittenRow>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WrittenRow {
    pub place: Place,
    /// Whose own history it joined.
    pub owner: UserId,
    pub row: HistoryRow,
}

/// Changes to a history that were made outside Discord. They make no news.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Amendment {
    pub channel: crate::ChannelId,
    /// New texts, for rows that the history still has.
    pub edited: Vec<(MessageId, HistoryText)>,
    /// Each with whose own history it joins. Its id gives its place.
    pub added: Vec<(UserId, HistoryRow)>,
    pub removed: Vec<MessageId>,
    pub keep: Keep,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnswerTo {
    pub bot: BotKey,
    pub cause: MessageId,
}

/// How much of a channel the store keeps, worked out from the bots that are in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keep {
    /// Messages for the channel as a whole.
    pub channel: usize,
    /// Messages for each person's own history.
    pub per_user: usize,
}

/// Whose history to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Channel,
    /// One person's messages, and the answers in exchanges that they began.
    User(UserId),
}

/// The latest answers that one person got in one channel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastAnswer {
    pub cause: MessageId,
    /// The newest message of those answers, which also tells when.
    pub message: MessageId,
    pub bots: Vec<Answerer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answerer {
    pub bot: BotKey,
    pub asked_question: bool,
}
