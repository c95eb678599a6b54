//! What an answer says about rate limits.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::Duration,
};

use reqwest::{StatusCode, header::HeaderMap};
use serde::Deserialize;

const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);
/// For a 429 that does not say.
const DEFAULT_HOLD: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Limits {
    /// Stands for `X-RateLimit-Bucket`.
    pub bucket: Option<u64>,
    pub quota: Option<Quota>,
    /// From a 429.
    pub hold: Option<Hold>,
    pub succeeded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quota {
    pub limit: u32,
    pub remaining: u32,
    pub reset_after: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hold {
    pub scope: Scope,
    pub time: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// Everything that this bot sends.
    Global,
    /// This bot's bucket, which several routes may share.
    Bucket,
    /// This one route in this one channel, whoever uses it.
    Resource,
}

#[derive(Deserialize)]
struct TooMany {
    retry_after: f64,
    #[serde(default)]
    global: bool,
}

impl Limits {
    pub fn read(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let text = |name: &str| headers.get(name)?.to_str().ok();
        let time = |name: &str| seconds(text(name)?.parse().ok()?);
        let bucket = text("x-ratelimit-bucket").map(|name| BuildHasherDefault::<DefaultHasher>::new().hash_one(name));
        let quota = || {
            Some(Quota {
                limit: text("x-ratelimit-limit")?.parse().ok()?,
                remaining: text("x-ratelimit-remaining")?.parse().ok()?,
                reset_after: time("x-ratelimit-reset-after")?,
            })
        };
        let hold = (status == StatusCode::TOO_MANY_REQUESTS).then(|| {
            let said = serde_json::from_slice::<TooMany>(body).ok();
            // One that is not in Discord's form comes from its firewall, which blocks every route.
            let global = said.as_ref().map_or(bucket.is_none(), |said| said.global);
            let scope = match text("x-ratelimit-scope") {
                _ if global || text("x-ratelimit-global") == Some("true") => Scope::Global,
                Some("global") => Scope::Global,
                Some("shared") => Scope::Resource,
                _ => Scope::Bucket,
            };
            // The header is rounded up to whole seconds.
            let time = said.and_then(|said| seconds(said.retry_after)).or_else(|| time("retry-after"));
            Hold { scope, time: time.unwrap_or(DEFAULT_HOLD) }
        });
        Self { bucket, quota: quota(), hold, succeeded: status.is_success() }
    }
}

fn seconds(seconds: f64) -> Option<Duration> {
    (seconds >= 0.0).then(|| Duration::from_secs_f64(seconds.min(LONGEST_WAIT.as_secs_f64())))
}
