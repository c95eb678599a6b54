//! What is put through a chaos run: one process, or several nodes.

use std::{ops::Deref, time::Duration};

use greenroom_rig::*;
use serde_json::json;

use super::cast::BOT_COUNT;

const NODE_COUNT: usize = 3;
/// A busy machine may outlast it. That is one more fault, and no excuse.
pub const LEASE: Duration = Duration::from_secs(3);

pub enum Fleet {
    Alone(Box<Rig>),
    Shared(Cluster),
}

impl Fleet {
    pub async fn alone(mut rig: Rig) -> Self {
        rig.start().await;
        Self::Alone(rig.into())
    }

    pub async fn shared(mut rig: Rig) -> Self {
        rig.file["cluster"] = json!({ "lease": format!("{LEASE:?}") });
        let mut cluster = Cluster::around(rig, NODE_COUNT, Postgres::start().await.database().await);
        cluster.start().await;
        Self::Shared(cluster)
    }

    pub fn cluster(&self) -> &Cluster {
        let Self::Shared(cluster) = self else { panic!("this fault needs a cluster") };
        cluster
    }

    pub fn rigs(&self) -> Vec<&Rig> {
        match self {
            Self::Alone(rig) => vec![rig],
            Self::Shared(cluster) => cluster.nodes.iter().map(Node::<Rig>::deref).collect(),
        }
    }

    pub fn rig_mut(&mut self, node: usize) -> &mut Rig {
        match self {
            Self::Alone(rig) => rig,
            Self::Shared(cluster) => &mut cluster.nodes[node],
        }
    }

    pub async fn holder_of(&self, bot: usize) -> usize {
        let Self::Shared(cluster) = self else { return 0 };
        let name = cluster.holder_of(BOTS[bot].0).await;
        NODES.iter().position(|node| *node == name).unwrap()
    }

    pub async fn process_of(&self, bot: usize) -> &Process {
        let node = self.holder_of(bot).await;
        self.rigs()[node].process()
    }

    pub async fn bots_on(&self, node: usize) -> Vec<usize> {
        let Self::Shared(cluster) = self else { return (0..BOT_COUNT).collect() };
        let status = cluster.nodes[node].status().await;
        (0..BOT_COUNT).filter(|bot| status["bots"][bot]["node"] == NODES[node]).collect()
    }

    /// The error is what has yet to happen.
    pub async fn check_ready(&self) -> Result<(), String> {
        match self {
            Self::Alone(rig) => says(rig, "/api/status", "ready").await.then_some(()).ok_or("it is not ready".into()),
            Self::Shared(cluster) => cluster.check_settled().await,
        }
    }

    pub async fn is_idle(&self) -> bool {
        let present = match self {
            Self::Alone(_) => self.rigs(),
            Self::Shared(cluster) => cluster.present().map(Node::<Rig>::deref).collect(),
        };
        for rig in present {
            if !says(rig, "/api/idle", "idle").await {
                return false;
            }
        }
        true
    }
}

async fn says(rig: &Rig, route: &str, field: &str) -> bool {
    rig.process().try_api(route).await.is_ok_and(|answer| answer[field] == true)
}
