//! A cluster's status as its database has it, for a machine on which no node runs.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_cluster::View;
use greenroom_domain::{ClusterStatus, FleetStatus, Holds, spec::Fleet};

use crate::stores::Stores;

/// Absent unless some node is running. `fleet` is from this machine's files, with which the nodes' are compared.
pub async fn status(stores: &Stores, fleet: Option<&Fleet>) -> anyhow::Result<Option<FleetStatus>> {
    let Some(commons) = &stores.commons else { return Ok(None) };
    Ok(describe(&View::from_outside(commons.roll().await?), fleet, stores.store.holds().await?))
}

fn describe(view: &View, fleet: Option<&Fleet>, holds: Holds) -> Option<FleetStatus> {
    let (roll, lead, mut nodes) = (&view.roll, view.lead()?, view.statuses());
    if let Some(own) = fleet.and_then(|fleet| fleet.cluster.as_ref()) {
        for (node, enrolled) in nodes.iter_mut().zip(&roll.nodes) {
            node.differs = differing(&own.files, &enrolled.card.files);
        }
    }
    let declared = fleet.iter().flat_map(|fleet| &fleet.bots).map(|bot| &bot.key);
    let offered = roll.nodes.iter().flat_map(|node| &node.card.offers).map(|offer| &offer.bot);
    let (mut seen, pins) = (BTreeSet::new(), fleet.map(Fleet::pins).unwrap_or_default());
    let keys = declared.chain(offered).filter(|key| seen.insert(*key));
    let bots: Vec<_> = keys.map(|key| view.bot_status(key, pins.get(key).copied())).collect();
    Some(FleetStatus {
        ready: bots.iter().any(|bot| bot.connected) && bots.iter().all(|bot| bot.connected || bot.parked.is_some()),
        generation: lead.report.generation,
        holds,
        rolled_back: false,
        troubles: Vec::new(),
        rejected_reload: None,
        needs_restart: Vec::new(),
        bots,
        rooms: roll.nodes.iter().flat_map(|node| node.report.rooms.clone()).collect(),
        tree: None,
        restarts: Vec::new(),
        cluster: Some(ClusterStatus {
            node: String::new(),
            cut_off: None,
            lease_seconds: lead.lease.as_secs_f64(),
            nodes,
        }),
    })
}

fn differing(one: &BTreeMap<String, String>, other: &BTreeMap<String, String>) -> Vec<String> {
    let unmatched = one.iter().chain(other).filter(|(name, _)| one.get(*name) != other.get(*name));
    unmatched.map(|(name, _)| name.clone()).collect::<BTreeSet<_>>().into_iter().collect()
}
