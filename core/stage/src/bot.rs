//! A bot that can log in: its settings, its counters and the faults aimed at it.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::rest::Buckets;
use crate::world::AccountKind;
use crate::{Failure, Presence, Route};

pub(crate) const DAILY_SESSION_STARTS: u32 = 1000;
const DAY: Duration = Duration::from_secs(24 * 3600);

/// An account with a token, for [`Stage::add_bot`](crate::Stage::add_bot).
#[derive(Clone)]
pub struct Bot {
    pub(crate) id: u64,
    pub(crate) name: String,
    pub(crate) token: String,
    pub(crate) message_content: bool,
    pub(crate) kind: AccountKind,
}

impl Bot {
    /// A bot that is granted the Message Content intent.
    pub fn new(id: u64, name: impl Into<String>, token: impl Into<String>) -> Self {
        Self { id, name: name.into(), token: token.into(), message_content: true, kind: AccountKind::Bot }
    }

    /// Whether the Message Content intent is switched on in its developer portal.
    pub fn message_content(self, granted: bool) -> Self {
        Self { message_content: granted, ..self }
    }

    /// Others see it as a human, so that a bot library can play a person. Discord has no such account.
    pub fn posing_as_human(self) -> Self {
        Self { kind: AccountKind::Human, ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BotStats {
    /// Every IDENTIFY with its token, accepted or not.
    pub identifies: u32,
    /// Every RESUME with its token, accepted or not.
    pub resumes: u32,
    /// Sessions that were begun or resumed while another of its sessions had an open socket. Both then get its events.
    pub overlaps: u32,
    /// RESUMEs of a session whose socket was still open, and which lost it.
    pub takeovers: u32,
    pub heartbeats: u64,
    pub connected: bool,
}

#[derive(Default)]
pub(crate) struct BotState {
    /// Absent once Discord has reset it.
    pub token: Option<String>,
    pub message_content: bool,
    pub session_starts: SessionStarts,
    pub stats: BotStats,
    pub avatar: Option<Vec<u8>>,
    pub avatar_changes: u32,
    pub presence: Presence,
    /// As Discord lists them.
    pub commands: Vec<serde_json::Value>,
    pub commands_created: usize,
    pub requests: HashMap<Route, usize>,
    pub nonces: VecDeque<UsedNonce>,
    pub buckets: Buckets,
    pub holds_events: bool,
    pub duplicates_events: bool,
    /// Each with the number of requests that it has yet to spoil.
    pub failures: HashMap<Route, VecDeque<(Failure, u32)>>,
    /// Cancelled on release.
    pub held_routes: HashMap<Route, CancellationToken>,
}

pub(crate) struct UsedNonce {
    pub nonce: String,
    pub message: u64,
    pub at: Instant,
}

/// The day's allowance of IDENTIFYs.
pub(crate) struct SessionStarts {
    pub remaining: u32,
    pub resets: Instant,
}

impl Default for SessionStarts {
    fn default() -> Self {
        Self { remaining: DAILY_SESSION_STARTS, resets: Instant::now() + DAY }
    }
}

impl SessionStarts {
    pub fn reset_after(&mut self, time: Duration) {
        self.resets = Instant::now() + time.min(DAY);
    }
}

impl BotState {
    /// Refilled, if its day is over.
    pub fn session_starts(&mut self) -> &mut SessionStarts {
        if self.session_starts.resets <= Instant::now() {
            self.session_starts = SessionStarts::default();
        }
        &mut self.session_starts
    }

    pub fn take_failure(&mut self, route: Route) -> Option<Failure> {
        let queue = self.failures.get_mut(&route)?;
        let (failure, times) = queue.pop_front()?;
        if times > 1 {
            queue.push_front((failure, times - 1));
        }
        Some(failure)
    }
}
