//! The count of invalid requests: 401, 403 and 429. At 10,000 in ten minutes Discord bans the address, and with it
//! every bot here.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use parking_lot::Mutex;
use reqwest::StatusCode;
use tokio::time::Instant;

use super::limits::{Limits, Scope};

pub const WINDOW: Duration = Duration::from_secs(600);

/// At which counts a request is no longer sent.
struct Thresholds {
    /// Of one bot. Far below `all`, so that no bot can use up the others' share.
    own: usize,
    /// Of all bots. From here on, only those that have caused next to none may send.
    crowded: usize,
    /// Of all bots. The rest is left for requests in flight, and for a process that ran just before.
    all: usize,
}

const DECORATION: Thresholds = Thresholds { own: 100, crowded: 1000, all: 2000 };
const ESSENTIAL: Thresholds = Thresholds { own: 1000, crowded: 3000, all: 5000 };
const NEXT_TO_NONE: usize = 3;

/// The whole process's.
#[derive(Clone, Default)]
pub struct InvalidRequests(Arc<Mutex<Tally>>);

/// One bot's part in them.
pub struct Share {
    all: InvalidRequests,
    own: Mutex<Tally>,
}

/// Oldest first.
#[derive(Default)]
struct Tally(VecDeque<Instant>);

impl InvalidRequests {
    pub fn share(&self) -> Share {
        Share { all: self.clone(), own: Mutex::default() }
    }
}

impl Share {
    pub fn afford(&self, is_decoration: bool, now: Instant) -> Result<(), String> {
        let at = if is_decoration { DECORATION } else { ESSENTIAL };
        let (own, all) = (self.own.lock().count(now), self.all.0.lock().count(now));
        if own < at.own && all < at.all && (all < at.crowded || own < NEXT_TO_NONE) {
            return Ok(());
        }
        Err(format!(
            "Discord has refused {own} requests of this bot and {all} of all bots in ten minutes, and bans an address \
             at 10,000 invalid requests. Check the bots' permissions"
        ))
    }

    pub fn note(&self, status: StatusCode, limits: &Limits, now: Instant) {
        if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
            || limits.hold.is_some_and(|hold| hold.scope != Scope::Resource)
        {
            self.own.lock().0.push_back(now);
            self.all.0.lock().0.push_back(now);
        }
    }
}

impl Tally {
    fn count(&mut self, now: Instant) -> usize {
        while self.0.pop_front_if(|at| *at + WINDOW <= now).is_some() {}
        self.0.len()
    }
}
