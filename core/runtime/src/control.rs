//! `Control`, read straight from shared state so that it answers even when actors are stuck.

use std::{fs::File, sync::Arc};

use async_trait::async_trait;
use futures::{StreamExt, stream::BoxStream};
use greenroom_domain::{ports::*, *};
use greenroom_supervise::{Health, State};
use greenroom_turn::{Backstage, Peer};
use tokio::{sync::broadcast::error::RecvError, time::Instant};

use crate::{
    Generation,
    backstage::Onstage,
    bots::{self, CONFIRM_WITHIN},
    cluster::{self, Request},
    generation::Bot,
    reload,
    shared::{Shared, now},
};

pub struct FleetControl(pub Arc<Shared>);

#[async_trait]
impl Control for FleetControl {
    fn status(&self) -> FleetStatus {
        let (shared, generation) = (&self.0, self.0.generation());
        let own = generation.bots.iter().filter(|bot| shared.runs(bot));
        let bots: Vec<BotStatus> = own.map(Bot::status).collect();
        let all_in = bots.iter().all(|bot| bot.connected || bot.parked.is_some());
        let has_work = bots.iter().any(|bot| bot.connected) || (bots.is_empty() && shared.cluster().is_some());
        let restarts = shared.monitor.restarts().into_iter();
        let status = FleetStatus {
            ready: all_in && has_work && !shared.is_closing(),
            generation: generation.number,
            holds: shared.holds.borrow().clone(),
            rolled_back: generation.rolled_back,
            troubles: shared.watchdogs.troubles(),
            rejected_reload: shared.reloads.rejection(),
            needs_restart: generation.needs_restart.clone(),
            bots,
            cluster: None,
            rooms: shared.rooms().map(|rooms| rooms.status()).unwrap_or_default(),
            tree: shared.monitor.health().map(actor_status),
            restarts: restarts.map(|((kind, name), count)| RestartCount { kind: kind.into(), name, count }).collect(),
        };
        match shared.cluster() {
            Some(cluster) => cluster.widen(status, &generation.fleet),
            None => status,
        }
    }

    fn activity(&self) -> BoxStream<'static, Activity> {
        let next = |mut feed: tokio::sync::broadcast::Receiver<Arc<Activity>>| async move {
            loop {
                match feed.recv().await {
                    Ok(activity) => return Some((Arc::unwrap_or_clone(activity), feed)),
                    Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => return None,
                }
            }
        };
        futures::stream::unfold(self.0.activity.subscribe(), next).boxed()
    }

    fn reload(&self) {
        self.0.reloads.request();
    }

    fn kill(&self, kind: &str, name: &str) -> usize {
        self.0.monitor.kill(kind, name)
    }

    fn panic(&self, kind: &str, name: &str) -> usize {
        self.0.monitor.panic(kind, name)
    }

    async fn hold(&self, change: HoldChange) -> Result<(), ControlError> {
        self.hold_here(change).await?;
        let unconfirmed =
            |why| ControlError::Failed(format!("it is stored, and holds on each node that is back, but {why}"));
        cluster::order_others(&self.0, &Request::Holds).await.map_err(unconfirmed)
    }

    async fn restart(&self, bot: BotKey) -> Result<(), ControlError> {
        self.require(&bot)?;
        if self.0.holds.borrow().out {
            return Err(ControlError::Failed("the fleet is out; lift that with `greenroom out --lift`".into()));
        }
        let holder = Peer::HolderOf(bot.clone());
        if self.0.cluster().is_some_and(|cluster| !cluster.is(&holder)) {
            return cluster::ask(&self.0, &holder, Request::Restart(bot)).await.map_err(ControlError::Failed)?;
        }
        self.command_bots(Some(bot.clone())).await?;
        let has_settled =
            |now: &Generation| now.bot(&bot).is_none_or(|bot| bot.seat.link.is_connected() || bot.seat.is_parked());
        self.0.await_connections(Instant::now() + CONFIRM_WITHIN, has_settled).await;
        let seat = self.0.generation().bot(&bot).map(|bot| bot.seat.clone());
        let Some(seat) = seat.filter(|seat| !seat.link.is_connected()) else { return Ok(()) };
        let why = seat.parked.lock().clone().or_else(|| seat.link.held_back()).unwrap_or("it is still trying".into());
        Err(ControlError::Failed(format!("{bot} was restarted, but has not connected: {why}")))
    }

    async fn voice(&self, order: VoiceOrder) -> Result<String, ControlError> {
        let rooms = self.0.rooms().ok_or_else(|| ControlError::Failed("the fleet is stopping".into()))?;
        rooms.order(order).await.map_err(ControlError::Failed)
    }

    async fn drain(&self, node: Option<String>, lift: bool) -> Result<Drained, ControlError> {
        let cluster = self.0.cluster().ok_or_else(ControlError::no_cluster)?;
        cluster.drain(node, lift).await.map_err(ControlError::Failed)
    }

    async fn roll_back(&self) -> Result<Vec<String>, ControlError> {
        reload::roll_back(&self.0).await.map_err(ControlError::Failed)
    }

    async fn export(&self, to: Arc<File>) -> Result<u64, StoreError> {
        self.store()?.export(to).await
    }

    async fn restore(&self, from: Arc<File>, replace: bool) -> Result<u64, StoreError> {
        let shared = &self.0;
        let _turn = shared.changing_holds.lock().await;
        let records = self.store()?.restore(shared.epoch(), from, replace, now()).await?;
        shared.holds.send_replace(shared.store.holds().await?);
        shared.rosters.forget();
        if let Some(rooms) = shared.rooms() {
            rooms.recall().await?;
        }
        let features = shared.features.read().clone();
        features.load().await?;
        // A running turn whose row is gone ends here.
        shared.rechecks.send_replace(());
        shared.store.busy_places().await?.into_iter().for_each(|place| shared.channels.wake(place));
        let _ = self.command_bots(None).await;
        Ok(records)
    }

    async fn is_idle(&self) -> Result<bool, StoreError> {
        let are_rooms_quiet = || self.0.rooms().is_none_or(|rooms| rooms.status().iter().all(|room| room.is_quiet));
        // Work passes from the rooms to the store and back, so they are asked before and after.
        Ok(are_rooms_quiet()
            && self.0.store.busy_places().await?.is_empty()
            && self.0.live_turns.is_empty()
            && are_rooms_quiet())
    }

    async fn report(&self, message: MessageId) -> Result<Option<MessageReport>, StoreError> {
        self.store()?.report(message).await
    }

    async fn serve(&self, request: ApiRequest) -> ApiResult {
        Onstage(self.0.clone()).serve(request).await
    }

    async fn traffic(&self, before: Option<TrafficCursor>) -> Result<TrafficPage, StoreError> {
        self.store()?.traffic(before).await
    }
}

impl FleetControl {
    async fn hold_here(&self, change: HoldChange) -> Result<(), ControlError> {
        let shared = &self.0;
        let _turn = shared.changing_holds.lock().await;
        match &change {
            HoldChange::Resume { bot } if shared.holds.borrow().paused.contains(bot) => {}
            HoldChange::Pause { bot } | HoldChange::Resume { bot } => self.require(bot)?,
            HoldChange::Out | HoldChange::Lift => {}
        }
        let stored = async { self.store()?.change_holds(shared.epoch(), change.clone(), now()).await }.await;
        // `out` must work when all else is failing, even if it then cannot outlast a restart.
        if stored.is_ok() || change == HoldChange::Out {
            tracing::warn!(?change, "an operator changed the holds");
            shared.holds.send_modify(|holds| match &stored {
                Ok(stored) => holds.clone_from(stored),
                Err(_) => holds.out = true,
            });
            shared.cluster().iter().for_each(|cluster| cluster.note_holds(shared, stored.is_ok()));
            shared.rechecks.send_replace(());
            // A node with no lease has no bots, nor their supervisor.
            if shared.cluster().is_none_or(|cluster| cluster.node.has_lease()) {
                self.command_bots(None).await?;
            }
        }
        let connected =
            shared.generation().bots.iter().filter(|bot| shared.runs(bot) && bot.seat.link.is_connected()).count();
        match stored {
            Err(_) if change == HoldChange::Out && shared.cluster().is_some() => Err(ControlError::Failed(
                "this node is cut off from the database, so only its own bots are out. The whole fleet goes out when it \
                 is back, unless it is restarted first; to have that now, give `out` on another node"
                    .into(),
            )),
            Err(error) if change == HoldChange::Out => {
                Err(ControlError::Failed(format!("the bots are out, but a restart would bring them back: {error}")))
            }
            Ok(holds) if holds.out && connected > 0 => {
                Err(ControlError::Failed(format!("{connected} still connected")))
            }
            other => Ok(other.map(drop)?),
        }
    }

    fn store(&self) -> StoreResult<&dyn Storage> {
        self.0.cluster().map_or(Ok(()), |cluster| cluster.node.check_reach()).map(|()| &*self.0.store)
    }

    fn require(&self, bot: &BotKey) -> Result<(), ControlError> {
        self.0.generation().bot(bot).map(drop).ok_or_else(|| ControlError::NoSuchBot(bot.clone()))
    }

    async fn command_bots(&self, restart: Option<BotKey>) -> Result<(), ControlError> {
        let unconfirmed = || ControlError::Failed("the bots did not confirm it; see `greenroom status`".into());
        bots::command(&self.0, restart).await.then_some(()).ok_or_else(unconfirmed)
    }
}

fn actor_status(health: Health) -> ActorStatus {
    let Health { kind, name, id, state, restarts, mailbox_depth, last_failure, children, .. } = health;
    let state = match state {
        State::Up => ActorState::Up,
        State::Restarting => ActorState::Restarting,
        State::Parked => ActorState::Parked,
    };
    let children = children.into_iter().map(actor_status).collect();
    ActorStatus { kind: kind.into(), name, id, state, restarts, mailbox_depth, last_failure, children }
}
