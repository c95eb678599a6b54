//! `/api`, behind a token or a session.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::HttpBody,
    extract::{DefaultBodyLimit, FromRequest, Path, Query, Request, State, rejection::JsonRejection},
    http::{HeaderValue, StatusCode, header},
    middleware::{self, Next},
    response::Response,
    routing::{get, post},
};
use greenroom_domain::{
    BotKey, Drained, FleetStatus, HoldChange, Holds, MessageId, VoiceOrder,
    ports::{Control, MessageReport, TrafficCursor, TrafficPage},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{
    Site,
    access::authorize,
    archive, dashboard, features,
    refusal::{Refusal, to_the_end},
    sign_in,
};

/// A restore has its own limit, and `/voice` and `/drain` read a small body. The others put up with a small one, since
/// some clients always send one.
const MAX_BODY_BYTES: u64 = 64 << 10;
const BODY_WITHIN: Duration = Duration::from_secs(10);

type Fleet = State<Arc<dyn Control>>;
pub type Answer<T = Value> = Result<Json<T>, Refusal>;

pub fn routes(site: &Site) -> Router {
    Router::new()
        .route("/status", get(status))
        .route("/idle", get(idle))
        .route("/reload", post(reload))
        .route("/rollback", post(roll_back))
        .route("/messages/{id}", get(message))
        .route("/traffic", get(traffic))
        .route("/bots/{bot}/pause", post(async |fleet, Path(bot)| hold(fleet, HoldChange::Pause { bot }).await))
        .route("/bots/{bot}/resume", post(async |fleet, Path(bot)| hold(fleet, HoldChange::Resume { bot }).await))
        .route("/bots/{bot}/restart", post(restart))
        .route("/voice", post(voice).layer(DefaultBodyLimit::max(MAX_BODY_BYTES as usize)))
        .route("/drain", post(drain).layer(DefaultBodyLimit::max(MAX_BODY_BYTES as usize)))
        .route("/out", post(async |fleet| hold(fleet, HoldChange::Out).await))
        .route("/out/lift", post(async |fleet| hold(fleet, HoldChange::Lift).await))
        .route("/actors/{kind}/{name}/kill", post(kill))
        .route("/actors/{kind}/{name}/panic", post(panic))
        .layer(middleware::from_fn(bound_body))
        .with_state(site.control.clone())
        .merge(dashboard::routes(site.clone()))
        .merge(sign_in::guarded_routes(site.web.clone()))
        .merge(archive::routes(site.control.clone(), site.web.admin.spool.clone()))
        .merge(features::routes(site.clone()))
        .layer(middleware::from_fn_with_state(site.web.clone(), authorize))
        .merge(sign_in::open_routes(site.web.clone()))
        .layer(middleware::map_response(keep_private))
}

async fn keep_private(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

async fn bound_body(request: Request, next: Next) -> Result<Response, Refusal> {
    if request.body().size_hint().lower() > MAX_BODY_BYTES {
        let why = format!("the body is over the limit of {} KiB", MAX_BODY_BYTES >> 10);
        return Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, why));
    }
    Ok(next.run(request).await)
}

pub async fn read_json<T: DeserializeOwned + Send>(request: Request) -> Result<T, Refusal> {
    let body = timeout(BODY_WITHIN, Json::<T>::from_request(request, &())).await;
    let body = body.map_err(|_| Refusal(StatusCode::REQUEST_TIMEOUT, "the body did not arrive".into()))?;
    body.map(|Json(body)| body).map_err(|rejection: JsonRejection| Refusal(rejection.status(), rejection.body_text()))
}

async fn status(State(fleet): Fleet) -> Json<FleetStatus> {
    Json(fleet.status())
}

async fn idle(State(fleet): Fleet) -> Answer {
    Ok(Json(json!({ "idle": fleet.is_idle().await? })))
}

async fn reload(State(fleet): Fleet) -> StatusCode {
    fleet.reload();
    StatusCode::ACCEPTED
}

async fn roll_back(State(fleet): Fleet) -> Answer {
    Ok(Json(json!({ "changes": to_the_end(async move { fleet.roll_back().await }).await? })))
}

async fn message(State(fleet): Fleet, Path(id): Path<u64>) -> Answer<MessageReport> {
    let report = fleet.report(MessageId(id)).await?;
    report.map(Json).ok_or_else(|| Refusal::not_found("no bot has seen this message, or its record has been pruned"))
}

#[derive(serde::Deserialize)]
struct Before {
    message: Option<MessageId>,
    #[serde(default)]
    pass: u32,
}

async fn traffic(State(fleet): Fleet, Query(Before { message, pass }): Query<Before>) -> Answer<TrafficPage> {
    Ok(Json(fleet.traffic(message.map(|message| TrafficCursor(message, pass))).await?))
}

async fn hold(State(fleet): Fleet, change: HoldChange) -> Answer<Holds> {
    to_the_end(async move { fleet.hold(change).await.map(|()| Json(fleet.status().holds)) }).await
}

async fn restart(State(fleet): Fleet, Path(bot): Path<BotKey>) -> Answer {
    to_the_end(async move { fleet.restart(bot.clone()).await.map(|()| Json(json!({ "restarted": bot }))) }).await
}

async fn voice(State(fleet): Fleet, request: Request) -> Answer {
    let order: VoiceOrder = read_json(request).await?;
    to_the_end(async move { fleet.voice(order).await.map(|done| Json(json!({ "done": done }))) }).await
}

/// A misspelt key must not drain the wrong node.
#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Drain {
    node: Option<String>,
    lift: bool,
}

async fn drain(State(fleet): Fleet, request: Request) -> Answer<Drained> {
    let Drain { node, lift } =
        if request.body().is_end_stream() { Drain::default() } else { read_json(request).await? };
    to_the_end(async move { fleet.drain(node, lift).await.map(Json) }).await
}

async fn kill(State(fleet): Fleet, Path((kind, name)): Path<(String, String)>) -> Answer {
    drilled("killed", fleet.kill(&kind, &name))
}

async fn panic(State(fleet): Fleet, Path((kind, name)): Path<(String, String)>) -> Answer {
    drilled("panicked", fleet.panic(&kind, &name))
}

fn drilled(how: &str, actors: usize) -> Answer {
    match actors {
        0 => Err(Refusal::not_found("no such actor is running")),
        _ => Ok(Json(json!({ how: actors }))),
    }
}
