//! The routes that begin and end a dashboard's session.

use std::{sync::Arc, time::Duration};

use axum::{
    Extension, Json, Router,
    extract::{DefaultBodyLimit, Request, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
};
use greenroom_domain::Secret;
use serde_json::json;

use crate::{
    Web,
    api::{Answer, read_json},
    now,
    refusal::Refusal,
    sessions::{Pass, SESSION_LASTS},
};

const KEY_HEADER: &str = "greenroom-key";
const MAX_BODY_BYTES: usize = 1 << 10;

#[derive(serde::Deserialize)]
struct Code {
    code: String,
}

/// The code is in the fragment, which a browser sends to no server, so no log can hold it.
pub fn sign_in_link(root: &str, code: &str) -> String {
    format!("{}/#sign-in={code}", root.trim_end_matches('/'))
}

pub fn open_routes(web: Arc<Web>) -> Router {
    Router::new().route("/session", post(sign_in).layer(DefaultBodyLimit::max(MAX_BODY_BYTES))).with_state(web)
}

pub fn guarded_routes(web: Arc<Web>) -> Router {
    Router::new().route("/sign-ins", post(invite)).route("/sign-out", post(sign_out)).with_state(web)
}

pub fn pass_in(headers: &HeaderMap, web: &Web) -> Option<Pass> {
    let (key, name) = (headers.get(KEY_HEADER)?.to_str().ok()?, web.sessions.cookie_name());
    // Another program's cookie on this host may hold any bytes.
    let mut cookies = headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|it| *it == b';'));
    let cookie =
        cookies.find_map(|it| str::from_utf8(it).ok()?.trim().strip_prefix(name.as_str())?.strip_prefix('='))?;
    Some(Pass { cookie: Secret::new(cookie), key: Secret::new(key) })
}

async fn invite(State(web): State<Arc<Web>>, pass: Option<Extension<Pass>>) -> Answer {
    if pass.is_some() {
        return Err(Refusal(StatusCode::FORBIDDEN, "only the admin token makes a sign-in link".into()));
    }
    Ok(Json(json!({ "code": web.sessions.invite(now()), "url": web.view.fleet().dashboard_url })))
}

async fn sign_in(State(web): State<Arc<Web>>, request: Request) -> Result<Response, Refusal> {
    let is_secure = request.headers().get(header::ORIGIN).is_some_and(|it| it.as_bytes().starts_with(b"https:"));
    let Code { code } = read_json(request).await?;
    let spent = "this link has been used, or has expired; `greenroom dashboard` prints a new one";
    let pass = web.sessions.redeem(&code, now()).ok_or_else(|| Refusal(StatusCode::UNAUTHORIZED, spent.into()))?;
    save(&web).await;
    let cookie = cookie(&web, pass.cookie.expose(), SESSION_LASTS) + if is_secure { "; Secure" } else { "" };
    Ok(([(header::SET_COOKIE, cookie)], Json(json!({ "key": pass.key.expose() }))).into_response())
}

async fn sign_out(State(web): State<Arc<Web>>, pass: Option<Extension<Pass>>) -> Response {
    if let Some(Extension(pass)) = pass {
        web.sessions.end(&pass);
        save(&web).await;
    }
    ([(header::SET_COOKIE, cookie(&web, "", Duration::ZERO))], Json(json!({}))).into_response()
}

/// With no `Path`, it holds for `api` under whatever prefix the browser sees.
fn cookie(web: &Web, value: &str, lasts: Duration) -> String {
    format!("{}={value}; Max-Age={}; HttpOnly; SameSite=Strict", web.sessions.cookie_name(), lasts.as_secs())
}

/// A full disk is just when an operator needs to get in.
async fn save(web: &Web) {
    let sessions = web.sessions.clone();
    if let Ok(Err(error)) = tokio::task::spawn_blocking(move || sessions.save()).await {
        tracing::warn!(%error, "the dashboard's sessions cannot be saved in `data_dir`, so a restart undoes this change");
    }
}
