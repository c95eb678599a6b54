//! The features' place in the tree and in a turn.

use std::sync::Arc;

use futures::future::join_all;
use greenroom_domain::ports::*;
use greenroom_supervise::{ChildSpec, Failure, Intensity};
use greenroom_turn::{Aftermath, Feature, Toolbox};

#[derive(Clone, Default)]
pub struct Features {
    pub all: Arc<[Arc<dyn Feature>]>,
    /// Absent in the moments of starting and stopping.
    pub toolbox: Option<Arc<dyn Toolbox>>,
    services: Arc<[Service]>,
}

/// All that the program adds to the engine through its seams.
pub struct Troupe {
    pub features: Vec<Arc<dyn Feature>>,
    pub toolbox: Arc<dyn Toolbox>,
    pub services: Vec<Service>,
}

/// Makes an actor that has children of its own, such as the supervisor of MCP servers.
pub type Service = Box<dyn Fn() -> ChildSpec + Send + Sync>;

impl Features {
    pub fn new(Troupe { features, toolbox, services }: Troupe) -> Self {
        Self { all: features.into(), toolbox: Some(toolbox), services: services.into() }
    }

    pub async fn load(&self) -> StoreResult<()> {
        for feature in self.all.iter() {
            feature.load().await?;
        }
        Ok(())
    }

    /// Other nodes have changed records under these prefixes.
    pub async fn catch_up(&self, prefixes: &[&'static str]) -> StoreResult<()> {
        let behind = self.all.iter().filter(|feature| feature.follows().iter().any(|it| prefixes.contains(it)));
        join_all(behind.map(|feature| feature.catch_up())).await.into_iter().collect()
    }

    /// A record that the store would refuse is left out, or the turn could never settle.
    pub fn settling(&self, aftermath: &Aftermath) -> Vec<(String, Record)> {
        let records = self.all.iter().filter_map(|feature| feature.settling(aftermath));
        records.filter(|(_, record)| record.0.get().len() <= LARGEST_RECORD).collect()
    }

    /// A feature's trouble must not take the bots down, so each backs off and never escalates.
    pub fn specs(&self) -> impl Iterator<Item = ChildSpec> {
        let features = self.all.iter().cloned().map(|feature| {
            ChildSpec::task(feature.name(), feature.name(), move || {
                let running = feature.clone().run();
                async { Err(Failure::new(running.await)) }
            })
        });
        let services = self.services.iter().map(|service| service());
        services.chain(features).map(|spec| spec.intensity(|| Intensity::UNLIMITED))
    }
}
