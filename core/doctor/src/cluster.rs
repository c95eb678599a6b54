//! A cluster's nodes, and the bots that none of them holds.

use std::collections::BTreeSet;

use greenroom_domain::{
    BotStatus, ClusterStatus, FleetStatus, NodeState, NodeStatus,
    spec::{BotSpec, Fleet, McpTransport, Provider},
};

use crate::{Check, Finding, Verdict, some_of};

const CHECK: Check = Check::Cluster;
const CLUSTER: &str = "cluster";

/// `fleet` is absent if this machine's file is invalid.
pub fn examine_nodes(status: &FleetStatus, fleet: Option<&Fleet>) -> Vec<Finding> {
    let Some(cluster) = &status.cluster else { return Vec::new() };
    if let Some(why) = &cluster.cut_off {
        let cut_off = CHECK.fails(format!("node {}", cluster.node), format!("it is cut off from the database: {why}"));
        return vec![cut_off.remedy("mend the database or the way to it; the node then joins again by itself")];
    }
    let running = some_of(cluster.nodes.iter().map(|node| format!("{} with {}", node.name, node.bots.len())));
    let mut findings = vec![CHECK.ok(CLUSTER, format!("these nodes hold its bots: {running}"))];
    if cluster.nodes.iter().zip(cluster.nodes.iter().skip(1)).any(|(one, next)| one.release != next.release) {
        let releases = some_of(cluster.nodes.iter().map(|node| format!("{} on {}", node.name, node.release)));
        let mixed = CHECK.warns(CLUSTER, format!("its nodes run different releases: {releases}"));
        findings.push(mixed.remedy("finish the upgrade, one node at a time"));
    }
    findings.extend(cluster.nodes.iter().flat_map(node));
    let pins = fleet.map(Fleet::pins).unwrap_or_default();
    findings.extend(status.bots.iter().filter_map(|bot| unplaced(bot, cluster, pins.get(&bot.name).copied())));
    findings
}

fn node(node: &NodeStatus) -> Vec<Finding> {
    let name = &node.name;
    let warns = |message: &str| CHECK.warns(format!("node {name}"), message);
    let mut findings = Vec::from_iter(match node.state {
        NodeState::Up | NodeState::Starting => None,
        NodeState::Late => Some(
            warns("it has missed renewals, and loses its bots when its lease ends")
                .remedy("see whether it is running, and can reach the database"),
        ),
        NodeState::Draining => Some(
            warns("it is draining, and takes no bot")
                .remedy(format!("run `greenroom drain {name} --lift` on any node")),
        ),
    });
    if !node.differs.is_empty() {
        let differs = warns(&format!("it runs another version of {}", some_of(&node.differs)));
        findings.push(differs.remedy("copy the right ones to every node; each reloads by itself"));
    }
    // The node that was asked tells of these itself.
    if !node.is_self {
        let rejected = warns("it rejected its files on disk").remedy("`greenroom status` on its machine says why");
        findings.extend(node.has_rejected_reload.then_some(rejected));
        findings.extend(node.troubles.iter().map(|it| warns(&format!("{}: {}", it.subject, it.text))));
    }
    findings
}

fn unplaced(bot: &BotStatus, cluster: &ClusterStatus, pin: Option<&str>) -> Option<Finding> {
    let (why, subject) = (bot.unplaced.as_ref()?, format!("bots.{}", bot.name));
    let is_absent = |pin: &&str| cluster.nodes.iter().all(|node| node.name != *pin);
    Some(match pin.filter(is_absent) {
        Some(pin) => (CHECK.fails(subject, format!("it is pinned to {pin}, and no node of that name is running")))
            .remedy(format!("start one with `greenroom run --node {pin}`, or change `node`")),
        None => (CHECK.warns(subject, format!("no node holds it: {why}")))
            .remedy("if that lasts, start a node whose files have this bot, or lift a drain"),
    })
}

/// A program that only bots pinned to other nodes use need not work on this one, `here`.
pub fn excuse_pinned(findings: &mut [Finding], fleet: &Fleet, here: Option<&str>) {
    let pins = fleet.pins();
    let is_away = |bot: &BotSpec| {
        let is_called_in = fleet.bots.iter().chain(&fleet.members).any(|it| it.team.members.contains(&bot.key));
        !is_called_in && pins.get(&bot.key).is_some_and(|pin| Some(*pin) != here)
    };
    for finding in findings.iter_mut().filter(|finding| finding.verdict == Verdict::Failure) {
        let uses = |bot: &BotSpec| match finding.subject.split_once('.') {
            Some(("models", key)) => {
                let is_agent = |it: &_| fleet.models.get(it).is_some_and(|it| matches!(it.provider, Provider::Acp(_)));
                bot.models.iter().any(|choice| choice.model.as_str() == key && is_agent(&choice.model))
            }
            Some(("mcp_servers", name)) => {
                fleet.tools.servers.get(name).is_some_and(|it| matches!(it.transport, McpTransport::Stdio(_)))
                    && bot.tools.listed.iter().any(|listing| listing.group == name)
            }
            _ => false,
        };
        let users: Vec<_> = fleet.bots.iter().chain(&fleet.members).filter(|bot| uses(bot)).collect();
        if !users.is_empty() && users.iter().all(|bot| is_away(bot)) {
            let nodes = BTreeSet::from_iter(users.iter().filter_map(|bot| pins.get(&bot.key)));
            finding.verdict = Verdict::Warning;
            finding.remedy = Some(format!("only {} needs it, so run `greenroom doctor` there", some_of(nodes)));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use greenroom_domain::{Secret, spec::*};

    use super::*;

    #[test]
    fn a_pinned_bots_program_has_to_work_only_on_its_node() {
        let verdict = |pin: Option<&str>, here| {
            let model = ModelChoice { model: "mock".into(), settings: ModelSettings::default() };
            let mut ada = BotSpec { node: pin.map(Into::into), ..BotSpec::new("ada", "T", Secret::new("t"), model) };
            ada.tools.listed.push(ToolListing { group: "notes".into(), name: None });
            let mut fleet = Fleet { bots: vec![ada.into()], ..Fleet::default() };
            let launch = Launch { command: vec!["absent".into()], folder: ".".into(), env: Environment::new() };
            let server = McpServerSpec { transport: McpTransport::Stdio(launch), timeout: Duration::from_secs(1) };
            fleet.tools.servers.insert("notes".into(), server);
            let mut findings = [Check::McpServers.fails("mcp_servers.notes", "it is not installed")];
            excuse_pinned(&mut findings, &fleet, Some(here));
            findings[0].verdict
        };
        assert_eq!(verdict(Some("north"), "south"), Verdict::Warning);
        assert_eq!(verdict(Some("north"), "north"), Verdict::Failure);
        assert_eq!(verdict(None, "south"), Verdict::Failure);
    }
}
