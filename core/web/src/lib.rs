//! Metrics, health and the admin API. It knows the fleet through `Control` alone.

mod access;
mod api;
mod archive;
mod connections;
mod features;
mod refusal;
mod telemetry;

use std::{path::PathBuf, sync::Arc, time::Duration};

pub use access::LedgerAgents;
pub use archive::{MAX_ARCHIVE_BYTES, RECORDS_HEADER};
use axum::{
    Router,
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
pub use features::{LargestFile, MAX_JSON_BYTES};
use greenroom_domain::{ActorState, Secret, ports::Control};
pub use telemetry::Telemetry;

const UPKEEP_EVERY: Duration = Duration::from_secs(5);

/// What `/api` needs besides the fleet.
#[derive(Clone)]
pub struct Admin {
    pub token: Secret,
    /// A folder for archives on their way in or out. They are too big for memory, which `/tmp` often is.
    pub spool: PathBuf,
}

#[derive(Clone)]
struct Site {
    control: Arc<dyn Control>,
    telemetry: Telemetry,
}

/// Returns only on failure. The listener is borrowed, so that the port stays bound across restarts.
pub async fn serve(
    listener: &std::net::TcpListener,
    control: Arc<dyn Control>,
    telemetry: Telemetry,
    admin: Admin,
    largest_file: LargestFile,
    agents: LedgerAgents,
) -> std::io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener.try_clone()?)?;
    let routes = Router::new()
        .route("/metrics", get(metrics))
        .route("/healthz", get(health))
        .route("/readyz", get(readiness))
        .with_state(Site { control: control.clone(), telemetry: telemetry.clone() })
        .nest("/api", api::routes(control, admin, largest_file, agents));
    let upkeep = async {
        loop {
            tokio::time::sleep(UPKEEP_EVERY).await;
            telemetry.upkeep();
        }
    };
    tokio::select! {
        never = connections::serve(listener, routes) => match never {},
        never = upkeep => never,
    }
}

async fn metrics(State(site): State<Site>) -> impl IntoResponse {
    (
        [(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")],
        site.telemetry.render(&site.control.status()),
    )
}

/// Only what restarting the process could mend counts here. A parked bot or a dead model does not, and only shows
/// as `degraded`. The route is open, so a trouble's text stays out of it.
async fn health(State(site): State<Site>) -> (StatusCode, String) {
    let status = site.control.status();
    let Some(root) = status.tree else { return verdict(vec!["the actor tree is down".into()]) };
    let down = root.children.iter().filter(|branch| branch.state != ActorState::Up);
    let faults: Vec<_> = down.map(|branch| format!("{} is down", branch.kind)).collect();
    if faults.is_empty() && !status.troubles.is_empty() {
        let troubles = status.troubles.iter().map(|trouble| format!("{}: {}\n", trouble.watchdog, trouble.subject));
        return (StatusCode::OK, format!("degraded\n{}", troubles.collect::<String>()));
    }
    verdict(faults)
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
