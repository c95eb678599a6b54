//! What each of the gateway's close codes asks of a client.

use greenroom_domain::ports::Refusal;
use serenity::constants::close_codes::*;

use crate::token::Token;

const INVALID_API_VERSION: u16 = 4012;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    Resume,
    NewSession,
    GiveUp(Fatal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fatal {
    BadToken,
    NeedsSharding,
    IntentNotEnabled,
    /// Discord no longer takes what this version sends.
    Outdated(u16),
}

pub fn remedy(code: u16) -> Remedy {
    match code {
        NOT_AUTHENTICATED | INVALID_SEQUENCE | SESSION_TIMEOUT => Remedy::NewSession,
        AUTHENTICATION_FAILED => Remedy::GiveUp(Fatal::BadToken),
        SHARDING_REQUIRED => Remedy::GiveUp(Fatal::NeedsSharding),
        DISALLOWED_GATEWAY_INTENTS => Remedy::GiveUp(Fatal::IntentNotEnabled),
        INVALID_SHARD | INVALID_API_VERSION | INVALID_GATEWAY_INTENTS => Remedy::GiveUp(Fatal::Outdated(code)),
        // Trying costs nothing: if the session is gone, Discord says so.
        _ => Remedy::Resume,
    }
}

impl Fatal {
    pub fn refuse(self, token: &Token) -> Refusal {
        let variable = token.variable();
        Refusal(match self {
            Self::BadToken => return token.reject(),
            Self::IntentNotEnabled => format!(
                "Discord does not let this bot read messages (close code 4014). In the Discord developer portal, open \
                 the application whose token is in {variable}, and under Bot, Privileged Gateway Intents, turn on \
                 Message Content Intent."
            ),
            Self::NeedsSharding => format!(
                "The bot whose token is in {variable} is in more servers than one connection may serve (close code \
                 4011), and Greenroom does not shard. Keep it under 2,500 servers."
            ),
            Self::Outdated(code) => format!(
                "Discord refused the API version, intents or shard that Greenroom asked for (close code {code}). \
                 Check discord.api_url, and update Greenroom."
            ),
        })
    }
}
