//! The `watchdog` actors, one for each concern, and their supervisor.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use greenroom_supervise::{ChildSpec, Context, Intensity, Step, Worker};

use super::{Concern, Observation, alarms::Alarms, deafness, nodes, patrols, quarantine};
use crate::{
    Generation,
    cluster::Cluster,
    outbox::Order,
    shared::{Shared, now},
};

const POSTER_WITHIN: Duration = Duration::from_secs(30);

pub fn spec(shared: &Arc<Shared>) -> ChildSpec {
    let shared = shared.clone();
    ChildSpec::unaddressed("watchdogs", "watchdogs", move || Kennel(shared.clone()))
}

struct Kennel(Arc<Shared>);

impl Worker for Kennel {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        for concern in Concern::ALL.into_iter().filter(|it| *it != Concern::Cluster || self.0.cluster().is_some()) {
            let (shared, address) = (self.0.clone(), self.0.watchdogs.post(concern).address.clone());
            let spec = ChildSpec::new("watchdog", concern.name(), address, move || Watchdog {
                concern,
                shared: shared.clone(),
            });
            cx.start_child(spec.intensity(|| Intensity::UNLIMITED)).await?;
        }
        Ok(())
    }
}

struct Watchdog {
    shared: Arc<Shared>,
    concern: Concern,
}

impl Worker for Watchdog {
    type Message = Observation;

    async fn start(&mut self, cx: &mut Context) -> Step {
        let shared = self.shared.clone();
        if let Some(memo) = self.concern.memo()
            && let Ok(Some(alarms)) = shared.recall::<Alarms>(shared.own_memo(&memo)).await
        {
            let post = shared.watchdogs.post(self.concern);
            *post.alarms.lock() = alarms;
            post.has_seen_trouble.store(true, Ordering::Relaxed);
            shared.watchdogs.forget_departed(&shared.generation());
        }
        match self.concern {
            Concern::Connections => cx.spawn(async move { patrols::connections(&shared).await }),
            Concern::Gateways => cx.spawn(async move { deafness::patrol(&shared).await }),
            Concern::Models => cx.spawn(async move { patrols::models(&shared).await }),
            Concern::Speech => cx.spawn(async move { patrols::speech(&shared).await }),
            Concern::Stuck => cx.spawn(async move { patrols::stuck_turns(&shared).await }),
            Concern::Restarts => cx.spawn(async move { patrols::restarts(&shared).await }),
            Concern::Mailboxes => cx.spawn(async move { patrols::mailboxes(&shared).await }),
            Concern::Cluster => cx.spawn(async move { nodes::patrol(&shared).await }),
            Concern::Plugins => cx.spawn(async move { quarantine::patrol(&shared).await }),
            Concern::Budgets | Concern::Decisions | Concern::Turns | Concern::Files | Concern::Store => {}
            Concern::Calls | Concern::Deafness | Concern::Decryption => {}
            Concern::Wakes | Concern::Playback | Concern::Audits | Concern::Features => {}
        }
        Ok(())
    }

    async fn handle(&mut self, _: &mut Context, Observation { subject, trouble }: Observation) -> Step {
        let (generation, alarms) = (self.shared.generation(), &self.shared.watchdogs.post(self.concern).alarms);
        let trouble = trouble.map(|trouble| generation.redactor.mask(&trouble));
        let cooldown_ms = generation.fleet.watchdogs.cooldown.as_millis() as i64;
        if !alarms.lock().observe(&subject, trouble.as_deref(), now(), cooldown_ms) {
            return Ok(());
        }
        if let Some(memo) = self.concern.memo() {
            let alarms = alarms.lock().clone();
            self.shared.watchdogs.observe_store(&self.shared.remember(self.shared.own_memo(&memo), &alarms).await);
        }
        let (watchdog, recovery) = (self.concern.name(), self.concern.recovery());
        let is_its_own = |_: &&Cluster| self.concern != Concern::Cluster;
        let from =
            self.shared.cluster().filter(is_its_own).map(|it| format!("[{}] ", it.node.name)).unwrap_or_default();
        match trouble {
            Some(trouble) => {
                tracing::error!(watchdog, "alert: {trouble}");
                self.post(&format!("⚠️ {from}{trouble}")).await;
            }
            None => {
                tracing::info!(watchdog, "{subject} {recovery}");
                self.post(&format!("✅ {from}{subject} {recovery}")).await;
            }
        }
        Ok(())
    }
}

impl Watchdog {
    /// Through whichever bot can.
    async fn post(&self, text: &str) {
        // Much trouble shows at the start, before any bot has connected.
        let awaited = |now: &Generation| {
            let (ops, seats) = (now.fleet.ops_channel()?, || now.bots.iter().map(|bot| &bot.seat));
            let can_post = seats().any(|seat| seat.link.can_post(ops.id));
            seats().filter_map(|seat| seat.awaited_until()).min().filter(|_| !can_post)
        };
        let _ = tokio::time::timeout(POSTER_WITHIN, self.shared.await_seats(awaited)).await;
        let generation = self.shared.generation();
        let Some(ops) = generation.fleet.ops_channel().filter(|_| !self.shared.holds.borrow().out) else { return };
        if let Some(cluster) = self.shared.cluster() {
            return cluster.alert(&self.shared, ops.id, text).await;
        }
        let seats = generation.bots.iter().map(|bot| &bot.seat);
        let mut able = seats.filter(|seat| !seat.is_parked() && seat.link.can_post(ops.id));
        if !able.any(|seat| seat.outbox.try_send(Order::Alert(ops.id, generation.redactor.reply(text))).is_ok()) {
            tracing::warn!(channel = ops.name, "no bot can post in the ops channel");
        }
    }
}
