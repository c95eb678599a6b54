//! This process as a node of a cluster. `greenroom_cluster` keeps its lease and says which bots are its own.
//!
//! Every node has a seat for every bot, which mirrors the bot while another node runs it. So any node can decide for
//! the whole fleet. A turn is run by the node that holds its bot.

mod mirrors;
mod notices;
mod overview;
mod peers;
mod tenant;
mod work;

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
use greenroom_cluster::Node;
use greenroom_domain::{
    BotKey, TurnKey, UnixMs,
    ports::{Commons, SendGate, StoreResult},
    spec::ClusterSpec,
};
use greenroom_supervise::{ChildSpec, Intensity};
use greenroom_turn::{Lock, Peer};
use parking_lot::Mutex;
use tokio::sync::watch;

use self::{mirrors::Mirrors, tenant::Resident};
pub use self::{
    notices::Errand,
    peers::{Request, Signal, ask, ask_others, order_others},
    work::{decider, rereader, runs_turns_of},
};
use crate::{Generation, features::Features, shared::Shared};

/// What makes a process a node of a cluster.
#[derive(Clone)]
pub struct Joining {
    pub commons: Arc<dyn Commons>,
    pub name: String,
}

pub struct Cluster {
    pub node: Arc<Node>,
    /// Leased, and about to run.
    arriving: Mutex<BTreeSet<BotKey>>,
    /// One may be here twice, while a channel that has crashed is being replaced.
    turns: watch::Sender<Vec<TurnKey>>,
    mirrors: Mutex<Mirrors>,
    /// When `out` was ordered here, if the database has yet to hear of it.
    unstored_out: Mutex<Option<UnixMs>>,
}

pub fn spec(shared: &Arc<Shared>) -> Option<ChildSpec> {
    let (node, resident) = (shared.cluster()?.node.clone(), Arc::new(Resident(shared.clone())));
    let spec = ChildSpec::task("cluster", "cluster", move || {
        let (node, resident) = (node.clone(), resident.clone());
        async move {
            let (mut generations, mut connections) =
                (resident.0.generations.subscribe(), resident.0.connections.subscribe());
            let stirring = async {
                loop {
                    let _ = tokio::select! {
                        changed = generations.changed() => changed,
                        changed = connections.changed() => changed,
                    };
                    node.stir();
                }
            };
            tokio::select! {
                never = node.run(resident.clone()) => never,
                never = stirring => never,
            }
        }
    });
    Some(spec.intensity(|| Intensity::UNLIMITED))
}

pub async fn lock(shared: &Shared, name: &str) -> StoreResult<Lock> {
    match shared.cluster() {
        Some(cluster) => cluster.node.lock(name).await.map(Lock::new),
        None => Ok(Lock::default()),
    }
}

impl Cluster {
    pub async fn join(Joining { commons, name }: Joining, generation: &Generation) -> StoreResult<Self> {
        let lease = generation.fleet.cluster.as_ref().map_or(ClusterSpec::LEASE, |cluster| cluster.lease);
        let card = overview::card(generation, &name);
        let node = Arc::new(Node::join(commons, name, lease, card).await?);
        let (arriving, turns, mirrors, unstored_out) = Default::default();
        let cluster = Self { node, arriving, turns, mirrors, unstored_out };
        cluster.guard(generation);
        Ok(cluster)
    }

    /// Keeps the lease until the `cluster` actor does, and gives it back if the start fails.
    pub async fn while_starting<T, E>(&self, starting: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        let started = tokio::select! {
            started = starting => started,
            never = self.node.keep_lease() => never,
        };
        if started.is_err() {
            self.node.leave().await;
        }
        started
    }

    /// Before a generation is used.
    pub fn guard(&self, generation: &Generation) {
        for bot in &generation.bots {
            let (node, login) = (self.node.clone(), bot.seat.token_digest.clone());
            bot.seat.link.guard(Arc::new(Fence { node, bot: bot.key().clone(), login }));
        }
    }

    pub fn follow(&self, features: &Features) {
        features.all.iter().flat_map(|feature| feature.follows()).for_each(|prefix| self.node.follow(prefix));
    }

    pub fn is(&self, peer: &Peer) -> bool {
        match peer {
            Peer::Lead => self.node.leads(),
            Peer::HolderOf(bot) => {
                self.node.has_lease() && (self.node.runs_any(bot) || self.arriving.lock().contains(bot))
            }
        }
    }

    /// Brings the features up to all that was stored before this call.
    pub async fn catch_up(&self, shared: &Shared) -> StoreResult<()> {
        if !self.node.is_at_work() {
            self.node.check_reach()?;
        }
        let features = shared.features.read().clone();
        features.catch_up(&self.node.read_changes().await?).await
    }
}

struct Fence {
    node: Arc<Node>,
    bot: BotKey,
    login: String,
}

#[async_trait]
impl SendGate for Fence {
    async fn pass(&self) -> Result<(), String> {
        self.node.confirm(&self.bot, &self.login).await
    }
}
