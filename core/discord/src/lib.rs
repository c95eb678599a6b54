//! Discord's gateway and REST API, behind the `DiscordLinks` port.
//!
//! The rules (`gateway::machine`, `rest::buckets`, `directory`) know no socket and no clock. A link spawns nothing:
//! its work happens inside the future that the caller holds.

mod backoff;
mod delivery;
mod directory;
mod gateway;
mod history;
mod keeper;
mod link;
mod memo;
mod rest;
mod sending;
mod survey;
mod token;
mod transport;
mod voice;
mod wire;

use std::sync::Arc;

use greenroom_domain::ports::{DiscordLink, DiscordLinks, Login};

use crate::{directory::PrivateThreads, link::Link, rest::InvalidRequests, transport::Transport};

/// Makes each bot's link. All of them share one HTTP client, one TLS configuration and one count of the
/// requests that Discord refused, so a process should have only one of these.
pub struct Discord {
    transport: Transport,
    private_threads: PrivateThreads,
    invalid_requests: InvalidRequests,
}

impl Discord {
    /// Reads the system's root certificates, and contacts nobody.
    pub fn new() -> Result<Self, SetupError> {
        Ok(Self {
            transport: Transport::new()?,
            private_threads: PrivateThreads::default(),
            invalid_requests: InvalidRequests::default(),
        })
    }
}

impl DiscordLinks for Discord {
    fn link(&self, login: Login) -> Arc<dyn DiscordLink> {
        Arc::new(Link::new(login, self))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the client for Discord could not be set up: {0}")]
pub struct SetupError(String);
