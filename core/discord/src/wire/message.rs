//! A message as Discord sends it, and its reduction to the domain's.

use greenroom_domain::{self as domain, AccountKind, Author, Medium, Person, Place, Replied};
use serde::{Deserialize, de::IgnoredAny};
use serenity::model::{
    Timestamp,
    channel::{MessageReferenceKind, MessageType, Nonce},
    id::{ChannelId, GuildId, MessageId, UserId},
};

use super::{
    lenient::{Each, Maybe, Text},
    server::Member,
    unix_ms,
};

const EPHEMERAL: u64 = 1 << 6;
const IS_VOICE_MESSAGE: u64 = 1 << 13;

#[derive(Debug, Deserialize)]
pub struct Message {
    pub id: MessageId,
    pub channel_id: ChannelId,
    /// Not lenient: without it, a server's message would pass for a DM.
    pub guild_id: Option<GuildId>,
    author: User,
    member: Maybe<Member>,
    webhook_id: Option<IgnoredAny>,
    application_id: Maybe<UserId>,
    interaction_metadata: Option<IgnoredAny>,
    #[serde(rename = "type")]
    kind: Maybe<u64>,
    flags: Maybe<u64>,
    content: Maybe<Text>,
    attachments: Each<File>,
    sticker_items: Each<File>,
    embeds: Each<Embed>,
    mentions: Each<User>,
    message_reference: Maybe<Reference>,
    referenced_message: Maybe<Referenced>,
    message_snapshots: Each<Snapshot>,
    nonce: Maybe<Nonce>,
    edited_timestamp: Maybe<Timestamp>,
}

impl Message {
    pub fn to_domain(&self, place: Place) -> domain::Message {
        self.to_domain_by(place, self.member.as_ref())
    }

    /// The author, if it is an account that can be a member of a server.
    pub fn account(&self) -> Option<domain::UserId> {
        (self.webhook_id.is_none() && *self.author.system != Some(true)).then_some(domain::UserId(self.author.id.get()))
    }

    /// For a message from history, which comes without its author's membership.
    pub fn to_domain_by(&self, place: Place, member: Option<&Member>) -> domain::Message {
        let forwarded = || self.message_snapshots.iter().map(|snapshot| &snapshot.message);
        // What was forwarded counts too, or a forwarded picture would look like a blanked copy.
        let files = (self.attachments.iter().chain(self.sticker_items.iter()))
            .chain(forwarded().flat_map(|message| message.attachments.iter().chain(message.sticker_items.iter())));
        let embeds = self.embeds.iter().chain(forwarded().flat_map(|message| message.embeds.iter()));
        domain::Message {
            id: domain::MessageId(self.id.get()),
            place,
            author: Author {
                person: self.author.person(member, self.webhook_id.is_some()),
                roles: member
                    .iter()
                    .flat_map(|member| member.roles.iter())
                    .map(|id| domain::RoleId(id.get()))
                    .collect(),
            },
            system: self.is_system(),
            text: self.content.text().into(),
            attachments: files.map(File::to_domain).collect(),
            forwards: forwarded().map(|message| message.content.text().into()).collect(),
            embeds: embeds.map(Embed::text).collect(),
            reply_to: self.replied(),
            mentions: self.mentions.iter().map(|user| user.person(user.member.as_ref(), false)).collect(),
            nonce: self.nonce.as_ref().map(|nonce| match nonce {
                Nonce::String(text) => text.clone(),
                Nonce::Number(number) => number.to_string(),
            }),
            edited_at: self.edited_timestamp.map(unix_ms),
            application: self.application(),
            replaces: None,
            medium: match self.flags.unwrap_or(0) & IS_VOICE_MESSAGE {
                0 => Medium::Typed,
                _ => Medium::Recorded,
            },
        }
    }

    /// One person alone sees it, so it is no part of the conversation.
    pub(super) fn is_whisper(&self) -> bool {
        self.flags.unwrap_or(0) & EPHEMERAL != 0
    }

    pub(super) fn has_text_field(&self) -> bool {
        self.content.is_some()
    }

    /// An application's answer to a command names it too, but is posted on nobody's behalf.
    fn application(&self) -> Option<domain::UserId> {
        let is_own_webhook = self.webhook_id.is_some() && self.interaction_metadata.is_none();
        self.application_id.filter(|_| is_own_webhook).map(|id| domain::UserId(id.get()))
    }

    fn kind(&self) -> MessageType {
        self.kind.map_or(MessageType::Regular, |number| u8::try_from(number).unwrap_or(u8::MAX).into())
    }

    /// Discord keeps adding types, and every new one so far is written by Discord.
    fn is_system(&self) -> bool {
        use MessageType::{ChatInputCommand, ContextMenuCommand, InlineReply, Regular};
        *self.author.system == Some(true)
            || !matches!(self.kind(), Regular | InlineReply | ChatInputCommand | ContextMenuCommand)
    }

    /// Forwards, pins and thread starters also refer to a message, and are no replies.
    fn replied(&self) -> Option<Replied> {
        let reference = self.message_reference.as_ref().and_then(|reference| *reference.kind);
        if self.kind() != MessageType::InlineReply || reference == Some(MessageReferenceKind::Forward) {
            return None;
        }
        let Referenced { id, author, member, webhook_id, content, attachments, sticker_items } =
            self.referenced_message.as_ref()?;
        // The nickname usually comes only with the reply's ping.
        let pinged = self.mentions.iter().find(|user| user.id == author.id).and_then(|user| user.member.as_ref());
        Some(Replied {
            id: domain::MessageId(id.get()),
            author: author.person(member.as_ref().or(pinged), webhook_id.is_some()),
            text: content.text().into(),
            attachments: attachments.iter().chain(sticker_items.iter()).map(File::to_domain).collect(),
        })
    }
}

#[derive(Debug, Deserialize)]
pub struct User {
    pub id: UserId,
    username: Maybe<Text>,
    global_name: Maybe<Text>,
    /// Not lenient: a bot must never pass for a human.
    bot: Option<bool>,
    system: Maybe<bool>,
    /// Only in a list of mentions.
    member: Maybe<Member>,
}

impl User {
    pub fn person(&self, member: Option<&Member>, is_webhook: bool) -> Person {
        let names = [member.map_or("", |member| member.nick.text()), self.global_name.text(), self.username.text()];
        Person {
            id: domain::UserId(self.id.get()),
            name: names.into_iter().find(|name| !name.is_empty()).map_or_else(|| self.id.to_string(), str::to_owned),
            kind: match (is_webhook, self.bot) {
                (true, _) => AccountKind::Webhook,
                (false, Some(true)) => AccountKind::Bot,
                (false, _) => AccountKind::Human,
            },
        }
    }
}

/// An attachment or a sticker.
#[derive(Debug, Deserialize)]
struct File {
    #[serde(alias = "filename")]
    name: Maybe<Text>,
    url: Maybe<String>,
    size: Maybe<u64>,
    content_type: Maybe<String>,
}

impl File {
    fn to_domain(&self) -> domain::Attachment {
        domain::Attachment {
            name: self.name.text().into(),
            url: self.url.clone(),
            bytes: self.size.unwrap_or(0),
            media_type: self.content_type.clone(),
        }
    }
}

#[derive(Debug, Deserialize)]
struct Embed {
    title: Maybe<Text>,
    description: Maybe<Text>,
}

impl Embed {
    fn text(&self) -> String {
        format!("{}\n{}", self.title.text(), self.description.text()).trim().into()
    }
}

#[derive(Debug, Deserialize)]
struct Reference {
    #[serde(rename = "type")]
    kind: Maybe<MessageReferenceKind>,
}

#[derive(Debug, Deserialize)]
struct Referenced {
    id: MessageId,
    author: User,
    member: Maybe<Member>,
    webhook_id: Option<IgnoredAny>,
    content: Maybe<Text>,
    attachments: Each<File>,
    sticker_items: Each<File>,
}

#[derive(Debug, Deserialize)]
struct Snapshot {
    message: Forwarded,
}

#[derive(Debug, Deserialize)]
struct Forwarded {
    content: Maybe<Text>,
    attachments: Each<File>,
    sticker_items: Each<File>,
    embeds: Each<Embed>,
}
