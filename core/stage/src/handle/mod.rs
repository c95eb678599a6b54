//! The handle through which Rust code starts and drives a stage. Its methods are grouped by file.

mod accounts;
mod commands;
mod faults;
mod inspect;
mod places;
mod speak;
mod taps;
mod voice;
mod voice_faults;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::routing::{any, get};
use axum::serve::ListenerExt;
pub use inspect::Thread;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};
use voice::EncryptionCheck;
pub use voice_faults::Rekey;

use crate::error::Result;
use crate::state::{Shared, State};
use crate::{RateLimit, gateway, rest};

/// A running stage. Clones share it, and it stops when the last one is dropped.
#[derive(Clone)]
pub struct Stage {
    pub(crate) shared: Arc<Shared>,
    address: SocketAddr,
    runtime: Handle,
    _running: Arc<(DropGuard, EncryptionCheck)>,
}

impl Stage {
    /// Starts with an empty world, on a free loopback port.
    pub async fn start() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let shutdown = CancellationToken::new();
        let state = Mutex::new(State::new(address));
        let shared = Arc::new(Shared { state, changed: watch::Sender::new(()), shutdown: shutdown.clone() });
        let routes = Router::new()
            .route("/", get(gateway::upgrade))
            .route("/api/v10/{*path}", any(rest::serve))
            .route("/attachments/{message}/{file}", get(rest::attachment))
            .fallback(rest::serve)
            .with_state(shared.clone());
        // Nagle's algorithm would delay small frames by 40 ms.
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        let server = axum::serve(listener, routes).with_graceful_shutdown(shutdown.clone().cancelled_owned());
        tokio::spawn(server.into_future());
        let _running = Arc::new((shutdown.drop_guard(), EncryptionCheck(shared.clone())));
        Ok(Self { shared, address, runtime: Handle::current(), _running })
    }

    /// What stands in for `https://discord.com`. REST is under `/api/v10`.
    pub fn api_url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// What `/gateway` names.
    pub fn gateway_url(&self) -> String {
        self.shared.state.lock().gateway.url.clone()
    }

    /// A fresh snowflake, for a caller with no id of its own.
    pub fn next_id(&self) -> u64 {
        self.shared.state.lock().world.ids.next()
    }

    /// For sockets opened from now on. It starts at Discord's 41.25 s.
    pub fn set_heartbeat_interval(&self, interval: Duration) {
        self.shared.change(|state| state.gateway.heartbeat_interval = interval);
    }

    /// Off at first. A limit also turns on Discord's 50 requests a second and 120 gateway commands a minute.
    pub fn set_rate_limit(&self, limit: Option<RateLimit>) {
        self.shared.change(|state| state.rate_limit = limit);
    }
}
