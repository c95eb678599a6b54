//! The requests that a link makes, built from serenity's routes and builders.

use std::{num::NonZeroU64, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use greenroom_domain::{
    ChannelId, MessageId, ServerId, UserId,
    ports::{Content, Image, Post, SendError, Upload},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::Serialize;
use serenity::{
    builder::{CreateAllowedMentions, CreateMessage, CreateThread, EditMessage},
    http::Route,
    model::channel::{MessageReference, Nonce},
};

use super::{buttons::rows, uploads};

const PAGE: usize = 100;
const MAX_PINGS: usize = 100;
const MAX_TITLE: usize = 100;
const MAX_AVATAR_MIB: usize = 10;
const UNTITLED: &str = "Conversation";

#[derive(Debug)]
pub struct Call {
    pub kind: Kind,
    /// The major parameter of its rate limit.
    pub channel: Option<ChannelId>,
    /// From `/api/v10` on.
    pub path: String,
    pub query: Option<String>,
    pub body: Option<String>,
    pub files: Vec<Upload>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Gateway,
    Channel,
    Channels,
    ActiveThreads,
    ArchivedThreads,
    Member,
    History,
    OpenDm,
    Avatar,
    Post,
    Edit,
    Respond,
    Account,
    Application,
    Servers,
    Server,
    Commands,
    Register,
    Acknowledge,
    Answer,
    FollowUp,
    Delete,
    OpenThread,
    Typing,
    React,
    Unreact,
}

/// How hard a request is tried.
pub struct Effort {
    pub attempts: u32,
    /// For all attempts and waits together. Well inside the few minutes for which Discord remembers a nonce.
    pub deadline: Duration,
    /// Whether it waits for a rate limit.
    pub waits: bool,
}

impl Call {
    pub fn gateway() -> Self {
        Self::new(Kind::Gateway, None, Route::GatewayBot)
    }

    pub fn channel(channel: ChannelId) -> Result<Self, SendError> {
        Ok(Self::new(Kind::Channel, Some(channel), Route::Channel { channel_id: id(channel.0)? }))
    }

    pub fn channels_of(server: ServerId) -> Self {
        Self::at(Kind::Channels, None, &format!("guilds/{server}/channels"))
    }

    pub fn active_threads(server: ServerId) -> Self {
        Self::at(Kind::ActiveThreads, None, &format!("guilds/{server}/threads/active"))
    }

    pub fn member(server: ServerId, user: UserId) -> Self {
        Self::at(Kind::Member, None, &format!("guilds/{server}/members/{user}"))
    }

    pub fn archived_threads(parent: ChannelId, before: Option<&str>) -> Self {
        let before = before.map(|time| format!("&before={}", utf8_percent_encode(time, NON_ALPHANUMERIC)));
        let query = Some(format!("limit={PAGE}{}", before.unwrap_or_default()));
        Self {
            query,
            ..Self::at(Kind::ArchivedThreads, Some(parent), &format!("channels/{parent}/threads/archived/public"))
        }
    }

    pub fn history(channel: ChannelId, after: MessageId) -> Self {
        let query = Some(format!("limit={PAGE}&after={after}"));
        Self { query, ..Self::at(Kind::History, Some(channel), &format!("channels/{channel}/messages")) }
    }

    pub fn open_dm(user: UserId) -> Result<Self, SendError> {
        Self::new(Kind::OpenDm, None, Route::UserMeDmChannels).with(&serde_json::json!({ "recipient_id": user }))
    }

    pub fn avatar(Image { media_type, bytes }: &Image) -> Result<Self, SendError> {
        if bytes.len() > MAX_AVATAR_MIB << 20 {
            let why = format!("could not change the avatar: the picture is over the limit of {MAX_AVATAR_MIB} MiB");
            return Err(SendError::Refused(why));
        }
        let uri = format!("data:{media_type};base64,{}", STANDARD.encode(bytes));
        Self::new(Kind::Avatar, None, Route::UserMe).with(&serde_json::json!({ "avatar": uri }))
    }

    pub fn post(post: &Post, reply_to: Option<MessageId>) -> Result<Self, SendError> {
        let channel_id = id(post.channel.0)?;
        let mut message = CreateMessage::new()
            .content(post.content.text.as_str())
            .allowed_mentions(allowed_mentions(&post.content))
            .nonce(Nonce::String(post.nonce.as_str().into()))
            .enforce_nonce(true);
        if let Some(message_id) = reply_to.and_then(|message| id(message.0).ok()) {
            message =
                message.reference_message(MessageReference::from((channel_id, message_id)).fail_if_not_exists(false));
        }
        if !post.content.buttons.is_empty() {
            message = message.components(rows(&post.content.buttons));
        }
        uploads::check(&post.files)?;
        let call = Self::new(Kind::Post, Some(post.channel), Route::ChannelMessages { channel_id });
        Self { files: post.files.clone(), ..call }.with(&message)
    }

    pub fn edit(channel: ChannelId, message: MessageId, content: &Content) -> Result<Self, SendError> {
        let edit = EditMessage::new().content(content.text.as_str()).allowed_mentions(allowed_mentions(content));
        Self::on_message(Kind::Edit, channel, message)?.with(&edit.components(rows(&content.buttons)))
    }

    pub fn delete(channel: ChannelId, message: MessageId) -> Result<Self, SendError> {
        Self::on_message(Kind::Delete, channel, message)
    }

    pub fn open_thread(channel: ChannelId, message: MessageId, title: &str) -> Result<Self, SendError> {
        let route = Route::ChannelMessageThreads { channel_id: id(channel.0)?, message_id: id(message.0)? };
        let title = fit_line(title, MAX_TITLE).unwrap_or_else(|| UNTITLED.into());
        Self::new(Kind::OpenThread, Some(channel), route).with(&CreateThread::new(title))
    }

    pub fn typing(channel: ChannelId) -> Result<Self, SendError> {
        Ok(Self::new(Kind::Typing, Some(channel), Route::ChannelTyping { channel_id: id(channel.0)? }))
    }

    pub fn react(channel: ChannelId, message: MessageId, emoji: &str) -> Result<Self, SendError> {
        let reaction = &encode_emoji(emoji)?;
        let route =
            Route::ChannelMessageReactionMe { channel_id: id(channel.0)?, message_id: id(message.0)?, reaction };
        Ok(Self::new(Kind::React, Some(channel), route))
    }

    pub fn unreact(channel: ChannelId, message: MessageId, emoji: &str) -> Result<Self, SendError> {
        Ok(Self { kind: Kind::Unreact, ..Self::react(channel, message, emoji)? })
    }

    fn on_message(kind: Kind, channel: ChannelId, message: MessageId) -> Result<Self, SendError> {
        Ok(Self::new(
            kind,
            Some(channel),
            Route::ChannelMessage { channel_id: id(channel.0)?, message_id: id(message.0)? },
        ))
    }

    /// serenity's routes name Discord's host. Only the path is kept.
    fn new(kind: Kind, channel: Option<ChannelId>, route: Route<'_>) -> Self {
        let url = route.path();
        let path = format!("/{}", url.splitn(4, '/').last().unwrap_or_default());
        Self { kind, channel, path, query: None, body: None, files: Vec::new() }
    }

    pub fn at(kind: Kind, channel: Option<ChannelId>, path: &str) -> Self {
        Self { kind, channel, path: format!("/api/v10/{path}"), query: None, body: None, files: Vec::new() }
    }

    fn with(self, body: &impl Serialize) -> Result<Self, SendError> {
        let body = serde_json::to_string(body).map_err(|error| SendError::Refused(error.to_string()))?;
        Ok(Self { body: Some(body), ..self })
    }
}

impl Kind {
    pub fn method(self) -> Method {
        match self {
            Self::Gateway | Self::Channel | Self::Member | Self::Application | Self::Commands => Method::GET,
            Self::Channels | Self::ActiveThreads | Self::ArchivedThreads | Self::History => Method::GET,
            Self::Post | Self::OpenThread | Self::Typing | Self::OpenDm | Self::Respond => Method::POST,
            Self::Account | Self::Servers | Self::Server => Method::GET,
            Self::Acknowledge | Self::FollowUp => Method::POST,
            Self::Edit | Self::Avatar | Self::Answer => Method::PATCH,
            Self::React | Self::Register => Method::PUT,
            Self::Delete | Self::Unreact => Method::DELETE,
        }
    }

    pub fn effort(self) -> Effort {
        let (attempts, seconds) = match self {
            Self::Post | Self::Edit | Self::Delete | Self::OpenThread => (6, 60),
            Self::Channels | Self::ActiveThreads | Self::ArchivedThreads | Self::History => (6, 60),
            Self::Member | Self::OpenDm => (6, 60),
            Self::React | Self::Unreact => (3, 20),
            // A repeat may count as one more of the few changes that Discord allows.
            Self::Avatar => (2, 30),
            // Every later event waits for this one.
            Self::Channel => (4, 10),
            // The gateway has its own backoff.
            Self::Gateway => (1, 15),
            Self::Typing => (1, 5),
            Self::Respond | Self::Acknowledge => (1, 10),
            Self::Account | Self::Application | Self::Servers | Self::Server => (3, 15),
            Self::Commands | Self::Register | Self::Answer | Self::FollowUp => (4, 30),
        };
        Effort { attempts, deadline: Duration::from_secs(seconds), waits: self != Self::Typing }
    }

    /// For an answer's body. A hundred messages, each quoting another, can take a few MiB.
    pub fn limit_mib(self) -> usize {
        match self {
            Self::Channels | Self::ActiveThreads | Self::ArchivedThreads | Self::History => 16,
            Self::Servers | Self::Server => 16,
            _ => 1,
        }
    }

    pub fn is_decoration(self) -> bool {
        matches!(self, Self::Typing | Self::React | Self::Unreact)
    }
}

/// serenity's own constructors panic on zero.
fn id<T: From<NonZeroU64>>(id: u64) -> Result<T, SendError> {
    NonZeroU64::new(id).map(T::from).ok_or_else(|| SendError::Gone("no channel or message has the id 0".into()))
}

pub(super) fn allowed_mentions(content: &Content) -> CreateAllowedMentions {
    let mut users: Vec<NonZeroU64> = Vec::new();
    for user in content.pings.iter().filter_map(|user| NonZeroU64::new(user.0)) {
        if users.len() < MAX_PINGS && !users.contains(&user) {
            users.push(user);
        }
    }
    CreateAllowedMentions::new().users(users).replied_user(false)
}

/// Takes a Unicode emoji, `name:id`, or a custom one as it is written in a message.
fn encode_emoji(emoji: &str) -> Result<String, SendError> {
    let emoji = emoji.trim();
    let custom = emoji.strip_prefix("<:").or(emoji.strip_prefix("<a:")).and_then(|rest| rest.strip_suffix('>'));
    let name = custom.unwrap_or(emoji);
    // Even encoded, these would change the path instead of being part of it.
    if matches!(name, "" | "." | "..") {
        return Err(SendError::Refused(format!(
            "{emoji:?} is no emoji; give the emoji itself, or name:id for a custom one"
        )));
    }
    Ok(utf8_percent_encode(name, NON_ALPHANUMERIC).to_string())
}

/// One line of at most `limit` characters, however Discord counts them. Absent if it would be blank.
pub(super) fn fit_line(text: &str, limit: usize) -> Option<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line = words.collect::<Vec<_>>().join(" ");
    if line.chars().all(|c| matches!(c, ' ' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')) {
        return None;
    }
    if line.encode_utf16().count() <= limit {
        return Some(line);
    }
    let mut used = 0;
    let fitting = line.chars().take_while(|c| {
        used += c.len_utf16();
        used < limit
    });
    Some(format!("{}…", fitting.collect::<String>().trim_end()))
}
