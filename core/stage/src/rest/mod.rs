//! REST under `/api/v10`: a request is authenticated, then passes the faults and the rate limit, then takes effect.

mod accounts;
mod avatar;
mod call;
mod channels;
mod commands;
mod components;
mod files;
mod form;
mod limits;
mod messages;
mod refusal;
mod responses;
mod route;
mod servers;
mod uploads;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{self, FromRequestParts, Path, Query};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use call::Call;
pub use files::attachment;
pub use limits::{Buckets, RateLimit, Window};
use refusal::Refusal;
pub use route::Route;
use route::Target;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::Activity;
use crate::state::{Shared, State};

const BODY_LIMIT: usize = 1024 * 1024;
const BODY_DEADLINE: Duration = Duration::from_secs(30);
const HOLD_DEADLINE: Duration = Duration::from_secs(600);

/// What [`Stage::fail`](crate::Stage::fail) does to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// A 429. The request has no effect.
    RateLimited { retry_after: Duration, global: bool },
    /// This status, such as 502. The request has no effect.
    Status(u16),
    /// The request takes effect, and the connection is cut before any response.
    LoseResponse,
}

struct Request {
    target: Result<Target, Refusal>,
    headers: HeaderMap,
    query: HashMap<String, String>,
    /// Absent if it was too long or never finished.
    body: Option<Bytes>,
}

#[derive(Default)]
struct Answer {
    /// Absent if it is to be lost.
    response: Option<Response>,
    held_until: Option<CancellationToken>,
}

pub async fn serve(extract::State(shared): extract::State<Arc<Shared>>, request: extract::Request) -> Response {
    let (mut parts, body) = request.into_parts();
    let path = Path::<String>::from_request_parts(&mut parts, &()).await;
    let target = path.map_err(|_| refusal::NO_SUCH_ROUTE).and_then(|path| Target::parse(&parts.method, &path));
    let limit = match target.as_ref().map(|target| target.route) {
        Ok(Route::EditCurrentUser) => avatar::BODY_LIMIT,
        Ok(Route::CreateMessage) if uploads::boundary(&parts.headers).is_some() => uploads::BODY_LIMIT,
        _ => BODY_LIMIT,
    };
    let request = Request {
        target,
        query: Query::try_from_uri(&parts.uri).map(|Query(query)| query).unwrap_or_default(),
        headers: parts.headers,
        body: timeout(BODY_DEADLINE, to_bytes(body, limit)).await.ok().and_then(Result::ok),
    };
    let answer = shared.change(|state| state.answer(&request));
    if let Some(release) = answer.held_until {
        shared.shutdown.run_until_cancelled(timeout(HOLD_DEADLINE, release.cancelled())).await;
    }
    let mut response = answer.response.unwrap_or_else(cut_connection);
    // Clients take a 429 without this for a ban by Cloudflare.
    response.headers_mut().insert(header::VIA, HeaderValue::from_static("1.1 google"));
    response
}

/// A body that fails at once makes the server drop the connection with the head still unsent.
fn cut_connection() -> Response {
    Body::from_stream(futures::stream::iter([Err::<Bytes, _>("the response is lost")])).into_response()
}

impl State {
    fn answer(&mut self, request: &Request) -> Answer {
        let authorization = request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let caller = authorization.and_then(|value| self.bot_with_token(value.strip_prefix("Bot ")?)).map(|(id, _)| id);
        let response = match (&request.target, caller) {
            // An interaction's own token is all the authority that its responses need.
            (Ok(target), _) if target.route.is_interactions() => match self.bot_asked(target) {
                Ok(bot) => return self.answer_bot(bot, target, request),
                Err(refusal) => self.refuse(caller, Some(target.route), refusal),
            },
            (Ok(target), Some(bot)) => return self.answer_bot(bot, target, request),
            (Ok(target), None) if target.route == Route::Gateway => Json(self.gateway_location()).into_response(),
            (Ok(target), None) => self.refuse(None, Some(target.route), refusal::UNAUTHORIZED),
            (Err(refusal), _) => self.refuse(caller, None, refusal.clone()),
        };
        Answer { response: Some(response), held_until: None }
    }

    fn bot_asked(&mut self, target: &Target) -> Result<u64, Refusal> {
        let used = self.uses.with_token(&target.token);
        if target.route != Route::Respond {
            return used.map(|used| used.bot).ok_or(refusal::INVALID_WEBHOOK_TOKEN);
        }
        let tapped = self.taps.get(target.tap).filter(|tap| tap.token == target.token).map(|tap| tap.bot);
        tapped.or(used.filter(|used| used.id == target.tap).map(|used| used.bot)).ok_or(refusal::UNKNOWN_INTERACTION)
    }

    fn answer_bot(&mut self, bot: u64, target: &Target, request: &Request) -> Answer {
        let route = target.route;
        let Some(caller) = self.bots.get_mut(&bot) else { return Answer::default() };
        *caller.requests.entry(route).or_default() += 1;
        let failure = caller.take_failure(route);
        let held_until = caller.held_routes.get(&route).cloned();
        let (headers, admitted) = match failure {
            Some(Failure::RateLimited { retry_after, global }) => limits::injected(route, retry_after, global),
            Some(Failure::Status(status)) => (HeaderMap::new(), Err(Refusal::status(status))),
            _ if route.is_interactions() => (HeaderMap::new(), Ok(())),
            Some(Failure::LoseResponse) | None => caller.buckets.admit(target, self.rate_limit),
        };
        let response = match admitted.and_then(|()| Call { state: self, bot, target, request }.perform()) {
            Ok(Some((status, body))) => (status, Json(body)).into_response(),
            Ok(None) => StatusCode::NO_CONTENT.into_response(),
            Err(refusal) => self.refuse(Some(bot), Some(route), refusal),
        };
        if held_until.is_some() {
            self.log.record(Activity::ResponseHeld { bot, route });
        }
        let lost = failure == Some(Failure::LoseResponse);
        if lost {
            self.log.record(Activity::ResponseLost { bot, route });
        }
        Answer { response: (!lost).then(|| (headers, response).into_response()), held_until }
    }

    fn refuse(&mut self, bot: Option<u64>, route: Option<Route>, refusal: Refusal) -> Response {
        self.log.record(Activity::Refused { bot, route, status: refusal.status, code: refusal.code });
        refusal.into_response()
    }

    fn gateway_location(&self) -> serde_json::Value {
        serde_json::json!({ "url": self.gateway.url })
    }
}
