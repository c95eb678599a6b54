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

/// What restarting the process could mend. A node that cannot reach its database could not even start.
pub fn faults(status: &FleetStatus) -> Vec<String> {
    let Some(root) = &status.tree else { return vec!["the actor tree is down".into()] };
    let down = root.children.iter().filter(|branch| branch.state != ActorState::Up && !is_cut_off(status));
    down.map(|branch| format!("{} is down", branch.kind)).collect()
}

async fn readiness(State(site): State<Site>) -> (StatusCode, String) {
    let status = site.control.status();
    let own =
        status.bots.iter().filter(|bot| status.cluster.as_ref().is_none_or(|it| bot.node.as_ref() == Some(&it.node)));
    let absent = own.filter(|bot| !bot.connected).map(|bot| format!("{} is not connected", bot.name));
    let causes = is_cut_off(&status).then(|| "this node has no lease".into()).into_iter().chain(absent);
    verdict(if status.ready { Vec::new() } else { ["not ready".into()].into_iter().chain(causes).collect() })
}

fn is_cut_off(status: &FleetStatus) -> bool {
    status.cluster.as_ref().is_some_and(|cluster| cluster.cut_off.is_some())
}

fn verdict(faults: Vec<String>) -> (StatusCode, String) {
    if faults.is_empty() {
        (StatusCode::OK, "ok\n".into())
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, faults.join("\n") + "\n")
    }
}
