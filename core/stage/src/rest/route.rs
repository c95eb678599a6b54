//! The REST routes that the stage serves.

use axum::http::Method;

use super::refusal::{self, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Route {
    Gateway,
    GatewayBot,
    CurrentUser,
    EditCurrentUser,
    Application,
    OpenDm,
    GetChannel,
    GetMessages,
    GetMessage,
    CreateMessage,
    EditMessage,
    DeleteMessage,
    Typing,
    React,
    Unreact,
    StartThread,
    ServerChannels,
    ActiveThreads,
    ArchivedThreads,
    GetMember,
    GetVoiceState,
    OwnVoiceState,
    OwnServers,
    GetServer,
    ServerRoles,
    GetCommands,
    PutCommands,
    /// The response to a tap or a command.
    Respond,
    EditAnswer,
    FollowUp,
}

impl Route {
    /// Whether it goes by an interaction's token, and so is outside the bot's rate limits.
    pub(super) fn is_interactions(self) -> bool {
        matches!(self, Self::Respond | Self::EditAnswer | Self::FollowUp)
    }
}

const ROUTES: [(Method, &str, Route); 31] = [
    (Method::GET, "gateway", Route::Gateway),
    (Method::GET, "gateway/bot", Route::GatewayBot),
    (Method::GET, "users/@me", Route::CurrentUser),
    (Method::PATCH, "users/@me", Route::EditCurrentUser),
    (Method::GET, "applications/@me", Route::Application),
    (Method::GET, "oauth2/applications/@me", Route::Application),
    (Method::POST, "users/@me/channels", Route::OpenDm),
    (Method::GET, "users/@me/guilds", Route::OwnServers),
    (Method::GET, "guilds/:server", Route::GetServer),
    (Method::GET, "guilds/:server/roles", Route::ServerRoles),
    (Method::GET, "guilds/:server/channels", Route::ServerChannels),
    (Method::GET, "guilds/:server/threads/active", Route::ActiveThreads),
    (Method::GET, "guilds/:server/members/:user", Route::GetMember),
    (Method::GET, "guilds/:server/voice-states/@me", Route::OwnVoiceState),
    (Method::GET, "guilds/:server/voice-states/:user", Route::GetVoiceState),
    (Method::GET, "channels/:channel/threads/archived/public", Route::ArchivedThreads),
    (Method::GET, "channels/:channel", Route::GetChannel),
    (Method::POST, "channels/:channel/typing", Route::Typing),
    (Method::GET, "channels/:channel/messages", Route::GetMessages),
    (Method::POST, "channels/:channel/messages", Route::CreateMessage),
    (Method::GET, "channels/:channel/messages/:message", Route::GetMessage),
    (Method::PATCH, "channels/:channel/messages/:message", Route::EditMessage),
    (Method::DELETE, "channels/:channel/messages/:message", Route::DeleteMessage),
    (Method::POST, "channels/:channel/messages/:message/threads", Route::StartThread),
    (Method::PUT, "channels/:channel/messages/:message/reactions/:emoji/@me", Route::React),
    (Method::DELETE, "channels/:channel/messages/:message/reactions/:emoji/@me", Route::Unreact),
    (Method::POST, "interactions/:tap/:token/callback", Route::Respond),
    (Method::GET, "applications/:application/commands", Route::GetCommands),
    (Method::PUT, "applications/:application/commands", Route::PutCommands),
    (Method::PATCH, "webhooks/:application/:token/messages/@original", Route::EditAnswer),
    (Method::POST, "webhooks/:application/:token", Route::FollowUp),
];

/// A route and its parameters. Those that it lacks are zero or empty.
pub struct Target {
    pub route: Route,
    pub server: u64,
    pub user: u64,
    pub channel: u64,
    pub message: u64,
    pub emoji: String,
    pub application: u64,
    pub tap: u64,
    pub token: String,
}

impl Target {
    /// `path` is percent-decoded, and relative to `/api/v10/`.
    pub fn parse(method: &Method, path: &str) -> Result<Self, Refusal> {
        let fits = |pattern: &str| {
            pattern.split('/').count() == path.split('/').count()
                && pattern.split('/').zip(path.split('/')).all(|(want, got)| want.starts_with(':') || want == got)
        };
        let fitting: Vec<_> = ROUTES.into_iter().filter(|(_, pattern, _)| fits(pattern)).collect();
        let refusal = if fitting.is_empty() { refusal::NO_SUCH_ROUTE } else { refusal::WRONG_METHOD };
        let (_, pattern, route) = fitting.into_iter().find(|(wanted, ..)| wanted == method).ok_or(refusal)?;
        let (emoji, token) = Default::default();
        let mut target =
            Self { route, server: 0, user: 0, channel: 0, message: 0, application: 0, tap: 0, emoji, token };
        for (name, value) in pattern.split('/').zip(path.split('/')) {
            match name {
                ":server" => target.server = super::form::parse_id("guild_id", value)?,
                ":user" => target.user = super::form::parse_id("user_id", value)?,
                ":channel" => target.channel = super::form::parse_id("channel_id", value)?,
                ":message" => target.message = super::form::parse_id("message_id", value)?,
                ":emoji" => value.clone_into(&mut target.emoji),
                ":application" => target.application = super::form::parse_id("application_id", value)?,
                ":tap" => target.tap = super::form::parse_id("interaction_id", value)?,
                ":token" => value.clone_into(&mut target.token),
                _ => {}
            }
        }
        Ok(target)
    }
}
