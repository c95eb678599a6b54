//! A Discord message, reduced to what decisions and prompts need.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{BotKey, ChannelId, MessageId, RoleId, ServerId, UnixMs, UserId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub id: MessageId,
    pub place: Place,
    pub author: Author,
    /// Written by Discord: a join, a pin, a thread's starter.
    pub system: bool,
    pub text: String,
    /// Files and stickers.
    pub attachments: Vec<Attachment>,
    /// The text of each forwarded message.
    pub forwards: Vec<String>,
    /// The title and description of each embed.
    pub embeds: Vec<String>,
    /// Absent also when the message replied to is deleted.
    pub reply_to: Option<Replied>,
    /// As Discord lists them, which includes a reply's ping.
    pub mentions: Vec<Person>,
    pub nonce: Option<String>,
    pub edited_at: Option<UnixMs>,
    #[serde(default, skip_serializing_if = "Medium::is_typed")]
    pub medium: Medium,
    /// The application that owns the webhook which posted it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub application: Option<UserId>,
    /// For a repost that has been tied to its sender, the message that they wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<MessageId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Medium {
    #[default]
    Typed,
    /// A voice message. Once it has been transcribed, that is its text.
    Recorded,
    /// Said in a voice room. Discord knows nothing of it, and its id is the fleet's own.
    Aloud(Cue),
}

/// How a voice room stood when something was said in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cue {
    /// The bots that were there to answer.
    pub present: Vec<BotKey>,
    /// Those that need no address, as with an open mic.
    pub open_to: Vec<BotKey>,
    /// Those that the speaker has in focus, or whose turn it is in a group conversation.
    pub focus: Vec<BotKey>,
    pub in_group: bool,
}

impl Medium {
    pub fn is_typed(&self) -> bool {
        *self == Self::Typed
    }

    pub fn cue(&self) -> Option<&Cue> {
        match self {
            Self::Aloud(cue) => Some(cue),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub channel: ChannelId,
    /// For a thread or forum post, the channel that holds it.
    pub parent: Option<ChannelId>,
    /// Absent in a DM.
    pub server: Option<ServerId>,
    pub thread_owner: Option<UserId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub id: UserId,
    /// Nickname, else display name, else username. It authorizes nothing.
    pub name: String,
    pub kind: AccountKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Author {
    pub person: Person,
    pub roles: Vec<RoleId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AccountKind {
    Human,
    Bot,
    Webhook,
    /// A human, whose message PluralKit or Tupperbox has reposted under another name. The id is the human's.
    Reposted,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    /// Absent for a sticker.
    pub url: Option<String>,
    pub bytes: u64,
    /// As Discord guessed it.
    pub media_type: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replied {
    pub id: MessageId,
    pub author: Person,
    pub text: String,
    pub attachments: Vec<Attachment>,
}

impl Message {
    /// A message with text and nothing else.
    pub fn plain(id: MessageId, place: Place, author: Author, text: impl Into<String>) -> Self {
        Self {
            id,
            place,
            author,
            system: false,
            text: text.into(),
            attachments: Vec::new(),
            forwards: Vec::new(),
            embeds: Vec::new(),
            reply_to: None,
            mentions: Vec::new(),
            nonce: None,
            edited_at: None,
            medium: Medium::Typed,
            application: None,
            replaces: None,
        }
    }

    /// Whether this looks like the copy that a bot without the Message Content intent gets.
    pub fn is_blanked(&self) -> bool {
        !self.system
            && self.text.is_empty()
            && self.attachments.is_empty()
            && self.embeds.is_empty()
            && self.forwards.iter().all(String::is_empty)
    }

    /// Stands for what the author wrote. Embeds are left out, since a link preview is no edit.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = Sha256::new();
        let names = self.attachments.iter().map(|attachment| &attachment.name);
        for part in [&self.text].into_iter().chain(names).chain(&self.forwards) {
            hash.update((part.len() as u64).to_be_bytes());
            hash.update(part);
        }
        hash.finalize().iter().take(8).fold(0, |sum, byte| sum << 8 | u64::from(*byte))
    }
}

impl Author {
    /// A speaker that has no account, such as a schedule. It has nobody's rights.
    pub fn from_elsewhere(name: &str) -> Self {
        let person = Person { id: crate::FROM_ELSEWHERE, name: name.into(), kind: AccountKind::Human };
        Self { person, roles: Vec::new() }
    }

    pub fn id(&self) -> UserId {
        self.person.id
    }

    pub fn is_human(&self) -> bool {
        self.person.kind.is_human()
    }
}

impl AccountKind {
    pub fn is_human(self) -> bool {
        matches!(self, Self::Human | Self::Reposted)
    }
}

impl Place {
    pub fn is_dm(&self) -> bool {
        self.server.is_none()
    }

    /// The channel whose settings apply: a thread follows its parent.
    pub fn governing_channel(&self) -> ChannelId {
        self.parent.unwrap_or(self.channel)
    }

    /// The thread that starts at `message`, to which Discord gives the message's own id.
    pub fn thread_from(&self, message: MessageId) -> Self {
        Self { channel: ChannelId(message.0), parent: Some(self.channel), server: self.server, thread_owner: None }
    }
}
