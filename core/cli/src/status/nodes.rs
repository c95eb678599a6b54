//! The part of `greenroom status` that is about a cluster.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
};

use console::style;
use greenroom_domain::{BotStatus, ClusterStatus, NodeState, NodeStatus};

use super::degraded;
use crate::terminal::{counted, harmless};

const WIDTH: usize = 100;

pub fn draw(out: &mut String, cluster: &ClusterStatus, bots: &[BotStatus]) {
    let offline: BTreeSet<_> = bots.iter().filter(|bot| !bot.connected).map(|bot| &bot.name).collect();
    let _ = writeln!(out, "{}, on leases of {}s", counted(cluster.nodes.len(), "node"), cluster.lease_seconds);
    for node in &cluster.nodes {
        let NodeStatus { name, fence, release, generation, lease_left_seconds: left, .. } = node;
        let state = style(format!("{:<8}", node.state.label()));
        let state = if node.state == NodeState::Up { state.green() } else { state.yellow() };
        let roles = [(node.leads, ", leads"), (node.is_self, ", this node")];
        let roles: String = roles.into_iter().filter(|(has, _)| *has).map(|(_, role)| role).collect();
        let (held, release) = (counted(node.bots.len(), "bot"), harmless(release));
        let facts = format!("fence {fence}, {left:.1}s of lease left, generation {generation}, release {release}");
        let _ = writeln!(out, "  {:<12} {state} {held}{roles}  {}", harmless(name), style(facts).dim());
        let note = |bot| if offline.contains(bot) { " (offline)" } else { "" };
        if !node.bots.is_empty() {
            let _ = writeln!(out, "{}", harmless(&wrapped(node.bots.iter().map(|bot| format!("{bot}{}", note(bot))))));
        }
    }
}

pub fn notices(cluster: &ClusterStatus, bots: &[BotStatus]) -> Vec<String> {
    let cut_off =
        |why| format!("This node is cut off from the database, and shows the others as it last saw them: {why}");
    let mut notices: Vec<_> = cluster.cut_off.iter().map(cut_off).collect();
    let mut unplaced = BTreeMap::<_, Vec<_>>::new();
    for (why, bot) in bots.iter().filter_map(|bot| Some((bot.unplaced.as_ref()?, bot))) {
        unplaced.entry(why).or_default().push(bot.name.to_string());
    }
    notices.extend(unplaced.into_iter().map(|(why, bots)| format!("On no node, since {why}:\n{}", wrapped(bots))));
    for node in &cluster.nodes {
        let name = &node.name;
        if !node.differs.is_empty() {
            notices.push(format!("{name} runs another version of these files:\n{}", wrapped(&node.differs)));
        }
        if node.has_rejected_reload && !node.is_self {
            notices.push(format!("{name} rejected its files on disk; `greenroom status` there says why."));
        }
        if !node.troubles.is_empty() && !node.is_self {
            notices.push(degraded(&format!("Reported by {name}"), &node.troubles));
        }
    }
    notices
}

/// Indented, and as many to a line as fit.
fn wrapped(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut lines = Vec::<String>::new();
    for name in names {
        let name = name.as_ref();
        match lines.last_mut() {
            Some(line) if line.len() + name.len() + ", ,".len() <= WIDTH => *line += &format!(", {name}"),
            _ => lines.push(format!("    {name}")),
        }
    }
    lines.join(",\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_hundred_bots_are_all_named_on_one_screen() {
        let bots = |node: usize| (0..100).map(|number| format!("bot{node}{number:02}").as_str().into()).collect();
        let nodes = (0..3).map(|node| NodeStatus { bots: bots(node), ..Default::default() }).collect();
        let mut out = String::new();
        draw(&mut out, &ClusterStatus { nodes, ..Default::default() }, &[]);
        assert!((0..300).all(|number| out.contains(&format!("bot{number:03}"))), "{out}");
        assert!(
            out.lines().count() < 40 && out.lines().all(|line| console::measure_text_width(line) <= WIDTH),
            "{out}"
        );
    }
}
