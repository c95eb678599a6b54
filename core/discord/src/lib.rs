//! Discord's gateway and REST API, behind the `DiscordLinks` port.
//!
//! The rules (`gateway::machine`, `rest::buckets`, `directory`) know no socket and no clock. A link spawns nothing:
//! its work happens inside the future that the caller holds.

mod backoff;
mod delivery;
mod directory;
mod gateway;
mod link;
mod rest;
mod sending;
mod token;
mod transport;
mod wire;

use std::sync::Arc;

use greenroom_domain::ports::{DiscordLink, DiscordLinks, Login};

use crate::{directory::PrivateThreads, link::Link, transport::Transport};

/// Makes each bot's link. All of them share one HTTP client and one TLS configuration.
pub struct Discord {
    transport: Transport,
    private_threads: PrivateThreads,
}

impl Discord {
    /// Reads the system's root certificates, and contacts nobody.
    pub fn new() -> Result<Self, SetupError> {
        Ok(Self { transport: Transport::new()?, private_threads: PrivateThreads::default() })
    }
}

impl DiscordLinks for Discord {
    fn link(&self, login: Login) -> Arc<dyn DiscordLink> {
        Arc::new(Link::new(login, self.transport.clone(), self.private_threads.clone()))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the client for Discord could not be set up: {0}")]
pub struct SetupError(String);
