//! The metrics of a cluster, as this node sees it. One machine has none of them.

use std::collections::BTreeMap;

use greenroom_domain::{BotStatus, ClusterStatus, NodeState, NodeStatus};
use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge};

/// Of those that are counted elsewhere.
pub fn describe() {
    describe_counter!("greenroom_cluster_moves_total", "Bots that this node has taken, released or lost.");
    describe_counter!("greenroom_cluster_lapses_total", "Times that this node has lost its lease.");
    describe_counter!("greenroom_database_round_trips_total", "Round trips to the database.");
    describe_counter!("greenroom_database_commits_total", "Transactions that the database committed.");
    describe_counter!("greenroom_database_conflicts_total", "Operations that met another node's and were run again.");
    describe_histogram!("greenroom_database_seconds", "Time in one round trip to the database.");
}

/// A counter that first appears as 1 shows no increase, so the first lapse would go unnoticed.
pub fn start_counters() {
    counter!("greenroom_cluster_lapses_total").increment(0);
    counter!("greenroom_database_conflicts_total").increment(0);
}

pub fn record(cluster: &ClusterStatus, bots: &[BotStatus]) {
    describe_gauge!("greenroom_cluster_nodes", "Nodes that have a lease, by state.");
    describe_gauge!("greenroom_cluster_node_bots", "Bots that the node holds.");
    describe_gauge!("greenroom_cluster_lease_seconds", "What is left of the node's lease.");
    describe_gauge!("greenroom_cluster_fence", "The node's fencing number, which rises each time that it joins.");
    describe_gauge!("greenroom_cluster_lead", "1 for the node that leads.");
    describe_gauge!("greenroom_cluster_leading", "1 while this node leads and has its lease.");
    describe_gauge!("greenroom_cluster_files_differ", "1 while the node's files differ from this node's.");
    describe_gauge!("greenroom_cluster_cut_off", "1 while this node has no lease, or cannot renew it.");
    describe_gauge!("greenroom_cluster_unplaced_bots", "Bots that no node holds.");
    describe_gauge!("greenroom_bot_lease", "1 for the node that holds the bot.");

    for state in NodeState::ALL {
        let count = cluster.nodes.iter().filter(|node| node.state == state).count();
        gauge!("greenroom_cluster_nodes", "state" => state.label()).set(count as f64);
    }
    // A node that has restarted shares its name with its ghost, until the ghost's lease ends.
    let mut by_name = BTreeMap::<&str, Vec<&NodeStatus>>::new();
    for node in &cluster.nodes {
        by_name.entry(&node.name).or_default().push(node);
    }
    for (name, namesakes) in by_name {
        let Some(newest) = namesakes.last() else { continue };
        let (labels, held) = ([("node", name.to_owned())], namesakes.iter().map(|node| node.bots.len()));
        gauge!("greenroom_cluster_node_bots", &labels).set(held.sum::<usize>() as f64);
        gauge!("greenroom_cluster_lead", &labels).set(u8::from(namesakes.iter().any(|node| node.leads)));
        gauge!("greenroom_cluster_lease_seconds", &labels).set(newest.lease_left_seconds);
        gauge!("greenroom_cluster_fence", &labels).set(newest.fence as f64);
        gauge!("greenroom_cluster_files_differ", &labels).set(u8::from(!newest.differs.is_empty()));
    }
    let is_leading = cluster.cut_off.is_none() && cluster.nodes.iter().any(|node| node.is_self && node.leads);
    gauge!("greenroom_cluster_leading").set(u8::from(is_leading));
    gauge!("greenroom_cluster_cut_off").set(u8::from(cluster.cut_off.is_some()));
    gauge!("greenroom_cluster_unplaced_bots").set(bots.iter().filter(|bot| bot.node.is_none()).count() as f64);
    for bot in bots {
        if let Some(node) = &bot.node {
            gauge!("greenroom_bot_lease", "bot" => bot.name.to_string(), "node" => node.clone()).set(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use metrics_exporter_prometheus::PrometheusBuilder;

    use super::*;

    #[test]
    fn a_ghost_counts_with_its_namesake_and_a_node_that_is_cut_off_does_not_lead() {
        let node = |fence| NodeStatus { name: "north".into(), fence, bots: vec!["ada".into()], ..Default::default() };
        let nodes = vec![NodeStatus { leads: true, is_self: true, state: NodeState::Late, ..node(1) }, node(4)];
        let cluster = ClusterStatus { nodes, cut_off: Some("no answer".into()), ..Default::default() };
        let recorder = PrometheusBuilder::new().build_recorder();
        metrics::with_local_recorder(&recorder, || record(&cluster, &[]));
        let page = recorder.handle().render();
        for line in [
            r#"node_bots{node="north"} 2"#,
            r#"fence{node="north"} 4"#,
            r#"lead{node="north"} 1"#,
            r#"nodes{state="late"} 1"#,
            r#"nodes{state="draining"} 0"#,
            "leading 0",
            "cut_off 1",
        ] {
            assert!(page.contains(&format!("\ngreenroom_cluster_{line}\n")), "{line} is not in {page}");
        }
    }
}
