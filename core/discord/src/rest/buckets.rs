//! One bot's rate limits, as a table: may this request go now, and if not, when?
//!
//! Discord names a route's bucket in its answers, and counts each bucket apart for each channel.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use greenroom_domain::ChannelId;
use tokio::time::Instant;

use super::{
    call::Kind,
    limits::{Limits, Scope},
};

pub const GLOBAL_LIMIT: usize = 50;
/// Typing and reactions go only while fewer than this have gone, which leaves the rest to posts.
pub const DECORATION_LIMIT: usize = 25;
/// A second, and a little for requests that arrive closer together than they left.
pub const GLOBAL_PERIOD: Duration = Duration::from_millis(1050);

#[derive(Default)]
pub struct Buckets {
    names: HashMap<Kind, u64>,
    windows: HashMap<Key, Window>,
    /// Within the last `GLOBAL_PERIOD`, oldest first.
    sent: VecDeque<Instant>,
    held_until: Option<Instant>,
}

type Key = (Bucket, Option<ChannelId>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Bucket {
    Route(Kind),
    Named(u64),
}

struct Window {
    limit: u32,
    remaining: u32,
    in_flight: u32,
    resets: Option<Instant>,
    held_until: Option<Instant>,
    /// How many answers have updated this.
    version: u64,
}

#[derive(Debug)]
pub struct Ticket {
    kind: Kind,
    key: Key,
    version: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Wait {
    Until(Instant),
    /// Only the answer to a request in flight can tell.
    ForAnswer,
}

impl Buckets {
    /// Every ticket must be settled.
    pub fn admit(&mut self, kind: Kind, channel: Option<ChannelId>, now: Instant) -> Result<Ticket, Wait> {
        while self.sent.pop_front_if(|sent| *sent + GLOBAL_PERIOD <= now).is_some() {}
        let allowed = if kind.is_decoration() { DECORATION_LIMIT } else { GLOBAL_LIMIT };
        let paced = self.sent.iter().nth_back(allowed - 1).map(|sent| *sent + GLOBAL_PERIOD);
        let route_hold = self.windows.get(&(Bucket::Route(kind), channel)).and_then(|window| window.held_until);

        let key = self.key(kind, channel);
        // Rather than grow, the table first forgets what no longer limits anything.
        if self.windows.len() == self.windows.capacity() && !self.windows.contains_key(&key) {
            self.windows.retain(|_, window| window.matters(now));
        }
        let window = self.windows.entry(key).or_default();
        if window.resets.take_if(|resets| *resets <= now).is_some() {
            window.remaining = window.limit;
        }
        let spent = window.resets.filter(|_| window.remaining == 0);
        let holds = [self.held_until, paced, route_hold, window.held_until, spent];
        if let Some(until) = holds.into_iter().flatten().max().filter(|until| *until > now) {
            return Err(Wait::Until(until));
        }
        if window.in_flight >= window.remaining {
            return Err(Wait::ForAnswer);
        }
        window.in_flight += 1;
        self.sent.push_back(now);
        Ok(Ticket { kind, key, version: window.version })
    }

    /// `limits` is absent when no answer came.
    pub fn settle(&mut self, ticket: &Ticket, limits: Option<&Limits>, now: Instant) {
        let channel = ticket.key.1;
        if let Some(window) = self.windows.get_mut(&ticket.key) {
            window.in_flight = window.in_flight.saturating_sub(1);
            if limits.is_none() && window.resets.is_some() {
                // Discord may well have counted it.
                window.remaining = window.remaining.saturating_sub(1);
            }
        }
        let Some(limits) = limits else { return };
        self.names.extend(limits.bucket.map(|name| (ticket.kind, name)));
        let key = self.key(ticket.kind, channel);
        let window = self.windows.entry(key).or_default();
        if let Some(quota) = limits.quota {
            // Answers to requests that overlapped can come in any order, and then the lowest count is the latest.
            let overlapped = window.resets.is_some() && (key != ticket.key || window.version != ticket.version);
            window.remaining = if overlapped { window.remaining.min(quota.remaining) } else { quota.remaining };
            window.resets = window.resets.filter(|_| overlapped).max(Some(now + quota.reset_after));
            window.limit = quota.limit.max(1);
            window.version += 1;
        } else if limits.succeeded && window.version == 0 {
            // A route without a limit of its own.
            (window.limit, window.remaining) = (u32::MAX, u32::MAX);
        }
        if let Some(hold) = limits.hold {
            let held_until = match hold.scope {
                Scope::Global => &mut self.held_until,
                Scope::Bucket => &mut window.held_until,
                Scope::Resource => {
                    &mut self.windows.entry((Bucket::Route(ticket.kind), channel)).or_default().held_until
                }
            };
            *held_until = Some(now + hold.time).max(*held_until);
        }
    }

    #[cfg(test)]
    pub fn size(&self) -> usize {
        self.windows.len()
    }

    fn key(&self, kind: Kind, channel: Option<ChannelId>) -> Key {
        (self.names.get(&kind).map_or(Bucket::Route(kind), |name| Bucket::Named(*name)), channel)
    }
}

impl Window {
    fn matters(&self, now: Instant) -> bool {
        self.in_flight > 0 || self.resets.max(self.held_until).is_some_and(|until| until > now)
    }
}

/// Until an answer gives the limit, one request goes at a time.
impl Default for Window {
    fn default() -> Self {
        Self { limit: 1, remaining: 1, in_flight: 0, resets: None, held_until: None, version: 0 }
    }
}
