//! What the lead of a cluster reports: nodes that fall silent or whose files differ, and bots that have no node.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use greenroom_cluster::View;
use greenroom_domain::{NodeState, spec::Fleet};
use tokio::time::{Instant, sleep};

use super::Concern;
use crate::shared::Shared;

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// In leases. Files differ for a while in every upgrade, and a bot has no node for a moment in every move.
const TOLERATED: u32 = 3;
/// A machine may be gone for good.
const MISSED_FOR: Duration = Duration::from_secs(60 * 60);

pub async fn patrol(shared: &Shared) {
    let Some(node) = shared.cluster().map(|cluster| &cluster.node) else { return };
    let (mut since, mut silent) = (BTreeMap::<String, Instant>::new(), BTreeMap::<String, Instant>::new());
    loop {
        sleep(LOOK_EVERY.max(node.lease / 10)).await;
        if !node.is_at_work() {
            continue;
        }
        let (view, now) = (node.view(), Instant::now());
        // Every node keeps count, since the one that falls silent may be the lead.
        let late = view.others().filter(|other| !view.is_responsive(other.epoch));
        silent.extend(late.map(|other| (other.card.name.clone(), now)));
        let is_back =
            |name: &str| view.roll.nodes.iter().any(|it| it.card.name == name && view.is_responsive(it.epoch));
        silent.retain(|name, last_seen| !is_back(name) && now - *last_seen < MISSED_FOR);
        let lasting = lasting_troubles(&view, &shared.generation().fleet);
        since = lasting.keys().map(|subject| (subject.clone(), since.get(subject).copied().unwrap_or(now))).collect();
        let is_overdue = |subject: &String| now - since[subject] >= node.lease * TOLERATED;
        let mut findings: BTreeMap<_, _> = lasting
            .into_iter()
            .map(|(subject, text)| (subject.clone(), is_overdue(&subject).then_some(text)))
            .collect();
        for name in silent.keys() {
            let is_gone = view.roll.nodes.iter().all(|other| other.card.name != *name);
            let trouble = format!("node {name} fell silent and has lost its lease; its bots go to the other nodes");
            findings.insert(format!("node {name}"), is_gone.then_some(trouble));
        }
        if !node.leads() {
            findings.values_mut().for_each(|trouble| *trouble = None);
        }
        shared.watchdogs.survey(Concern::Cluster, findings);
    }
}

fn lasting_troubles(view: &View, fleet: &Fleet) -> BTreeMap<String, String> {
    let mut troubles = BTreeMap::new();
    for other in view.statuses().into_iter().filter(|it| !it.differs.is_empty() && it.state == NodeState::Up) {
        let (name, files) = (other.name, other.differs.join(", "));
        let trouble = format!("node {name} runs other files than the lead does: {files}. Give all nodes the same");
        troubles.insert(format!("the difference in node {name}'s files"), trouble);
    }
    let mut names = BTreeSet::new();
    for name in view.roll.nodes.iter().map(|node| &node.card.name).filter(|name| !names.insert(*name)) {
        let trouble = format!("several nodes are named {name}, so a pin may mean either. Give each its own `--node`");
        troubles.insert(format!("the name {name}"), trouble);
    }
    let (pins, mut unplaced) = (fleet.pins(), fleet.bots.iter().filter(|bot| view.holder(&bot.key).is_none()));
    if let Some(bot) = unplaced.next().map(|bot| &bot.key) {
        let why = view.bot_status(bot, pins.get(bot).copied()).unplaced.unwrap_or_default();
        let more = Some(unplaced.count()).filter(|more| *more > 0).map(|more| format!(". Nor have {more} more"));
        troubles.insert("the placing of bots".into(), format!("{bot} has no node: {why}{}", more.unwrap_or_default()));
    }
    troubles
}
