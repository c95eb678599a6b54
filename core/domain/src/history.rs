//! What is remembered of a conversation.

use serde::{Deserialize, Serialize};

use crate::{Author, BotKey, HistoryText, MessageId, Person, UserId};

/// One Discord message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistoryRow {
    pub id: MessageId,
    pub author: Author,
    pub text: HistoryText,
    pub mentions: Vec<Person>,
    /// Present when a turn of this fleet wrote it.
    pub answer: Option<AnswerTo>,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
