//! Why a request failed, and how to say that to the operator.

use std::time::Duration;

use greenroom_domain::ports::{Refusal, SendError};
use reqwest::StatusCode;
use serde_json::Value;
use serenity::model::Permissions;

use super::call::{Call, Kind};

/// Discord's JSON error codes.
pub mod codes {
    pub const UNKNOWN_CHANNEL: u64 = 10003;
    pub const UNKNOWN_SERVER: u64 = 10004;
    pub const UNKNOWN_MEMBER: u64 = 10007;
    pub const UNKNOWN_MESSAGE: u64 = 10008;
    pub const UNKNOWN_USER: u64 = 10013;
    pub const MISSING_ACCESS: u64 = 50001;
    pub const MISSING_PERMISSIONS: u64 = 50013;
    pub const SYSTEM_MESSAGE: u64 = 50021;
    pub const REPLY_NEEDS_HISTORY: u64 = 160002;
    pub const THREAD_EXISTS: u64 = 160004;
}

const MAX_QUOTED: usize = 300;

#[derive(Debug)]
pub enum Failure {
    /// No request can succeed with this token or URL.
    Login(Refusal),
    Rejected {
        status: StatusCode,
        body: Value,
    },
    /// For how long, if that is known.
    RateLimited(Option<Duration>),
    /// Not sent: to keep the count of invalid requests down, or because the token is not this node's.
    Shed(String),
    /// A server error, or no answer.
    Outage(String),
    /// Completes "Discord's answer …".
    Unreadable(String),
}

impl Failure {
    pub fn rejected(status: StatusCode, body: &str) -> Self {
        Self::Rejected { status, body: serde_json::from_str(body).unwrap_or_default() }
    }

    pub fn code(&self) -> Option<u64> {
        match self {
            Self::Rejected { body, .. } => body["code"].as_u64(),
            _ => None,
        }
    }

    /// Whether the same text might be accepted as a plain post.
    pub fn is_about_the_reply(&self) -> bool {
        matches!(self.code(), Some(codes::REPLY_NEEDS_HISTORY | codes::SYSTEM_MESSAGE))
            || matches!(self, Self::Rejected { body, .. } if !body["errors"]["message_reference"].is_null())
    }

    /// `needed` is what the call takes, and `missing` the part of it that the bot is known to lack.
    pub fn explain(self, call: &Call, needed: Permissions, missing: Permissions) -> SendError {
        let place = call.channel.map(|channel| format!(" channel {channel}")).unwrap_or_default();
        let failed = format!("could not {}{place}", purpose(call.kind));
        let code = self.code();
        match self {
            Self::Login(refusal) => SendError::Refused(refusal.0),
            Self::Outage(why) | Self::Shed(why) => SendError::Unavailable(format!("{failed}: {why}")),
            Self::Unreadable(why) => SendError::Unavailable(format!("{failed}: Discord's answer {why}")),
            Self::RateLimited(time) => {
                let time = time.map(|time| format!(" for another {time:.1?}")).unwrap_or_default();
                SendError::Unavailable(format!("{failed}: Discord's rate limit holds{time}"))
            }
            Self::Rejected { status, body } => match code {
                Some(codes::UNKNOWN_SERVER) => SendError::Gone(format!("{failed}: the server does not exist")),
                Some(codes::UNKNOWN_CHANNEL) => SendError::Gone(format!("{failed}: the channel does not exist")),
                Some(codes::UNKNOWN_MESSAGE) => SendError::Gone(format!("{failed}: the message does not exist")),
                Some(codes::MISSING_ACCESS | codes::MISSING_PERMISSIONS) if !needed.is_empty() => {
                    let lack = match missing.is_empty() {
                        true => format!("needs {needed}"),
                        false => format!("lacks {missing}"),
                    };
                    SendError::Refused(format!(
                        "{failed}: the bot {lack} there. Grant that to its role in the channel's permissions."
                    ))
                }
                Some(code) if code != 0 => SendError::Refused(format!("{failed}: {} (error {code})", quote(&body))),
                _ => SendError::Refused(format!("{failed}: the answer was HTTP {status}; check discord.api_url")),
            },
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Login(refusal)
    }
}

fn purpose(kind: Kind) -> &'static str {
    match kind {
        Kind::Gateway => "ask Discord for its gateway",
        Kind::Channel => "look up",
        Kind::Channels => "list a server's channels",
        Kind::ActiveThreads => "list a server's threads",
        Kind::ArchivedThreads => "list the archived threads of",
        Kind::Member => "look up a member",
        Kind::History => "read the history of",
        Kind::OpenDm => "open a DM",
        Kind::Avatar => "change the avatar",
        Kind::Post => "post in",
        Kind::Edit => "edit a message in",
        Kind::Respond => "respond to a button in",
        Kind::Account => "ask Discord who the bot is",
        Kind::Application => "read the application's settings",
        Kind::Servers => "list the bot's servers",
        Kind::Server => "look up a server",
        Kind::Commands => "list the bot's slash commands",
        Kind::Register => "register slash commands",
        Kind::Acknowledge => "acknowledge a command in",
        Kind::Answer | Kind::FollowUp => "answer a command in",
        Kind::Delete => "delete a message in",
        Kind::OpenThread => "open a thread in",
        Kind::Typing => "show typing in",
        Kind::React => "add a reaction in",
        Kind::Unreact => "remove a reaction in",
    }
}

/// Discord's own words, on one short line.
fn quote(body: &Value) -> String {
    let details = body.get("errors").map(|errors| format!(" {errors}")).unwrap_or_default();
    let said = format!("Discord said: {}{details}", body["message"].as_str().unwrap_or_default());
    said.chars().filter(|c| !c.is_control()).take(MAX_QUOTED).collect()
}
