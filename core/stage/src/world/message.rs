//! A message, with everything that it has ever said.

use std::time::Duration;

use axum::body::Bytes;
use serde_json::Value;

use super::Pings;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub id: u64,
    pub channel: u64,
    pub author: u64,
    /// As it reads now.
    pub text: String,
    /// Whom it mentions now.
    pub pings: Pings,
    /// Oldest first; the last is the present one.
    pub revisions: Vec<Revision>,
    /// Those on it now, oldest first.
    pub reactions: Vec<Reaction>,
    pub deleted: bool,
    pub(crate) kind: MessageKind,
    pub(crate) pinged_reply: bool,
    /// The name under which a webhook posted it.
    pub(crate) username: Option<String>,
    pub(crate) nonce: Option<Value>,
    pub(crate) attachments: Vec<Attachment>,
    pub(crate) embeds: Vec<Value>,
    /// The message forwarded, as it was then.
    pub(crate) snapshot: Option<Box<Message>>,
    /// A snowflake, for its time.
    pub(crate) edited: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    pub text: String,
    pub pings: Pings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reaction {
    pub emoji: String,
    pub by: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MessageKind {
    #[default]
    Plain,
    Reply(u64),
    Forward(u64),
    /// The empty first message of a thread, which points at the message that it was started from.
    ThreadStarter {
        parent: u64,
    },
    System(u8),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub id: u64,
    pub filename: String,
    pub media_type: Option<String>,
    pub bytes: Bytes,
    /// How long it lasts, if it is a voice message.
    pub spoken: Option<Duration>,
}

impl Message {
    pub fn reply_to(&self) -> Option<u64> {
        match self.kind {
            MessageKind::Reply(message) => Some(message),
            _ => None,
        }
    }

    pub fn nonce(&self) -> Option<String> {
        self.nonce.as_ref().map(|nonce| nonce.as_str().map_or_else(|| nonce.to_string(), str::to_owned))
    }

    /// Whether Discord wrote it.
    pub fn is_system(&self) -> bool {
        matches!(self.kind, MessageKind::System(_) | MessageKind::ThreadStarter { .. })
    }
}
