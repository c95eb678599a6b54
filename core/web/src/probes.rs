//! The three open routes. They hold no message text.

use axum::{
    Router,
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use greenroom_domain::{ActorState, FleetStatus};

use crate::Site;

pub fn routes(site: Site) -> Router {
    let routes = Router::new().route("/metrics", get(metrics)).route("/healthz", get(health));
    routes.route("/readyz", get(readiness)).with_state(site)
}

async fn metrics(State(site): State<Site>) -> impl IntoResponse {
    (
        [(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")],
        site.web.telemetry.render(&site.control.status()),
    )
}

/// Only what restarting the process could mend counts here. A parked bot or a dead model does not, and only shows
/// as `degraded`. The route is open, so a trouble's text stays out of it.
async fn health(State(site): State<Site>) -> (StatusCode, String) {
    let status = site.control.status();
    let faults = faults(&status);
    if faults.is_empty() && !status.troubles.is_empty() {
        let troubles = status.troubles.iter().map(|trouble| format!("{}: {}\n", trouble.watchdog, trouble.subject));
        return (StatusCode::OK, format!("degraded\n{}", troubles.collect::<String>()));
    }
    verdict(faults)
}

/// What restarting the process could mend.
pub fn faults(status: &FleetStatus) -> Vec<String> {
    let Some(root) = &status.tree else { return vec!["the actor tree is down".into()] };
    let down = root.children.iter().filter(|branch| branch.state != ActorState::Up);
    down.map(|branch| format!("{} is down", branch.kind)).collect()
}

async fn readiness(State(site): State<Site>) -> (StatusCode, String) {
    let status = site.control.status();
    let absent = status.bots.iter().filter(|bot| !bot.connected).map(|bot| format!("{} is not connected", bot.name));
    verdict(if status.ready { Vec::new() } else { ["not ready".into()].into_iter().chain(absent).collect() })
}

fn verdict(faults: Vec<String>) -> (StatusCode, String) {
    if faults.is_empty() {
        (StatusCode::OK, "ok\n".into())
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, faults.join("\n") + "\n")
    }
}
