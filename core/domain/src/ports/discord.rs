//! One bot's connection to Discord.

use std::sync::Arc;

use async_trait::async_trait;

use super::{Button, CommandResponse, Image, Invocation, SlashCommand, StoreError, Tap, TapResponse, VoiceTicket};
use crate::{
    Author, ChannelId, Message, MessageId, Nonce, Openness, Person, Place, RoleId, Secret, ServerId, TextReply, UnixMs,
    UserId, spec::Presence,
};

pub trait DiscordLinks: Send + Sync {
    /// Does no I/O.
    fn link(&self, login: Login) -> Arc<dyn DiscordLink>;
}

/// Everything whose change takes a new connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Login {
    pub api_url: String,
    /// The variable that holds the token, for error messages.
    pub token_env: String,
    pub token: Secret,
    pub message_content: bool,
}

/// The session and what it has learned live here, so they outlast the actor that listens.
#[async_trait]
pub trait DiscordLink: Send + Sync {
    /// Delivers events in order, reconnecting as needed, until Discord refuses the bot for good. If this is dropped
    /// and called again it resumes the session, and delivers again any event that `sink` had not finished taking.
    async fn listen(&self, sink: &dyn EventSink) -> Refusal;

    /// Makes a running `listen` end its session, so that the bot shows as offline at once. Waits briefly for that.
    async fn log_out(&self);

    /// Makes a running `listen` save its session and close the socket, leaving the session for the next process to
    /// resume. Waits briefly for that.
    async fn suspend(&self);

    /// From now on each connection and each request under the bot's name must pass `gate`. It is set once.
    fn guard(&self, _gate: Arc<dyn SendGate>) {}

    /// While no `listen` runs: drops the session, which another process may move on, so that the next `listen`
    /// recalls the saved one. What is known of the servers stays.
    async fn abandon(&self) {}

    /// While no `listen` runs: takes what the process that has the session last saved in its [`DIRECTORY`] slot.
    fn mirror(&self, _directory: &str) {}

    /// Whether the process that has the session is connected, which `is_connected` then reports.
    fn mirror_connected(&self, _is_connected: bool) {}

    /// Makes a running `listen` give up its session and begin a new one.
    fn renew(&self);

    /// When the gateway last sent an event. Heartbeats do not count.
    fn last_event_at(&self) -> UnixMs;

    /// Why it is waiting to connect, if that is to spare Discord's quotas.
    fn held_back(&self) -> Option<String>;

    /// Whether a session is live and has caught up: every server has arrived, or every missed event.
    fn is_connected(&self) -> bool;

    /// Known from the first READY on, or from a saved session.
    fn account(&self) -> Option<Person>;

    /// Whether the bot is in the server and may view this channel or thread. Always false for a DM.
    fn can_see(&self, place: &Place) -> bool;

    /// `Public` only if `@everyone` may view it, no role or member is barred from it, and it is not age-restricted.
    fn openness(&self, place: &Place) -> Openness;

    /// A thread follows its parent. False for a DM, and for a place of which nothing is known.
    fn is_age_restricted(&self, place: &Place) -> bool;

    /// Whether the bot may post in this server channel.
    fn can_post(&self, channel: ChannelId) -> bool;

    fn managed_role(&self, server: ServerId) -> Option<RoleId>;

    /// The name of the role or channel with this id.
    fn label(&self, server: ServerId, id: u64) -> Option<String>;

    fn servers(&self) -> Vec<ServerId>;

    fn is_in(&self, server: ServerId) -> bool;

    /// Where a server's channel is, if the bot is in that server.
    fn place_of(&self, channel: ChannelId) -> Option<Place>;

    /// Drops which threads this person opened, so that the next saved session does not name them.
    fn forget(&self, person: UserId);

    /// Everyone in a voice channel, bots included.
    fn occupants(&self, channel: ChannelId) -> Vec<Author>;

    /// Enters a voice channel, leaving any other in that server, and waits a bounded time for a new ticket. It names
    /// a missing permission.
    async fn join_voice(&self, server: ServerId, channel: ChannelId) -> Result<VoiceTicket, SendError>;

    /// Does not wait.
    fn leave_voice(&self, server: ServerId);

    /// The ticket that holds now. Discord may replace it, or move or remove the bot, at any time.
    fn voice_ticket(&self, server: ServerId) -> Option<VoiceTicket>;

    /// Asks Discord for a server's channels and active threads, whether or not this bot can see them.
    async fn channels_of(&self, server: ServerId) -> Result<Vec<Latest>, SendError>;

    /// The public threads or forum posts under `parent` that were archived after `since`.
    async fn archived_threads(&self, parent: Place, since: UnixMs) -> Result<Vec<Latest>, SendError>;

    async fn dm_with(&self, user: UserId) -> Result<Latest, SendError>;

    /// The next page of messages, oldest first, with their authors' roles and nicknames. Empty at the end.
    async fn messages_after(&self, place: Place, after: MessageId) -> Result<Vec<Message>, SendError>;

    /// Only from Discord's own file hosts, and with no token. A file over `limit` bytes is refused.
    async fn download(&self, url: &str, limit: usize) -> Result<Vec<u8>, SendError>;

    /// Discord allows only a few changes an hour.
    async fn set_avatar(&self, picture: &Image) -> Result<(), SendError>;

    /// Asks PluralKit's API, with no token, who sent a repost and as which message. Absent if it knows of none.
    async fn pluralkit_origin(
        &self,
        api_url: &str,
        repost: MessageId,
    ) -> Result<Option<(UserId, MessageId)>, SendError>;

    /// Someone's roles and nickname in a server. Absent if they are not in it.
    async fn member(&self, server: ServerId, user: UserId) -> Result<Option<Author>, SendError>;

    /// Safe to repeat: Discord drops a second post with the same nonce.
    async fn post(&self, post: Post) -> Result<MessageId, SendError>;

    async fn edit(&self, channel: ChannelId, message: MessageId, content: Content) -> Result<(), SendError>;

    /// Tried once: a tap takes one response.
    async fn respond(&self, tap: &Tap, response: TapResponse) -> Result<(), SendError>;

    async fn respond_to_command(&self, to: &Invocation, response: CommandResponse) -> Result<(), SendError>;

    /// Registers `new` for every server, in place of those named in `old`. The application's other commands stay.
    async fn replace_commands(&self, old: &[String], new: &[SlashCommand]) -> Result<(), SendError>;

    /// Does not wait. It holds for this session and for later ones.
    fn set_presence(&self, presence: Presence);

    /// Succeeds if the message is already gone.
    async fn delete(&self, channel: ChannelId, message: MessageId) -> Result<(), SendError>;

    /// Succeeds if the message already has a thread.
    async fn open_thread(&self, channel: ChannelId, message: MessageId, title: &str) -> Result<(), SendError>;

    /// Tried once, and never made to wait for a rate limit: late typing is worse than none.
    async fn typing(&self, channel: ChannelId) -> Result<(), SendError>;

    async fn react(&self, channel: ChannelId, message: MessageId, emoji: &str) -> Result<(), SendError>;

    async fn unreact(&self, channel: ChannelId, message: MessageId, emoji: &str) -> Result<(), SendError>;
}

/// The slot that holds what a link knows of its servers.
pub const DIRECTORY: &str = "directory";

#[async_trait]
pub trait SendGate: Send + Sync {
    /// The error is why this process may not use the token now.
    async fn pass(&self) -> Result<(), String>;
}

#[async_trait]
pub trait EventSink: Send + Sync {
    async fn accept(&self, event: DiscordEvent);

    /// What `remember` last stored in this slot for this login, even in an earlier process.
    async fn recall(&self, slot: &'static str) -> Result<Option<String>, StoreError>;

    /// Durable once it returns. No value empties the slot.
    async fn remember(&self, slot: &'static str, value: Option<String>) -> Result<(), StoreError>;
}

/// A channel, and the last message that was sent in it, which may since have been deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Latest {
    pub place: Place,
    pub message: Option<MessageId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DiscordEvent {
    /// `is_connected` has changed to this.
    Connected(bool),
    /// A new session has begun and its servers have arrived, so events from before it are lost. The link does not
    /// count as connected, and does not save the session, until this has been taken. That may take minutes.
    NewSession,
    /// `occupants` or `voice_ticket` has changed.
    Voice,
    /// A message was created or updated.
    Message(Box<Message>),
    Tapped(Box<Tap>),
    Invoked(Box<Invocation>),
    Deleted {
        place: Place,
        messages: Vec<MessageId>,
    },
}

/// Why retrying is pointless, and what the operator must change.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Post {
    pub channel: ChannelId,
    pub content: Content,
    /// Shown as a reply where Discord allows it, without a ping.
    pub reply_to: Option<MessageId>,
    pub nonce: Nonce,
    /// At most ten, each of 10 MiB at most.
    pub files: Vec<Upload>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Upload {
    pub name: String,
    pub bytes: Arc<[u8]>,
}

/// What one Discord message holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    /// At most 2,000 characters.
    pub text: TextReply,
    /// The only accounts that it may ping. Roles and `@everyone` are never pinged.
    pub pings: Vec<UserId>,
    /// An edit replaces those that the message had.
    pub buttons: Vec<Button>,
}

impl From<TextReply> for Content {
    fn from(text: TextReply) -> Self {
        Self { text, pings: Vec::new(), buttons: Vec::new() }
    }
}

/// What is left after the link's own bounded retries.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum SendError {
    /// The message or channel no longer exists.
    #[error("{0}")]
    Gone(String),
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Unavailable(String),
}
