//! What it means here to take a bot, to give one up, and to lose the lease.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use futures::future::join_all;
use greenroom_cluster::{Tenant, View};
use greenroom_domain::{
    BotKey, HoldChange, NodeCard, NodeReport,
    ports::{StoreError, StoreResult},
};
use serde_json::Value;
use tokio::time::timeout;

use super::{Cluster, overview, peers};
use crate::{
    bots,
    shared::{Shared, now},
    tree,
};

const TURNS_END_WITHIN: Duration = Duration::from_secs(5);

pub struct Resident(pub Arc<Shared>);

impl Resident {
    fn cluster(&self) -> StoreResult<&Cluster> {
        self.0.cluster().ok_or_else(|| StoreError::Refused("this fleet is no cluster".into()))
    }

    async fn vacate(&self, is_due: impl Fn(&BotKey) -> bool) {
        let generation = self.0.generation();
        join_all(generation.bots.iter().filter(|bot| is_due(bot.key())).map(|bot| bot.seat.vacate())).await;
    }

    /// Whoever follows where the bots are looks again.
    fn announce_moves(&self) {
        self.0.connections.send_replace(());
        self.0.voice_states.send_replace(());
    }
}

impl Tenant for Resident {
    fn card(&self) -> NodeCard {
        let name = self.0.cluster().map_or("", |cluster| &cluster.node.name);
        overview::card(&self.0.generation(), name)
    }

    fn report(&self) -> NodeReport {
        overview::report(&self.0)
    }

    fn busy(&self) -> BTreeSet<BotKey> {
        let (shared, features) = (&self.0, self.0.features.read().all.clone());
        let turns = shared.cluster().map(|cluster| cluster.turns.borrow().clone()).unwrap_or_default();
        // A turn that waits for a person waits on wherever its bot goes.
        let working = turns.into_iter().filter(|turn| !features.iter().any(|feature| feature.has_on_hold(turn)));
        let mut busy: BTreeSet<BotKey> = working.map(|turn| turn.bot).collect();
        let rooms = shared.rooms().map(|rooms| rooms.status()).unwrap_or_default();
        let calls = rooms.into_iter().filter(|room| room.people > 0).flat_map(|room| room.sessions);
        busy.extend(calls.map(|session| session.bot));
        let generation = shared.generation();
        let bots = generation.bots.iter().map(|bot| bot.key());
        busy.extend(bots.filter(|bot| features.iter().any(|feature| feature.is_busy_for(bot))).cloned());
        // A session that is only half begun cannot be resumed, and a second login is held back.
        let connecting = generation.bots.iter().filter(|bot| bot.seat.awaited_until().is_some());
        if !shared.holds.borrow().out && shared.cluster().is_some_and(|cluster| !cluster.node.is_draining()) {
            busy.extend(connecting.map(|bot| bot.key().clone()));
        }
        for group in generation.fleet.voice_groups() {
            if group.iter().any(|bot| busy.contains(bot)) {
                busy.extend(group);
            }
        }
        // One that has left the file, or has a new token, has nothing to finish.
        busy.retain(|bot| generation.bot(bot).is_some_and(|bot| shared.runs(bot)));
        busy
    }

    async fn observe(&self, view: &View, has_missed: bool) -> StoreResult<()> {
        let (shared, cluster) = (&self.0, self.cluster()?);
        shared.watchdogs.hand_over(|peer| cluster.is(peer));
        // Whoever has this is about to set the holds anyway.
        if let Ok(_turn) = shared.changing_holds.try_lock()
            && cluster.read_holds(shared).await?
        {
            obeyed(shared).await?;
        }
        if has_missed {
            shared.rechecks.send_replace(());
        }
        cluster.mirror(shared, view, has_missed).await
    }

    async fn prepare(&self, bots: &[BotKey]) -> StoreResult<()> {
        let (cluster, features) = (self.cluster()?, self.0.features.read().clone());
        self.vacate(|bot| bots.contains(bot)).await;
        cluster.catch_up(&self.0).await?;
        cluster.arriving.lock().extend(bots.iter().cloned());
        for feature in features.all.iter() {
            feature.took_over(bots).await?;
        }
        Ok(())
    }

    async fn seat(&self) -> StoreResult<()> {
        self.cluster()?.arriving.lock().clear();
        self.0.channels.sweep();
        self.announce_moves();
        obeyed(&self.0).await
    }

    async fn unseat(&self, bots: &[BotKey]) -> StoreResult<()> {
        let cluster = self.cluster()?;
        cluster.arriving.lock().retain(|bot| !bots.contains(bot));
        self.announce_moves();
        let mut turns = cluster.turns.subscribe();
        let _ = timeout(TURNS_END_WITHIN, turns.wait_for(|turns| turns.iter().all(|it| !bots.contains(&it.bot)))).await;
        obeyed(&self.0).await?;
        self.vacate(|bot| bots.contains(bot)).await;
        Ok(())
    }

    async fn suspend(&self) -> StoreResult<()> {
        self.cluster()?.arriving.lock().clear();
        self.announce_moves();
        tree::set_to_work(&self.0, false).await?;
        self.vacate(|_| true).await;
        Ok(())
    }

    async fn resume(&self) -> StoreResult<()> {
        let (shared, cluster, features) = (&self.0, self.cluster()?, self.0.features.read().clone());
        {
            let _turn = shared.changing_holds.lock().await;
            cluster.read_holds(shared).await?;
        }
        cluster.mirror(shared, &cluster.node.view(), true).await?;
        shared.rosters.forget();
        if let Some(rooms) = shared.rooms() {
            rooms.recall().await?;
        }
        features.load().await?;
        tree::set_to_work(shared, true).await
    }

    async fn catch_up(&self, prefixes: &[&'static str]) -> StoreResult<()> {
        let features = self.0.features.read().clone();
        features.catch_up(prefixes).await
    }

    fn hear(&self, signal: Value) {
        if let Ok(signal) = serde_json::from_value(signal) {
            peers::hear(&self.0, signal);
        }
    }

    async fn answer(&self, request: Value) -> Result<Value, String> {
        let request = serde_json::from_value(request).map_err(|_| "that node runs a release which cannot do this")?;
        peers::answer(&self.0, request).await
    }
}

pub async fn obeyed(shared: &Shared) -> StoreResult<()> {
    let unconfirmed = || StoreError::Unavailable("the bots did not confirm a change in time".into());
    bots::command(shared, None).await.then_some(()).ok_or_else(unconfirmed)
}

impl Cluster {
    /// After this node has changed the holds.
    pub fn note_holds(&self, shared: &Shared, are_stored: bool) {
        *self.unstored_out.lock() = (!are_stored).then(now);
        self.mirror_states(shared, &self.node.view());
    }

    /// With `changing_holds` held. Returns whether they have changed.
    pub(super) async fn read_holds(&self, shared: &Shared) -> StoreResult<bool> {
        let mut stored = shared.store.holds().await?;
        // The fleet may have been taken out, and let in again, from another node since.
        if self.unstored_out.lock().is_some_and(|ordered| ordered > stored.lifted_at) {
            stored = shared.store.change_holds(shared.epoch(), HoldChange::Out, now()).await?;
        }
        *self.unstored_out.lock() = None;
        let has_changed = shared.holds.send_if_modified(|holds| std::mem::replace(holds, stored.clone()) != stored);
        if has_changed {
            shared.rechecks.send_replace(());
        }
        Ok(has_changed)
    }
}
