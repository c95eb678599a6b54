//! One bot's connection to Discord.

use std::sync::Arc;

use async_trait::async_trait;

use crate::{ChannelId, Message, MessageId, Nonce, Person, Place, RoleId, Secret, ServerId, TextReply, UserId};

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

    /// Whether a session is live and has caught up: every server has arrived, or every missed event.
    fn is_connected(&self) -> bool;

    /// Known from the first READY on.
    fn account(&self) -> Option<Person>;

    /// Whether the bot is in the server and may view this channel or thread. Always false for a DM.
    fn can_see(&self, place: &Place) -> bool;

    /// Whether the bot may post in this server channel.
    fn can_post(&self, channel: ChannelId) -> bool;

    fn managed_role(&self, server: ServerId) -> Option<RoleId>;

    /// The name of the role or channel with this id.
    fn label(&self, server: ServerId, id: u64) -> Option<String>;

    /// Safe to repeat: Discord drops a second post with the same nonce.
    async fn post(&self, post: Post) -> Result<MessageId, SendError>;

    async fn edit(&self, channel: ChannelId, message: MessageId, content: Content) -> Result<(), SendError>;

    /// Succeeds if the message is already gone.
    async fn delete(&self, channel: ChannelId, message: MessageId) -> Result<(), SendError>;

    /// Succeeds if the message already has a thread.
    async fn open_thread(&self, channel: ChannelId, message: MessageId, title: &str) -> Result<(), SendError>;

    /// Tried once, and never made to wait for a rate limit: late typing is worse than none.
    async fn typing(&self, channel: ChannelId) -> Result<(), SendError>;

    async fn react(&self, channel: ChannelId, message: MessageId, emoji: &str) -> Result<(), SendError>;

    async fn unreact(&self, channel: ChannelId, message: MessageId, emoji: &str) -> Result<(), SendError>;
}

#[async_trait]
pub trait EventSink: Send + Sync {
    async fn accept(&self, event: DiscordEvent);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DiscordEvent {
    /// `is_connected` has changed to this.
    Connected(bool),
    /// A message was created or updated.
    Message(Box<Message>),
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
}

/// What one Discord message holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    /// At most 2,000 characters.
    pub text: TextReply,
    /// The only accounts that it may ping. Roles and `@everyone` are never pinged.
    pub pings: Vec<UserId>,
}

/// What is left after the link's own bounded retries.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SendError {
    /// The message or channel no longer exists.
    #[error("{0}")]
    Gone(String),
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Unavailable(String),
}
