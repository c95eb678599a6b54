//! A message, with everything that it has ever said.

use std::time::Duration;

use axum::body::Bytes;
use serde_json::Value;

use super::Pings;
use crate::Draft;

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
    /// Those on it now, row by row.
    pub buttons: Vec<Button>,
    pub attachments: Vec<Attachment>,
    pub deleted: bool,
    pub(crate) kind: MessageKind,
    pub(crate) pinged_reply: bool,
    /// The name under which a webhook posted it.
    pub(crate) username: Option<String>,
    pub(crate) nonce: Option<Value>,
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
pub struct Button {
    /// Its `custom_id`. Empty for a link.
    pub id: String,
    pub label: String,
    /// 1 is primary, 2 secondary, 3 success, 4 danger and 5 a link.
    pub style: u8,
    pub disabled: bool,
    pub row: usize,
    pub url: Option<String>,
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
    /// As yet with no pings and no revision.
    pub(crate) fn new(id: u64, channel: u64, author: u64, draft: Draft) -> Self {
        let Draft { text, kind, reply_ping, attachments, embeds, buttons, nonce, username } = draft;
        Self {
            id,
            channel,
            author,
            text,
            pings: Pings::default(),
            revisions: Vec::new(),
            reactions: Vec::new(),
            buttons,
            attachments,
            deleted: false,
            kind,
            pinged_reply: reply_ping,
            username,
            nonce,
            embeds,
            snapshot: None,
            edited: None,
        }
    }

    /// Of its buttons.
    pub fn labels(&self) -> Vec<&str> {
        self.buttons.iter().map(|button| button.label.as_str()).collect()
    }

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
