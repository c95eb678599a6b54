//! A turn as the store holds it: one bot's pending answer to one message.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    Allowance, Attachment, Author, BotKey, ChannelId, HistoryRow, HistoryText, Keep, MessageId, Place, Reason, UnixMs,
    UserId,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TurnKey {
    pub channel: ChannelId,
    pub cause: MessageId,
    pub bot: BotKey,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    pub key: TurnKey,
    pub trigger: Trigger,
    /// Named by the message that opened it.
    pub exchange: MessageId,
    /// The person whose rights the turn has. Absent when an outside bot caused it.
    pub on_behalf_of: Option<Author>,
    /// Where the reply goes: the trigger's place, a thread to open from it, or a voice room's echo.
    pub reply_place: Place,
    pub keep: Keep,
    /// Budget held for it until it settles.
    pub held: Vec<Allowance>,
    /// Position among the turns of the same message.
    pub rank: u32,
    /// How many times it has been claimed.
    pub attempts: u32,
    /// What Discord shows so far, in order.
    pub sent: Vec<SentChunk>,
    /// The post that was last begun. If it is not in `sent`, Discord may have it all the same.
    pub posting: Option<Posting>,
}

impl Turn {
    /// Whose history the turn reads and joins. A spoken reply belongs to its room, wherever it is echoed.
    pub fn setting(&self) -> Place {
        if self.trigger.aloud { self.trigger.place } else { self.reply_place }
    }

    /// Once claimed, such a turn has the reply's messages in `sent`, and what it answered as its trigger's row.
    pub fn reworks_a_reply(&self) -> bool {
        matches!(self.trigger.errand, Some(Errand::Regenerate | Errand::Undo))
    }

    /// Whose own history the turn reads and joins, where history is kept per user.
    pub fn lane_owner(&self) -> UserId {
        self.on_behalf_of.as_ref().unwrap_or(&self.trigger.row.author).id()
    }
}

/// What a turn answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trigger {
    pub place: Place,
    /// The whole text, under the id of its first message.
    pub row: HistoryRow,
    /// Every Discord message that it spans; a bot's long message has several.
    pub parts: Vec<MessageId>,
    /// The message that it replies to.
    pub quoted: Option<HistoryRow>,
    /// Its own, then those of the message that it replies to.
    pub attachments: Vec<Attachment>,
    /// It was said in a voice room, and is answered there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub aloud: bool,
    /// Present when the message is a command about the scene.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub errand: Option<Errand>,
    /// Present when no message caused the turn. The row then has an id of the fleet's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub occasion: Option<Occasion>,
}

impl Trigger {
    /// Whether Discord has it, so that it can be replied to and reacted to.
    pub fn is_a_message(&self) -> bool {
        !self.aloud && self.occasion.is_none()
    }

    /// As [`Occasion::is_private`].
    pub fn is_private(&self) -> bool {
        self.occasion.as_ref().is_some_and(|occasion| occasion.is_private)
    }

    pub fn is_scheduled(&self) -> bool {
        self.occasion.as_ref().is_some_and(|occasion| occasion.reason == Reason::Schedule)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occasion {
    /// `Schedule`, `Handoff` or `Button`.
    pub reason: Reason,
    /// Such as the schedule's name, or the task's.
    pub name: String,
    /// The model is not shown the channel's history.
    pub is_isolated: bool,
    /// The reply is not posted, and only features learn of it.
    pub is_private: bool,
}

/// Something that was really done, which a reply may therefore claim.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deed {
    /// A tool's name, or a ledger's task.
    pub name: String,
    /// A few hundred characters of its arguments and result, or of the proof.
    pub detail: HistoryText,
    pub is_read_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    /// Writes the last reply anew, in the same messages. Its turn's trigger is the message that was answered.
    Regenerate,
    /// Deletes the last reply.
    Undo,
    /// Leaves the history behind, and posts the greeting at this position.
    NewScene { greeting: usize },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Posting {
    /// Its position in the reply.
    pub chunk: usize,
    pub author: UserId,
    pub since: UnixMs,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SentChunk {
    pub id: MessageId,
    pub text: HistoryText,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Answered,
    Silent(Reason),
    Failed { reason: Reason, detail: String },
}

impl Outcome {
    pub fn failed(reason: Reason, detail: impl ToString) -> Self {
        Self::Failed { reason, detail: detail.to_string() }
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::Answered => "answered",
            Self::Silent(_) => "silent",
            Self::Failed { .. } => "failed",
        }
    }

    pub fn reason(&self) -> Option<Reason> {
        match self {
            Self::Answered => None,
            Self::Silent(reason) | Self::Failed { reason, .. } => Some(*reason),
        }
    }
}

/// Lets Discord drop a repeated send, and lets the fleet know its own messages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nonce(String);

impl Nonce {
    /// The same for every attempt at one chunk of one turn.
    pub fn for_chunk(turn: &TurnKey, chunk: usize) -> Self {
        Self::derived_from(&format!("{}/{}/{chunk}", turn.bot, turn.cause))
    }

    pub fn derived_from(identity: &str) -> Self {
        // Discord takes 25 characters. The letter keeps it from being read back as a number.
        let hex: String = Sha256::digest(identity).iter().take(12).map(|byte| format!("{byte:02x}")).collect();
        Self(format!("g{hex}"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
