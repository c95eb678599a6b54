//! One bot's REST requests: each waits for its rate limit, is retried a bounded number of times and has a deadline.

mod buckets;
mod buttons;
mod call;
mod callback;
mod commands;
mod download;
mod failure;
mod invalid;
mod limits;
mod pluralkit;
#[cfg(test)]
mod tests;
mod uploads;

use std::{
    pin::pin,
    sync::{Arc, OnceLock},
    time::Duration,
};

use greenroom_domain::ports::{Refusal, SendGate};
use parking_lot::Mutex;
use reqwest::{
    Response, StatusCode, Url,
    header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE},
};
use serde::de::DeserializeOwned;
use tokio::{
    sync::Notify,
    time::{Instant, sleep, timeout_at},
};

use self::{
    buckets::{Buckets, Ticket, Wait},
    invalid::Share,
    limits::Limits,
};
pub use self::{
    call::{Call, Kind},
    failure::{Failure, codes},
    invalid::InvalidRequests,
};
use crate::{backoff::Backoff, token::Token, transport::root_cause};

const ATTEMPT_DEADLINE: Duration = Duration::from_secs(10);
const RETRY: Backoff = Backoff { base: Duration::from_millis(500), ceiling: Duration::from_secs(4) };

pub struct Rest {
    http: reqwest::Client,
    /// Absent if `api_url` is no HTTP URL.
    api: Option<Url>,
    token: Arc<Token>,
    buckets: Mutex<Buckets>,
    answered: Notify,
    invalid: Share,
    gate: OnceLock<Arc<dyn SendGate>>,
}

impl Rest {
    pub fn new(http: reqwest::Client, api_url: &str, token: Arc<Token>, invalid: &InvalidRequests) -> Self {
        let api = Url::parse(api_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let (buckets, answered, gate) = Default::default();
        Self { http, api, token, buckets, answered, invalid: invalid.share(), gate }
    }

    pub fn guard(&self, gate: Arc<dyn SendGate>) {
        self.gate.get_or_init(|| gate);
    }

    /// Returns how long the gate took, which is no time of Discord's.
    pub async fn pass_gate(&self) -> Result<Duration, String> {
        let Some(gate) = self.gate.get() else { return Ok(Duration::ZERO) };
        let began = Instant::now();
        gate.pass().await.map(|()| began.elapsed())
    }

    /// Finds, with no request, what would make every request fail.
    pub fn check_login(&self) -> Result<(), Refusal> {
        self.api()?;
        self.token.header().map(drop)
    }

    /// Whether a request may go, given how many Discord has lately refused.
    pub fn afford(&self, is_decoration: bool) -> Result<(), String> {
        self.invalid.afford(is_decoration, Instant::now())
    }

    pub fn is_encrypted(&self) -> bool {
        self.api.as_ref().is_some_and(|api| api.scheme() == "https")
    }

    pub async fn fetch<T: DeserializeOwned>(&self, call: &Call) -> Result<T, Failure> {
        serde_json::from_slice(&self.send(call).await?)
            .map_err(|error| Failure::Unreadable(self.token.mask(&format!("could not be parsed: {error}"))))
    }

    /// Returns the body of a successful answer. Every call is safe to repeat, a post because of its nonce.
    pub async fn send(&self, call: &Call) -> Result<Vec<u8>, Failure> {
        let effort = call.kind.effort();
        let mut deadline = Instant::now() + effort.deadline;
        let (mut attempts, mut outages) = (0, 0);
        loop {
            self.check_login()?;
            let admission = self.admit(call, if effort.waits { deadline } else { Instant::now() }).await?;
            // After every wait, and before every attempt.
            deadline += self.pass_gate().await.map_err(Failure::Shed)?;
            // An upload may need all of its time.
            let until = if call.files.is_empty() { deadline.min(Instant::now() + ATTEMPT_DEADLINE) } else { deadline };
            let attempt = timeout_at(until, self.attempt(call, admission));
            let failure = match attempt.await {
                Ok(Ok(body)) => return Ok(body),
                Ok(Err(failure)) => failure,
                Err(_) => Failure::Outage("no answer came in time".into()),
            };
            attempts += 1;
            let pause = match failure {
                // The buckets know how long to wait.
                Failure::RateLimited(_) => Duration::ZERO,
                Failure::Outage(_) => {
                    outages += 1;
                    RETRY.delay(outages - 1, &mut rand::rng())
                }
                _ => return Err(failure),
            };
            if attempts >= effort.attempts || Instant::now() + pause >= deadline {
                return Err(failure);
            }
            tracing::debug!(request = ?call.kind, ?failure, "trying a request to Discord again");
            sleep(pause).await;
        }
    }

    /// Fails at once if the wait is known to last beyond `deadline`.
    async fn admit(&self, call: &Call, deadline: Instant) -> Result<Admission<'_>, Failure> {
        loop {
            let mut answered = pin!(self.answered.notified());
            answered.as_mut().enable();
            self.afford(call.kind.is_decoration()).map_err(Failure::Shed)?;
            let now = Instant::now();
            let admitted = self.buckets.lock().admit(call.kind, call.channel, now);
            let until = match admitted {
                Ok(ticket) => return Ok(Admission { rest: self, ticket, limits: None }),
                Err(Wait::Until(until)) if until > deadline => return Err(Failure::RateLimited(Some(until - now))),
                Err(Wait::Until(until)) => until,
                Err(Wait::ForAnswer) if now >= deadline => return Err(Failure::RateLimited(None)),
                Err(Wait::ForAnswer) => deadline,
            };
            let _ = timeout_at(until, answered).await;
        }
    }

    async fn attempt(&self, call: &Call, mut admission: Admission<'_>) -> Result<Vec<u8>, Failure> {
        let mut url = self.url(&call.path)?;
        url.set_query(call.query.as_deref());
        // Asked for only now, since the token may have been rejected during the wait.
        let request = self.http.request(call.kind.method(), url).header(AUTHORIZATION, self.token.header()?);
        let request = match &call.body {
            Some(body) if !call.files.is_empty() => request.multipart(uploads::form(body.clone(), &call.files)),
            Some(body) => request.header(CONTENT_TYPE, "application/json").body(body.clone()),
            None if call.kind.method().is_safe() => request,
            None => request.header(CONTENT_LENGTH, 0),
        };
        let mut response = request.send().await.map_err(outage)?;
        let status = response.status();
        if status == StatusCode::UNAUTHORIZED {
            self.invalid.note(status, &Limits::default(), Instant::now());
            return Err(self.token.reject().into());
        }
        let mib = call.kind.limit_mib();
        let body = read_body(&mut response, mib << 20).await.map_err(outage);
        let body =
            body.and_then(|body| body.ok_or_else(|| Failure::Unreadable(format!("was over the limit of {mib} MiB"))));
        let limits = Limits::read(status, response.headers(), body.as_deref().unwrap_or_default());
        self.invalid.note(status, &limits, Instant::now());
        match admission.limits.insert(limits).hold {
            Some(hold) => Err(Failure::RateLimited(Some(hold.time))),
            None if status.is_success() => body,
            None if status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT => {
                Err(Failure::Outage(format!("the answer was HTTP {status}")))
            }
            None => Err(Failure::rejected(status, &self.token.mask(&String::from_utf8_lossy(&body?)))),
        }
    }

    fn url(&self, path: &str) -> Result<Url, Refusal> {
        let mut url = self.api()?.clone();
        url.set_path(&format!("{}{path}", url.path().trim_end_matches('/')));
        Ok(url)
    }

    fn api(&self) -> Result<&Url, Refusal> {
        let why = "discord.api_url must be an http:// or https:// URL. Remove it to use Discord itself.";
        self.api.as_ref().ok_or_else(|| Refusal(why.into()))
    }
}

/// A place in a bucket, given back however the request ends.
struct Admission<'a> {
    rest: &'a Rest,
    ticket: Ticket,
    limits: Option<Limits>,
}

impl Drop for Admission<'_> {
    fn drop(&mut self) {
        self.rest.buckets.lock().settle(&self.ticket, self.limits.as_ref(), Instant::now());
        self.rest.answered.notify_waiters();
    }
}

/// Gives nothing as soon as the body is known to be over `limit` bytes.
async fn read_body(response: &mut Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    if response.content_length().is_some_and(|length| length > limit as u64) {
        return Ok(None);
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

fn outage(error: reqwest::Error) -> Failure {
    Failure::Outage(root_cause(&error.without_url()))
}
