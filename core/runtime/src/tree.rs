//! The `root` actor. A node that has lost its lease has it stop the actors that do the fleet's work.

use std::{sync::Arc, time::Duration};

use greenroom_domain::ports::{Control, StoreError, StoreResult};
use greenroom_supervise::{ChildSpec, Context, Failure, Step, Worker};
use tokio::{sync::oneshot, time::timeout};

use crate::{
    Edge, Rooms, bots, channels, cluster, control::FleetControl, janitor, limiter, reload, shared::Shared, watchdogs,
};

const OBEY_WITHIN: Duration = Duration::from_secs(60);

pub struct Order {
    is_to_work: bool,
    done: oneshot::Sender<()>,
}

pub fn spec(shared: &Arc<Shared>, edges: Vec<Edge>) -> ChildSpec {
    let (address, shared) = (shared.root.clone(), shared.clone());
    ChildSpec::new("root", "root", address, move || Root { shared: shared.clone(), edges: edges.clone() })
}

/// Starts or stops the features, channels, rooms and bots. Returns once that is done.
pub async fn set_to_work(shared: &Shared, is_to_work: bool) -> StoreResult<()> {
    let (done, confirmed) = oneshot::channel();
    let _ = shared.root.send(Order { is_to_work, done }, OBEY_WITHIN).await;
    let confirmed = timeout(OBEY_WITHIN, confirmed).await.ok().and_then(Result::ok);
    confirmed.ok_or_else(|| StoreError::Unavailable("the actors did not start or stop in time".into()))
}

struct Root {
    shared: Arc<Shared>,
    edges: Vec<Edge>,
}

impl Worker for Root {
    type Message = Order;

    async fn start(&mut self, cx: &mut Context) -> Step {
        let shared = &self.shared;
        let edges = self.edges.iter().cloned().map(|Edge { kind, serve }| {
            let control: Arc<dyn Control> = Arc::new(FleetControl(shared.clone()));
            ChildSpec::task(kind, kind, move || {
                let serving = serve(control.clone());
                async { Err(Failure::new(serving.await)) }
            })
        });
        let first = [janitor::spec(shared)].into_iter().chain(cluster::spec(shared)).chain(edges);
        let is_at_work = shared.cluster().is_none_or(|cluster| cluster.node.has_lease());
        let work = if is_at_work { self.work() } else { Vec::new() };
        let last = [reload::spec, watchdogs::spec].map(|spec| spec(shared));
        for child in first.chain([limiter::spec(shared)]).chain(work).chain(last).collect::<Vec<_>>() {
            cx.start_child(child).await?;
        }
        Ok(())
    }

    async fn handle(&mut self, cx: &mut Context, Order { is_to_work, done }: Order) -> Step {
        let work = self.work();
        for id in work.iter().rev().map(|child| child.child_id().to_owned()).collect::<Vec<_>>() {
            cx.stop_child(&id).await;
        }
        // What waits in their mailboxes may have been done elsewhere since.
        self.shared.channels.forget_all();
        for child in work.into_iter().filter(|_| is_to_work) {
            cx.start_child(child).await?;
        }
        let _ = done.send(());
        Ok(())
    }
}

impl Root {
    fn work(&self) -> Vec<ChildSpec> {
        let (shared, features) = (&self.shared, self.shared.features.read().clone());
        let rooms = shared.rooms().map(Rooms::actor);
        features.specs().chain([channels::spec(shared)]).chain(rooms).chain([bots::spec(shared)]).collect()
    }
}
