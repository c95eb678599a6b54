//! Wires the web server to the fleet.

use std::{
    net::TcpListener,
    sync::{Arc, OnceLock, Weak},
};

use async_trait::async_trait;
use futures::FutureExt;
use greenroom_domain::{BotKey, HistoryRow, Lane, Place, ServerId, ports::StoreResult, spec::Fleet};
use greenroom_runtime::Edge;
use greenroom_turn::Backstage;
use greenroom_web::{Admin, FleetView, Sessions, StageRoutes, Telemetry, Web};

pub struct Site {
    listener: TcpListener,
    admin: Admin,
    sessions: Sessions,
    stage: Option<StageRoutes>,
}

impl Site {
    pub fn new(listener: TcpListener, admin: Admin) -> Self {
        Self { listener, sessions: Sessions::open(&admin), admin, stage: None }
    }

    pub fn with_stage(self, routes: StageRoutes) -> Self {
        Self { stage: Some(routes), ..self }
    }

    pub fn sessions(&self) -> Sessions {
        self.sessions.clone()
    }
}

/// `backstage` is set once the fleet has started.
pub fn edge(site: Site, telemetry: Telemetry, backstage: Arc<OnceLock<Weak<dyn Backstage>>>) -> Edge {
    let Site { listener, admin, sessions, stage } = site;
    let web = Web::new(admin, sessions, telemetry, Arc::new(View(backstage)), stage);
    let (listener, web) = (Arc::new(listener), Arc::new(web));
    let serve = move |control| {
        let (listener, web) = (listener.clone(), web.clone());
        let served = async move { web.serve(&listener, control).await };
        served.map(|ended| ended.map_or_else(|error| error.to_string(), |()| "it stopped listening".into())).boxed()
    };
    Edge { kind: "web", serve: Arc::new(serve) }
}

/// It shows an empty fleet in the moments of starting and stopping.
struct View(Arc<OnceLock<Weak<dyn Backstage>>>);

impl View {
    fn backstage(&self) -> Option<Arc<dyn Backstage>> {
        self.0.get()?.upgrade()
    }
}

#[async_trait]
impl FleetView for View {
    fn fleet(&self) -> Arc<Fleet> {
        self.backstage().map(|backstage| backstage.fleet()).unwrap_or_default()
    }

    fn servers_of(&self, bot: &BotKey) -> Vec<ServerId> {
        self.backstage().and_then(|backstage| backstage.link(bot)).map(|link| link.servers()).unwrap_or_default()
    }

    async fn history(&self, place: Place, lane: Lane, limit: usize) -> StoreResult<Vec<HistoryRow>> {
        let Some(backstage) = self.backstage() else { return Ok(Vec::new()) };
        backstage.store().history(place, lane, limit).await
    }
}
