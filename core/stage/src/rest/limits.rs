//! Rate limits: fixed windows per bot, route and channel, and the headers that describe them.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use axum::http::{HeaderMap, HeaderName, HeaderValue};
use tokio::time::Instant;

use super::refusal::Refusal;
use super::route::{Route, Target};

const GLOBAL_LIMIT: RateLimit = RateLimit { requests: 50, per: Duration::from_secs(1) };

/// What one bot may send to one route in one channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RateLimit {
    pub requests: u32,
    pub per: Duration,
}

#[derive(Default)]
pub struct Buckets {
    global: Window,
    routes: HashMap<(Route, u64), Window>,
}

#[derive(Default)]
pub struct Window {
    opened: Option<Instant>,
    used: u32,
}

pub struct Allowance {
    pub admitted: bool,
    remaining: u32,
    resets_after: Duration,
}

type Admission = (HeaderMap, Result<(), Refusal>);

impl Buckets {
    pub(super) fn admit(&mut self, target: &Target, limit: Option<RateLimit>) -> Admission {
        let Some(limit) = limit else { return (HeaderMap::new(), Ok(())) };
        let global = self.global.take(GLOBAL_LIMIT);
        if !global.admitted {
            return too_many(HeaderMap::new(), global.resets_after, true);
        }
        self.routes.retain(|_, window| window.is_open(limit));
        let allowance = self.routes.entry((target.route, target.channel.max(target.server))).or_default().take(limit);
        let headers = bucket_headers(target.route, limit.requests, &allowance);
        if allowance.admitted { (headers, Ok(())) } else { too_many(headers, allowance.resets_after, false) }
    }
}

impl Window {
    pub fn take(&mut self, limit: RateLimit) -> Allowance {
        if !self.is_open(limit) {
            *self = Self::default();
        }
        let opened = *self.opened.get_or_insert_with(Instant::now);
        let admitted = self.used < limit.requests;
        self.used += u32::from(admitted);
        let remaining = limit.requests.saturating_sub(self.used);
        Allowance { admitted, remaining, resets_after: limit.per.saturating_sub(opened.elapsed()) }
    }

    fn is_open(&self, limit: RateLimit) -> bool {
        self.opened.is_some_and(|opened| opened.elapsed() < limit.per)
    }
}

pub(super) fn injected(route: Route, retry_after: Duration, global: bool) -> Admission {
    let spent = Allowance { admitted: false, remaining: 0, resets_after: retry_after };
    too_many(if global { HeaderMap::new() } else { bucket_headers(route, 5, &spent) }, retry_after, global)
}

fn too_many(mut headers: HeaderMap, retry_after: Duration, global: bool) -> Admission {
    set(&mut headers, "retry-after", seconds(retry_after).ceil());
    set(&mut headers, "x-ratelimit-scope", if global { "global" } else { "user" });
    if global {
        set(&mut headers, "x-ratelimit-global", true);
    }
    (headers, Err(Refusal::rate_limited(seconds(retry_after), global)))
}

fn bucket_headers(route: Route, limit: u32, allowance: &Allowance) -> HeaderMap {
    let mut bucket = DefaultHasher::new();
    route.hash(&mut bucket);
    let (now, wait) = (jiff::Timestamp::now().as_duration().as_secs_f64(), seconds(allowance.resets_after));
    let mut headers = HeaderMap::new();
    set(&mut headers, "x-ratelimit-bucket", format!("{:016x}", bucket.finish()));
    set(&mut headers, "x-ratelimit-limit", limit);
    set(&mut headers, "x-ratelimit-remaining", allowance.remaining);
    set(&mut headers, "x-ratelimit-reset", format!("{:.3}", now + wait));
    set(&mut headers, "x-ratelimit-reset-after", format!("{wait:.3}"));
    headers
}

/// Rounded up to the millisecond, so that a client that waits this long is never early.
fn seconds(wait: Duration) -> f64 {
    wait.as_nanos().div_ceil(1_000_000) as f64 / 1000.0
}

fn set(headers: &mut HeaderMap, name: &'static str, value: impl ToString) {
    if let Ok(value) = HeaderValue::try_from(value.to_string()) {
        headers.insert(HeaderName::from_static(name), value);
    }
}
