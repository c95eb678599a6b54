//! Where each bot belongs. It rests on the roll alone and never on this node's files, so all nodes come to the same plan.
//!
//! A bot stays where it is unless it has to move, or the move makes the spread strictly more even. So no bot goes back
//! and forth.

#[cfg(test)]
mod tests;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use greenroom_domain::{
    BotKey,
    ports::{Epoch, Roll},
};

use crate::timing::{is_late, is_starting, settle_within};

pub type Plan = BTreeMap<BotKey, Placement>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub node: Epoch,
    /// The move would only even out the load, so it is worth no interruption.
    pub is_optional: bool,
}

/// For each bot, the nodes that may run it, as positions in the roll.
type Offered<'a> = BTreeMap<&'a BotKey, Vec<usize>>;

/// Bots that go together.
struct Unit<'a> {
    bots: Vec<&'a BotKey>,
    /// The nodes that it may move to.
    takers: Vec<usize>,
    /// Where it is, if it may stay there.
    home: Option<usize>,
    planned: Option<usize>,
}

pub fn plan(roll: &Roll) -> Plan {
    let offered = offered(roll);
    let mut units: Vec<Unit> = groups(roll, &offered).into_iter().map(|bots| unit(roll, &offered, bots)).collect();
    // Those with the least choice come first, and those that are cheapest to move last.
    units.sort_by_key(|unit| (unit.home.is_none(), unit.takers.len(), Reverse(unit.bots.len())));
    let mut loads = vec![0; roll.nodes.len()];
    for unit in &mut units {
        unit.planned = unit.home.or_else(|| lightest(&unit.takers, &loads));
        unit.planned.iter().for_each(|&node| loads[node] += unit.bots.len());
    }
    if roll.nodes.iter().all(|node| !is_late(node) && node.age >= settle_within(node.lease)) {
        even_out(&mut units, &mut loads);
    }
    let mut plan = Plan::new();
    for Unit { bots, home, planned, .. } in units {
        let Some(node) = planned else { continue };
        let placement = Placement { node: roll.nodes[node].epoch, is_optional: home.is_some_and(|home| home != node) };
        plan.extend(bots.into_iter().filter(|bot| offered[bot].contains(&node)).map(|bot| (bot.clone(), placement)));
    }
    plan
}

pub fn logins_in_use(roll: &Roll) -> HashMap<&str, &BotKey> {
    let living = roll.leases.iter().filter(|(_, lease)| roll.nodes.iter().any(|node| node.epoch == lease.holder));
    living.map(|(bot, lease)| (lease.login.as_str(), bot)).collect()
}

/// An offer does not count while its token is held under another name.
fn offered(roll: &Roll) -> Offered<'_> {
    let (in_use, mut offered) = (logins_in_use(roll), Offered::new());
    for (position, node) in roll.nodes.iter().enumerate() {
        for offer in &node.card.offers {
            if in_use.get(offer.login.as_str()).is_none_or(|user| **user == offer.bot) {
                offered.entry(&offer.bot).or_default().push(position);
            }
        }
    }
    offered
}

/// Bots go together if any node's file says so.
fn groups<'a>(roll: &'a Roll, offered: &Offered<'a>) -> Vec<Vec<&'a BotKey>> {
    fn root<'a>(parents: &HashMap<&'a BotKey, &'a BotKey>, mut bot: &'a BotKey) -> &'a BotKey {
        while let Some(parent) = parents.get(bot) {
            bot = parent;
        }
        bot
    }
    let mut parents = HashMap::new();
    for offer in roll.nodes.iter().flat_map(|node| &node.card.offers) {
        let Some(group) = &offer.group else { continue };
        let (own, other) = (root(&parents, &offer.bot), root(&parents, group));
        if own != other {
            parents.insert(own, other);
        }
    }
    let mut groups: BTreeMap<&BotKey, Vec<&BotKey>> = BTreeMap::new();
    offered.keys().for_each(|bot| groups.entry(root(&parents, bot)).or_default().push(bot));
    groups.into_values().collect()
}

fn unit<'a>(roll: &Roll, offered: &Offered, bots: Vec<&'a BotKey>) -> Unit<'a> {
    let offers = |node: usize| bots.iter().filter(|bot| offered[**bot].contains(&node)).count();
    let holds = |node: usize| {
        let leases = bots.iter().filter_map(|bot| roll.leases.get(*bot));
        leases.filter(|lease| lease.holder == roll.nodes[node].epoch).count()
    };
    // Where files differ, no node may know the whole group.
    let most = (0..roll.nodes.len()).map(offers).max().unwrap_or(0);
    let able = || (0..roll.nodes.len()).filter(|&node| offers(node) == most);
    let is_draining = |node: usize| roll.nodes[node].card.is_draining;
    let is_awake = |node: usize| !is_late(&roll.nodes[node]) && !is_starting(&roll.nodes[node]);
    let is_fit = |node: usize| is_awake(node) && !is_draining(node);
    let mut takers: Vec<usize> = able().filter(|&node| is_fit(node)).collect();
    let keepers = able().filter(|&node| holds(node) > 0 && (!is_draining(node) || takers.is_empty()));
    let home = keepers.max_by_key(|&node| (holds(node), Reverse(node)));
    if takers.is_empty() && home.is_none() {
        // A draining node takes back what it had kept, but not the bots of nodes that are shutting down beside it.
        let leases = || bots.iter().filter_map(|bot| roll.leases.get(*bot));
        let had = |node: usize| leases().any(|lease| lease.node == roll.nodes[node].card.name);
        takers.extend(able().filter(|&node| is_awake(node) && (had(node) || (0..roll.nodes.len()).any(is_fit))));
    }
    Unit { bots, takers, home, planned: None }
}

fn lightest(nodes: &[usize], loads: &[usize]) -> Option<usize> {
    nodes.iter().copied().min_by_key(|&node| loads[node])
}

fn even_out(units: &mut [Unit], loads: &mut [usize]) {
    let mut by_node: Vec<Vec<usize>> = vec![Vec::new(); loads.len()];
    for (position, unit) in units.iter().enumerate() {
        unit.planned.iter().for_each(|&node| by_node[node].push(position));
    }
    loop {
        let mut donors: Vec<usize> = (0..loads.len()).collect();
        donors.sort_by_key(|&node| Reverse(loads[node]));
        let improvement = donors.into_iter().find_map(|from| {
            by_node[from].iter().enumerate().rev().find_map(|(index, &position)| {
                let to = lightest(&units[position].takers, loads)?;
                (loads[from] > loads[to] + units[position].bots.len()).then_some((from, index, to))
            })
        });
        let Some((from, index, to)) = improvement else { return };
        let position = by_node[from].remove(index);
        by_node[to].push(position);
        loads[from] -= units[position].bots.len();
        loads[to] += units[position].bots.len();
        units[position].planned = Some(to);
    }
}
