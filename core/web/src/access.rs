//! Who may use `/api`. The admin token and a dashboard's session open all of it, and an agent's token the ledger alone.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use greenroom_domain::Secret;
use subtle::ConstantTimeEq;

use crate::{Web, now, refusal::Refusal, sign_in};

/// On a request that came with this agent's token.
#[derive(Clone)]
pub struct Agent(pub String);

pub async fn authorize(State(web): State<Arc<Web>>, mut request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION).and_then(|it| it.as_bytes().strip_prefix(b"Bearer "));
    let given = given.filter(|given| !given.is_empty()).map(<[u8]>::to_vec);
    if is(given.as_deref(), &web.admin.token) {
        return next.run(request).await;
    }
    if let Some(pass) = sign_in::pass_in(request.headers(), &web).filter(|pass| web.sessions.admits(pass, now())) {
        request.extensions_mut().insert(pass);
        return next.run(request).await;
    }
    // Every token is compared, so that the time says nothing of which came close.
    let agent = web.view.fleet().ledger.agents.iter().fold(None, |found, (name, agent)| {
        if agent.token.as_ref().is_some_and(|token| is(given.as_deref(), token)) { Some(name.clone()) } else { found }
    });
    let Some(name) = agent else {
        let why =
            "send the contents of `admin-token` in `data_dir` as a bearer token, or sign in with `greenroom dashboard`";
        return ([(header::WWW_AUTHENTICATE, "Bearer")], Refusal(StatusCode::UNAUTHORIZED, why.into())).into_response();
    };
    if request.uri().path().split('/').nth(1) != Some("ledger") {
        return Refusal(StatusCode::FORBIDDEN, "an agent's token opens the ledger alone".into()).into_response();
    }
    request.extensions_mut().insert(Agent(name));
    next.run(request).await
}

fn is(given: Option<&[u8]>, token: &Secret) -> bool {
    given.is_some_and(|given| given.ct_eq(token.expose().as_bytes()).into())
}
