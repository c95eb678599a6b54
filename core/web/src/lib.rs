//! Metrics, health, the admin API and the dashboard. It knows the fleet through `Control` and a [`FleetView`].

mod access;
mod api;
mod archive;
mod assets;
mod chronicle;
mod connections;
mod dashboard;
mod features;
mod node_metrics;
mod origin;
mod probes;
mod refusal;
mod series;
mod sessions;
mod sign_in;
mod telemetry;

use std::{path::PathBuf, sync::Arc, time::Duration};

pub use archive::{MAX_ARCHIVE_BYTES, RECORDS_HEADER};
use async_trait::async_trait;
use axum::{Router, middleware};
pub use features::MAX_JSON_BYTES;
use futures::future::BoxFuture;
use greenroom_domain::{
    BotKey, HistoryRow, Lane, Place, Secret, ServerId, UnixMs,
    ports::{ApiRequest, ApiResult, Control, StoreResult},
    spec::Fleet,
};
pub use probes::faults;
pub use sessions::{CODE_LASTS, Sessions};
pub use sign_in::sign_in_link;
pub use telemetry::Telemetry;

use crate::chronicle::Chronicle;

const UPKEEP_EVERY: Duration = Duration::from_secs(5);

/// What `/api` needs besides the fleet.
#[derive(Clone)]
pub struct Admin {
    pub token: Secret,
    /// A private folder for the dashboard's sessions, and for archives on their way in or out. Those are too big for
    /// memory, which `/tmp` often is.
    pub spool: PathBuf,
}

/// What the web reads of a fleet, and cannot change.
#[async_trait]
pub trait FleetView: Send + Sync {
    /// The newest generation's.
    fn fleet(&self) -> Arc<Fleet>;

    /// The Discord servers that a bot is in.
    fn servers_of(&self, bot: &BotKey) -> Vec<ServerId>;

    async fn history(&self, place: Place, lane: Lane, limit: usize) -> StoreResult<Vec<HistoryRow>>;
}

/// Answers `/api/stage`, in a rehearsal.
pub type StageRoutes = Arc<dyn Fn(ApiRequest) -> BoxFuture<'static, ApiResult> + Send + Sync>;

/// All that outlasts a restart of the `web` actor.
pub struct Web {
    admin: Admin,
    sessions: Sessions,
    telemetry: Telemetry,
    view: Arc<dyn FleetView>,
    stage: Option<StageRoutes>,
    chronicle: Chronicle,
}

/// What every handler is given.
#[derive(Clone)]
struct Site {
    web: Arc<Web>,
    control: Arc<dyn Control>,
}

impl Web {
    pub fn new(
        admin: Admin,
        sessions: Sessions,
        telemetry: Telemetry,
        view: Arc<dyn FleetView>,
        stage: Option<StageRoutes>,
    ) -> Self {
        Self { admin, sessions, telemetry, view, stage, chronicle: Chronicle::new(now()) }
    }

    /// Returns only on failure. The listener is borrowed, so that the port stays bound across restarts.
    pub async fn serve(
        self: Arc<Self>,
        listener: &std::net::TcpListener,
        control: Arc<dyn Control>,
    ) -> std::io::Result<()> {
        listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(listener.try_clone()?)?;
        let (activity, site) = (control.activity(), Site { web: self.clone(), control });
        let guarded = assets::routes()
            .nest("/api", api::routes(&site))
            .layer(middleware::from_fn_with_state(self.clone(), origin::refuse_strangers));
        // A router's own layers run after it has chosen a route, which is too late to change the path.
        let routes = Router::new()
            .fallback_service(probes::routes(site).merge(guarded))
            .layer(middleware::from_fn_with_state(self.clone(), origin::drop_prefix));
        let upkeep = async {
            loop {
                tokio::time::sleep(UPKEEP_EVERY).await;
                self.telemetry.upkeep();
            }
        };
        tokio::select! {
            never = connections::serve(listener, routes) => match never {},
            never = upkeep => never,
            () = self.chronicle.follow(activity) => Ok(()),
        }
    }
}

fn now() -> UnixMs {
    jiff::Timestamp::now().as_millisecond()
}
