//! Keeps the seats of other nodes' bots showing what their holders know.

use std::{collections::BTreeSet, sync::atomic::Ordering};

use futures::{StreamExt, TryStreamExt, stream};
use greenroom_cluster::View;
use greenroom_domain::{
    BotKey,
    ports::{DIRECTORY, Epoch, StoreResult},
};

use super::Cluster;
use crate::{generation::Bot, shared::Shared};

const READS_AT_ONCE: usize = 4;

#[derive(Default)]
pub struct Mirrors {
    /// Their holders have saved what they know of their servers.
    pub stale: BTreeSet<BotKey>,
    generation: u64,
    responsive: Vec<Epoch>,
    /// Whether this node led, and who held each bot.
    places: (bool, Vec<Option<Epoch>>),
}

impl Cluster {
    pub(super) async fn mirror(&self, shared: &Shared, view: &View, has_missed: bool) -> StoreResult<()> {
        let generation = shared.generation();
        let (stale, is_all_stale) = {
            let mut mirrors = self.mirrors.lock();
            let is_reloaded = std::mem::replace(&mut mirrors.generation, generation.number) != generation.number;
            (std::mem::take(&mut mirrors.stale), has_missed || is_reloaded)
        };
        let in_use = view.logins_in_use();
        for bot in &generation.bots {
            let is_shadowed = in_use.get(bot.seat.token_digest.as_str()).is_some_and(|user| *user != bot.key());
            bot.seat.is_shadowed.store(is_shadowed, Ordering::Relaxed);
        }
        let due = generation.bots.iter().filter(|bot| !shared.runs(bot) && (is_all_stale || stale.contains(bot.key())));
        let reads: Vec<_> = due.map(|bot| read_directory(shared, bot)).collect();
        let has_read = !reads.is_empty();
        stream::iter(reads).buffer_unordered(READS_AT_ONCE).try_collect::<()>().await?;
        let has_changed = self.mirror_states(shared, view);

        let nodes = view.roll.nodes.iter().map(|node| node.epoch);
        let responsive: Vec<_> = nodes.filter(|node| view.is_responsive(*node)).collect();
        let holders = generation.bots.iter().map(|bot| view.holder(bot.key()).map(|holder| holder.epoch));
        let places = (self.node.leads(), holders.collect());
        let mut mirrors = self.mirrors.lock();
        // What a node that is gone was to decide lies in the inbox.
        if has_missed || mirrors.responsive.iter().any(|node| !responsive.contains(node)) {
            shared.channels.sweep();
        }
        if has_read || has_changed || mirrors.places != places {
            shared.connections.send_replace(());
            shared.voice_states.send_replace(());
        }
        (mirrors.responsive, mirrors.places) = (responsive, places);
        Ok(())
    }

    /// Returns whether any has changed.
    pub(super) fn mirror_states(&self, shared: &Shared, view: &View) -> bool {
        let (generation, is_out, mut has_changed) = (shared.generation(), shared.holds.borrow().out, false);
        for bot in generation.bots.iter().filter(|bot| !shared.runs(bot)) {
            let (key, seat) = (bot.key(), &bot.seat);
            let report = view.holder(key).filter(|holder| holder.epoch != view.me).map(|holder| &holder.report);
            let is_connected = !is_out && report.is_some_and(|report| report.connected.contains(key));
            let parked = report.and_then(|report| report.parked.get(key).cloned());
            has_changed |= seat.link.is_connected() != is_connected;
            has_changed |= std::mem::replace(&mut *seat.parked.lock(), parked.clone()) != parked;
            seat.link.mirror_connected(is_connected);
            if !view.has_place_for(key) {
                has_changed |= seat.awaited_until().is_some();
                seat.end_grace();
            }
        }
        has_changed
    }
}

async fn read_directory(shared: &Shared, bot: &Bot) -> StoreResult<()> {
    let saved = shared.store.memo(bot.seat.memo(DIRECTORY)).await?;
    saved.iter().for_each(|directory| bot.seat.link.mirror(directory));
    Ok(())
}
