//! `/api`, behind the admin token.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Path, Request, State},
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use greenroom_domain::{FleetStatus, MessageId, Secret, ports::Control};
use serde_json::json;
use subtle::ConstantTimeEq;

type Fleet = State<Arc<dyn Control>>;

pub fn routes(control: Arc<dyn Control>, admin_token: Secret) -> Router {
    Router::new()
        .route("/status", get(status))
        .route("/idle", get(idle))
        .route("/reload", post(reload))
        .route("/messages/{id}", get(message))
        .route("/actors/{kind}/{name}/kill", post(kill))
        .fallback(async || refusal(StatusCode::NOT_FOUND, "there is no such route"))
        .layer(middleware::from_fn_with_state(admin_token, authorize))
        .with_state(control)
}

async fn authorize(State(admin_token): State<Secret>, request: Request, next: Next) -> Response {
    let given =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
    if given.is_some_and(|given| given.ct_eq(admin_token.expose().as_bytes()).into()) {
        return next.run(request).await;
    }
    let refusal =
        refusal(StatusCode::UNAUTHORIZED, "send the contents of `admin-token` in `data_dir` as a bearer token");
    ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
}

async fn status(State(fleet): Fleet) -> Json<FleetStatus> {
    Json(fleet.status())
}

async fn idle(State(fleet): Fleet) -> Response {
    match fleet.is_idle().await {
        Ok(idle) => Json(json!({ "idle": idle })).into_response(),
        Err(error) => refusal(StatusCode::SERVICE_UNAVAILABLE, &error.to_string()),
    }
}

async fn reload(State(fleet): Fleet) -> StatusCode {
    fleet.reload();
    StatusCode::ACCEPTED
}

async fn message(State(fleet): Fleet, Path(id): Path<u64>) -> Response {
    match fleet.report(MessageId(id)).await {
        Ok(Some(report)) => Json(report).into_response(),
        Ok(None) => refusal(StatusCode::NOT_FOUND, "no bot has seen this message, or its record has been pruned"),
        Err(error) => refusal(StatusCode::SERVICE_UNAVAILABLE, &error.to_string()),
    }
}

async fn kill(State(fleet): Fleet, Path((kind, name)): Path<(String, String)>) -> Response {
    match fleet.kill(&kind, &name) {
        0 => refusal(StatusCode::NOT_FOUND, "no such actor is running"),
        killed => Json(json!({ "killed": killed })).into_response(),
    }
}

fn refusal(status: StatusCode, error: &str) -> Response {
    (status, Json(json!({ "error": error }))).into_response()
}
