//! Starts the tree, and shuts it down in order.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use futures::future::{BoxFuture, join_all};
use greenroom_config::Sources;
use greenroom_domain::ports::{Commons, Control, Storage, StoreError};
use greenroom_supervise::{ChildSpec, Context, Failure, Step, Tree, Worker};
use greenroom_turn::Backstage;

use crate::{
    Generation, Host, Loader, Rooms, Troupe, backstage::Onstage, bots, channels, control::FleetControl,
    features::Features, janitor, limiter, reload, shared::Shared, watchdogs,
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

/// What makes a process a node of a cluster.
#[derive(Clone)]
pub struct Joining {
    pub commons: Arc<dyn Commons>,
    pub name: String,
}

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
        generation: Generation,
        sources: Sources,
        store: Arc<dyn Storage>,
        edges: Vec<Edge>,
        rooms: impl FnOnce(Host) -> Arc<dyn Rooms>,
        features: impl FnOnce(Arc<dyn Backstage>) -> Troupe,
    ) -> Result<Self, StartError> {
        let epoch = store.take_ownership().await?;
        let holds = store.holds().await?;
        if holds.out {
            tracing::warn!("the fleet is out, and no bot connects until `greenroom out --lift`");
        }
        let shared =
            Arc::new(Shared::new(store, epoch, holds, generation, reload::Reloads::new(loader, sources.clone())));
        watchdogs::quarantine::resume(&shared).await?;
        let rooms = rooms(Host(shared.clone()));
        rooms.recall().await?;
        *shared.rooms.write() = Some(rooms);
        let features = Features::new(features(Arc::new(Onstage(shared.clone()))));
        features.load().await?;
        *shared.features.write() = features;
        shared.reloads.keep(sources).await;
        let root = ChildSpec::unaddressed("root", "root", {
            let shared = shared.clone();
            move || Root { shared: shared.clone(), edges: edges.clone() }
        });
        let tree = Tree::start(root.stop_within(STOP_WITHIN), &shared.monitor).await;
        Ok(Self { tree: tree.map_err(|failure| StartError::Actors(failure.cause().into()))?, shared })
    }

    pub fn control(&self) -> Arc<dyn Control> {
        Arc::new(FleetControl(self.shared.clone()))
    }

    /// Closes intake and lets turns finish until `patience` ends. What is left, and every gateway
    /// session, is resumed at the next start.
    pub async fn shut_down(self, patience: impl Future<Output = ()>) {
        let Self { shared, tree } = self;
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
        let suspend = generation.bots.iter().map(|bot| async {
            bot.seat.link.suspend().await;
            shared.watchdogs.observe_store(&bot.seat.hearing.save(&shared).await);
        });
        join_all(suspend).await;
        tree.stop().await;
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

struct Root {
    shared: Arc<Shared>,
    edges: Vec<Edge>,
}

impl Worker for Root {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        let shared = &self.shared;
        let edges = self.edges.iter().cloned().map(|Edge { kind, serve }| {
            let control: Arc<dyn Control> = Arc::new(FleetControl(shared.clone()));
            ChildSpec::task(kind, kind, move || {
                let serving = serve(control.clone());
                async { Err(Failure::new(serving.await)) }
            })
        });
        let features = shared.features.read().clone();
        let before = [limiter::spec(shared)].into_iter().chain(features.specs()).chain([channels::spec(shared)]);
        let after = [bots::spec, reload::spec, watchdogs::spec].map(|spec| spec(shared));
        let engine = before.chain(shared.rooms().map(Rooms::actor)).chain(after);
        for child in [janitor::spec(shared)].into_iter().chain(edges).chain(engine).collect::<Vec<_>>() {
            cx.start_child(child).await?;
        }
        Ok(())
    }
}
