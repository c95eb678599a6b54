//! Starts the tree, and shuts it down in order.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use futures::{
    FutureExt,
    future::{BoxFuture, join_all},
};
use greenroom_config::Sources;
use greenroom_domain::ports::{Control, Storage, StoreError};
use greenroom_supervise::Tree;
use greenroom_turn::Backstage;

use crate::{
    Generation, Host, Loader, Rooms, Troupe,
    backstage::Onstage,
    cluster::Cluster,
    control::FleetControl,
    features::Features,
    reload,
    shared::{Shared, Tenure},
    tree, watchdogs,
};

const STOP_WITHIN: Duration = Duration::from_secs(10);
const COUNT_TURNS_EVERY: Duration = Duration::from_millis(100);

pub struct Runtime {
    shared: Arc<Shared>,
    tree: Tree,
}

/// A service that reaches the fleet through `Control` alone, and is supervised with it.
#[derive(Clone)]
pub struct Edge {
    pub kind: &'static str,
    pub serve: Arc<Serve>,
}

/// Called for each start. It returns only on failure, with the cause.
type Serve = dyn Fn(Arc<dyn Control>) -> BoxFuture<'static, String> + Send + Sync;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the actors cannot start: {0}")]
    Actors(String),
}

impl Runtime {
    /// `sources` are those of the load that gave `generation`.
    pub async fn start(
        loader: Loader,
        mut generation: Generation,
        sources: Sources,
        store: Arc<dyn Storage>,
        edges: Vec<Edge>,
        rooms: impl FnOnce(Host) -> Arc<dyn Rooms>,
        features: impl FnOnce(Arc<dyn Backstage>) -> Troupe,
    ) -> Result<Self, StartError> {
        let tenure = match generation.joining.take() {
            Some(joining) => Tenure::Node(Box::new(Box::pin(Cluster::join(joining, &generation)).await?)),
            None => Tenure::Alone(store.take_ownership().await?),
        };
        let holds = store.holds().await?;
        if holds.out {
            tracing::warn!("the fleet is out, and no bot connects until `greenroom out --lift`");
        }
        let shared =
            Arc::new(Shared::new(store, tenure, holds, generation, reload::Reloads::new(loader, sources.clone())));
        let starting = async {
            watchdogs::quarantine::resume(&shared).await?;
            let rooms = rooms(Host(shared.clone()));
            rooms.recall().await?;
            *shared.rooms.write() = Some(rooms);
            let features = Features::new(features(Arc::new(Onstage(shared.clone()))));
            shared.cluster().iter().for_each(|cluster| cluster.follow(&features));
            features.load().await?;
            *shared.features.write() = features;
            shared.reloads.keep(sources).await;
            let tree = Tree::start(tree::spec(&shared, edges).stop_within(STOP_WITHIN), &shared.monitor).await;
            tree.map_err(|failure| StartError::Actors(failure.cause().into()))
        };
        let tree = match shared.cluster() {
            Some(cluster) => Box::pin(cluster.while_starting(starting)).await?,
            None => starting.await?,
        };
        Ok(Self { tree, shared })
    }

    pub fn control(&self) -> Arc<dyn Control> {
        Arc::new(FleetControl(self.shared.clone()))
    }

    /// Closes intake and lets turns finish until `patience` ends. What is left, and every gateway
    /// session, is resumed at the next start. A node first hands over the bots that others can run.
    pub async fn shut_down(self, patience: impl Future<Output = ()>) {
        let Self { shared, tree } = self;
        let patience = patience.shared();
        if let Some(cluster) = shared.cluster() {
            tokio::select! {
                drained = cluster.node.drain(false) => drop(drained.inspect_err(|why| tracing::warn!("{why}"))),
                () = patience.clone() => {}
            }
        }
        shared.closing.store(true, Ordering::Relaxed);
        shared.live_turns.close();
        tokio::select! {
            () = shared.live_turns.wait() => {}
            () = only_turns_on_hold(&shared) => {}
            () = patience => tracing::warn!(turns = shared.live_turns.len(), "leaving unfinished turns for the next start"),
        }
        if let Some(rooms) = shared.rooms() {
            rooms.close().await;
        }
        let generation = shared.generation();
        let running = generation.bots.iter().filter(|bot| shared.runs(bot));
        join_all(running.map(|bot| bot.seat.suspend(&shared))).await;
        tree.stop().await;
        if let Some(cluster) = shared.cluster() {
            cluster.node.leave().await;
        }
        // They hold `shared` in turn, which would keep the store from closing.
        shared.rooms.write().take();
        *shared.features.write() = Features::default();
    }
}

async fn only_turns_on_hold(shared: &Shared) {
    let on_hold = || shared.features.read().all.iter().map(|feature| feature.turns_on_hold()).sum();
    while shared.live_turns.len() > on_hold() {
        tokio::time::sleep(COUNT_TURNS_EVERY).await;
    }
}
