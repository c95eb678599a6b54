//! What Discord says of a bot over REST alone. A survey changes nothing, and spends no IDENTIFY.

mod models;
mod rights;

use std::{collections::BTreeSet, time::Duration};

use async_trait::async_trait;
pub use models::*;
pub use rights::*;

use super::{Login, SendError};
use crate::{ChannelId, RoleId, ServerId, UserId};

pub trait Surveyors: Send + Sync {
    /// Does no I/O.
    fn surveyor(&self, login: Login) -> Box<dyn Surveyor>;
}

/// One token's view. Each call has a deadline.
#[async_trait]
pub trait Surveyor: Send + Sync {
    /// `Refused` says what to change about the token or `discord.api_url`.
    async fn account(&self) -> Result<SurveyedAccount, SendError>;

    async fn logins(&self) -> Result<LoginAllowance, SendError>;

    /// Those that the bot is in, each with its name.
    async fn servers(&self) -> Result<Vec<(ServerId, String)>, SendError>;

    /// `me` is the bot.
    async fn server(&self, server: ServerId, me: UserId) -> Result<SurveyedServer, SendError>;

    /// For a channel that no surveyed server lists, such as a thread. Asking for a hidden one counts towards Discord's
    /// limit on refused requests.
    async fn locate(&self, channel: ChannelId) -> Result<Whereabouts, SendError>;

    async fn has_member(&self, server: ServerId, user: UserId) -> Result<bool, SendError>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SurveyedAccount {
    pub user: UserId,
    pub name: String,
    pub application: u64,
    /// Of the application, or of the team that has it.
    pub owner: Option<UserId>,
    /// The portal's Message Content Intent.
    pub reads_content: bool,
    /// The portal's Interactions Endpoint URL, which takes taps and commands away from the gateway.
    pub has_interactions_url: bool,
    /// The portal's Requires OAuth2 Code Grant, with which an invitation fails.
    pub needs_code_grant: bool,
}

/// The IDENTIFYs that Discord allows a token in a day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoginAllowance {
    pub total: u32,
    pub remaining: u32,
    /// These are never spent.
    pub reserve: u32,
    pub refills_in: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SurveyedServer {
    pub roles: BTreeSet<RoleId>,
    /// A moderator has timed the bot out, so that it may only read.
    pub is_timed_out: bool,
    /// By id, with no threads. Those that are hidden from the bot may be missing.
    pub channels: Vec<SurveyedChannel>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SurveyedChannel {
    pub id: ChannelId,
    pub name: String,
    pub form: ChannelForm,
    pub is_age_restricted: bool,
    /// The bot's, after its roles and the channel's overwrites.
    pub rights: Rights,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelForm {
    Text,
    Voice,
    /// It holds only threads.
    Forum,
    Thread,
    /// A category, or anything else in which nobody talks.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whereabouts {
    /// A thread has a `parent`.
    Server {
        server: ServerId,
        parent: Option<ChannelId>,
    },
    Direct,
    Hidden,
    Nowhere,
}
