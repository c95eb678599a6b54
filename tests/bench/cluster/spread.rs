//! How 300 bots lie on three nodes, and how many move when a fourth joins.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use greenroom_rig::Postgres;

use super::{meter::Work, nodes::Nodes};
use crate::{report::judged, scene::Layout};

pub const BOTS: usize = 300;
const LAYOUT: Layout = Layout { servers: 30, bots_each: BOTS / 30, channels_each: 1 };

/// Returns the work of an idle second on the three.
pub async fn measure(server: &Postgres) -> Work {
    let mut nodes = Nodes::start(3, Some(server.database().await), LAYOUT).await;
    let (three, idle, logins_before) = (loads(&nodes).await, Work::of_an_idle_second(&nodes).await, logins(&nodes));
    nodes.add().await;
    let (four, moves) = (loads(&nodes).await, logins(&nodes) - logins_before);

    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let hashes: Vec<_> = nodes.scene.keys.iter().map(|key| hasher.hash_one(key)).collect();
    let hashed = |count| (0..count).map(|node| hashes.iter().filter(|hash| *hash % count == node).count()).collect();
    println!("\n| Measure | Greenroom | Baseline: a hash of the name | Target |\n|---|---|---|---|");
    for (ours, theirs) in [(three, hashed(3)), (four, hashed(4))] {
        let (count, target) = (ours.len(), judged("within 20% of even", unevenness(&ours) <= 0.2));
        let [ours, theirs] = [ours, theirs].map(|it| format!("{it:?}, {:.0}% from even", unevenness(&it) * 100.0));
        println!("| {BOTS} bots on {count} nodes | {ours} | {theirs} | {target} |");
    }
    let rehashed = hashes.iter().filter(|hash| *hash % 3 != *hash % 4).count();
    println!("| Moves when the fourth joins, of at least {} | {moves} | {rehashed} | |", BOTS / 4);
    idle
}

async fn loads(nodes: &Nodes) -> Vec<usize> {
    nodes.settle().await.values().map(Vec::len).collect()
}

/// As the stage counts them, so that a bot that moves twice counts twice.
fn logins(nodes: &Nodes) -> u32 {
    let stats = nodes.scene.seats.iter().map(|seat| nodes.scene.stage.stats(seat.bot));
    stats.map(|stats| stats.identifies + stats.resumes).sum()
}

fn unevenness(loads: &[usize]) -> f64 {
    let even = BOTS as f64 / loads.len() as f64;
    loads.iter().map(|load| (*load as f64 - even).abs() / even).fold(0.0, f64::max)
}
