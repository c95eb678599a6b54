//! `Control`, read straight from shared state so that it answers even when actors are stuck.

use std::sync::Arc;

use async_trait::async_trait;
use futures::{StreamExt, stream::BoxStream};
use greenroom_domain::{ports::*, *};
use greenroom_supervise::{Health, State};
use tokio::sync::broadcast::error::RecvError;

use crate::shared::Shared;

pub struct FleetControl(pub Arc<Shared>);

#[async_trait]
impl Control for FleetControl {
    fn status(&self) -> FleetStatus {
        let (shared, generation) = (&self.0, self.0.generation());
        let bots: Vec<BotStatus> = (generation.bots.iter())
            .map(|bot| BotStatus {
                name: bot.key().clone(),
                connected: bot.seat.link.is_connected(),
                parked: bot.seat.parked.lock().clone(),
            })
            .collect();
        let all_in = bots.iter().all(|bot| bot.connected || bot.parked.is_some());
        let restarts = shared.monitor.restarts().into_iter();
        FleetStatus {
            ready: all_in && bots.iter().any(|bot| bot.connected) && !shared.is_closing(),
            generation: generation.number,
            rejected_reload: shared.reloads.rejection(),
            needs_restart: generation.needs_restart.clone(),
            bots,
            tree: shared.monitor.health().map(actor_status),
            restarts: restarts.map(|((kind, name), count)| RestartCount { kind: kind.into(), name, count }).collect(),
        }
    }

    fn activity(&self) -> BoxStream<'static, Activity> {
        let next = |mut feed: tokio::sync::broadcast::Receiver<Activity>| async move {
            loop {
                match feed.recv().await {
                    Ok(activity) => return Some((activity, feed)),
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

    async fn is_idle(&self) -> Result<bool, StoreError> {
        Ok(self.0.store.busy_places().await?.is_empty() && self.0.live_turns.is_empty())
    }

    async fn report(&self, message: MessageId) -> Result<Option<MessageReport>, StoreError> {
        self.0.store.report(message).await
    }
}

fn actor_status(health: Health) -> ActorStatus {
    let Health { kind, name, id, state, restarts, mailbox_depth, last_failure, children } = health;
    let state = match state {
        State::Up => ActorState::Up,
        State::Restarting => ActorState::Restarting,
        State::Parked => ActorState::Parked,
    };
    let children = children.into_iter().map(actor_status).collect();
    ActorStatus { kind: kind.into(), name, id, state, restarts, mailbox_depth, last_failure, children }
}
