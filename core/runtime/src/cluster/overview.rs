//! What a node says of itself to the others, and the status of the whole fleet that it makes from what they say.

use std::collections::BTreeMap;

use greenroom_domain::{BotStatus, FleetStatus, NodeCard, NodeReport, Offer, spec::Fleet};

use super::Cluster;
use crate::{Generation, generation::Bot, shared::Shared};

pub fn card(generation: &Generation, name: &str) -> NodeCard {
    let fleet = &generation.fleet;
    let (pins, groups) = (fleet.pins(), fleet.voice_groups());
    let firsts: BTreeMap<_, _> = groups.iter().flat_map(|group| group.iter().map(|bot| (bot, group.first()))).collect();
    let offer = |bot: &Bot| Offer {
        bot: bot.key().clone(),
        login: bot.seat.token_digest.clone(),
        group: firsts.get(bot.key()).copied().flatten().cloned(),
    };
    let own = generation.bots.iter().filter(|bot| pins.get(bot.key()).is_none_or(|pin| *pin == name));
    NodeCard {
        release: env!("CARGO_PKG_VERSION").into(),
        files: fleet.cluster.as_ref().map(|cluster| cluster.files.clone()).unwrap_or_default(),
        offers: own.map(offer).collect(),
        ..NodeCard::default()
    }
}

pub fn report(shared: &Shared) -> NodeReport {
    let generation = shared.generation();
    let mut report = NodeReport {
        generation: generation.number,
        rooms: shared.rooms().map(|rooms| rooms.status()).unwrap_or_default(),
        troubles: shared.watchdogs.troubles(),
        has_rejected_reload: shared.reloads.rejection().is_some(),
        ..NodeReport::default()
    };
    for bot in generation.bots.iter().filter(|bot| shared.runs(bot)) {
        let BotStatus { name, connected, parked, held_back, .. } = bot.status();
        report.parked.extend(parked.map(|why| (name.clone(), why)));
        report.held_back.extend(held_back.map(|why| (name.clone(), why)));
        report.connected.extend(connected.then_some(name));
    }
    report
}

impl Cluster {
    /// Adds the other nodes' bots and rooms to the status of this one.
    pub fn widen(&self, mut status: FleetStatus, fleet: &Fleet) -> FleetStatus {
        let (view, cluster, pins) = (self.node.view(), self.node.status(), fleet.pins());
        let mut own: BTreeMap<_, _> = status.bots.drain(..).map(|bot| (bot.name.clone(), bot)).collect();
        let is_foreign = |bot: &&_| fleet.bot(bot).is_none();
        let differing = view
            .others()
            .filter(|other| cluster.nodes.iter().any(|it| it.fence == other.epoch.0 && !it.differs.is_empty()));
        let foreign = differing.flat_map(|other| view.bots_of(other.epoch)).filter(is_foreign);
        for key in fleet.bots.iter().map(|bot| &bot.key).chain(foreign) {
            let reported = view.bot_status(key, pins.get(key).copied());
            status.bots.push(match own.remove(key) {
                Some(own) => BotStatus { node: Some(cluster.node.clone()), ..own },
                None if view.holder(key).is_some_and(|holder| holder.epoch == view.me) => {
                    let why = if cluster.cut_off.is_some() { "this node has lost its lease" } else { "it is moving" };
                    BotStatus { connected: false, node: None, unplaced: Some(why.into()), ..reported }
                }
                None => BotStatus { connected: reported.connected && !status.holds.out, ..reported },
            });
        }
        for room in view.others().flat_map(|other| &other.report.rooms) {
            if status.rooms.iter().all(|known| known.name != room.name) {
                status.rooms.push(room.clone());
            }
        }
        let id_of = |name: &str| fleet.rooms().find(|(room, _)| room.name == name).map(|(room, _)| room.id);
        status.rooms.sort_by_key(|room| id_of(&room.name));
        let has_begun = view.has_begun(|bot| self.node.runs_any(bot));
        let ready = status.ready && cluster.cut_off.is_none() && has_begun;
        FleetStatus { ready, cluster: Some(cluster), ..status }
    }
}
