//! Wires the web server to the fleet.

use std::{
    net::TcpListener,
    sync::{Arc, OnceLock, Weak},
};

use futures::FutureExt;
use greenroom_runtime::Edge;
use greenroom_turn::Backstage;
use greenroom_web::{Admin, LargestFile, LedgerAgents, Telemetry};

pub struct Site {
    listener: TcpListener,
    admin: Admin,
}

impl Site {
    pub fn new(listener: TcpListener, admin: Admin) -> Self {
        Self { listener, admin }
    }
}

/// `backstage` is set once the fleet has started.
pub fn edge(site: Site, telemetry: Telemetry, backstage: Arc<OnceLock<Weak<dyn Backstage>>>) -> Edge {
    let (listener, admin) = (Arc::new(site.listener), site.admin);
    let largest_file: LargestFile = {
        let backstage = backstage.clone();
        Arc::new(move || backstage.get().and_then(Weak::upgrade).map_or(0, |it| it.fleet().memory.max_file_bytes))
    };
    let agents: LedgerAgents = {
        let backstage = backstage.clone();
        Arc::new(move || {
            backstage.get().and_then(Weak::upgrade).map(|it| it.fleet().ledger.clone()).unwrap_or_default()
        })
    };
    let serve = move |control| {
        let (listener, telemetry, admin, largest, agents) =
            (listener.clone(), telemetry.clone(), admin.clone(), largest_file.clone(), agents.clone());
        let served = async move { greenroom_web::serve(&listener, control, telemetry, admin, largest, agents).await };
        served.map(|ended| ended.map_or_else(|error| error.to_string(), |()| "it stopped listening".into())).boxed()
    };
    Edge { kind: "web", serve: Arc::new(serve) }
}
