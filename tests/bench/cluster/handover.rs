//! How long bots keep people waiting when their node goes. It is always the lead, of three nodes with six bots.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use futures::future::join_all;
use greenroom_rig::{Postgres, Signal};
use serde_json::json;
use tokio::time::sleep;

use super::nodes::{Node, Nodes};
use crate::{
    report::{Target, row},
    scene::{Layout, Scene, Seat},
};

const BOTS: usize = 6;
const RUNS: u32 = 4;
/// From a bot's answer to its next question. A pause can be longer than the longest wait by this much.
const GAP: Duration = Duration::from_millis(50);
/// A node renews so often, and how long ago it did decides how long its lease outlives it.
const RENEWAL: Duration = Duration::from_secs(1);

pub async fn measure(server: &Postgres) {
    let mut nodes = Nodes::start(3, Some(server.database().await), Layout::one_channel(BOTS)).await;
    let (mut kills, mut drains, mut stops, mut calm) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for run in 0..RUNS {
        calm.push(longest_wait(&nodes.scene, sleep(RENEWAL / 2 + RENEWAL * run / RUNS)).await);
        let (lead, its_seats) = take_lead(&mut nodes).await;
        kills.push(answered_after_kill(&nodes.scene, &its_seats, async { drop(lead) }).await);
        nodes.add().await;

        let (mut lead, its_seats) = take_lead(&mut nodes).await;
        let drain = async {
            let (_, drained) = lead.process.post("/api/drain", json!({ "lift": false })).await;
            assert_eq!(drained["moved"].as_array().map(Vec::len), Some(its_seats.len()), "{drained}");
        };
        drains.push(longest_wait(&nodes.scene, drain).await);
        terminate(&mut lead).await;
        nodes.add().await;

        let (mut lead, _) = take_lead(&mut nodes).await;
        stops.push(longest_wait(&nodes.scene, terminate(&mut lead)).await);
        nodes.add().await;
        nodes.settle().await;
    }
    drop(nodes);
    row("`kill -9` of a node until its bots have answered", kills, Target::Worst(Duration::from_secs(15)));
    row("Baseline: `kill -9` on sled, and a restart at once", restarts_on_sled().await, Target::None);
    row("The longest wait for an answer in a drain", drains, Target::Worst(Duration::from_secs(2)));
    row("The same at SIGTERM", stops, Target::Worst(Duration::from_secs(2)));
    row("Baseline: the same with no handover", calm, Target::None);
}

/// It still runs. The seats are its bots'.
async fn take_lead(nodes: &mut Nodes) -> (Node, Vec<Seat>) {
    let (held, lead) = (nodes.settle().await, nodes.running.remove(0));
    let (its_bots, scene) = (&held[lead.program.node.as_ref().unwrap()], &nodes.scene);
    assert!(!its_bots.is_empty(), "the lead has no bot to hand over");
    (lead, scene.keys.iter().zip(&scene.seats).filter(|(key, _)| its_bots.contains(key)).map(|it| *it.1).collect())
}

async fn terminate(node: &mut Node) {
    node.process.signal(Signal::TERM);
    assert!(node.process.wait().await.success());
}

async fn answered_after_kill(scene: &Scene, seats: &[Seat], kill: impl Future<Output = ()>) -> Duration {
    let began = Instant::now();
    kill.await;
    join_all(seats.iter().map(|seat| scene.converse(*seat))).await;
    began.elapsed()
}

async fn restarts_on_sled() -> Vec<Duration> {
    let (mut nodes, mut times) = (Nodes::start(1, None, Layout::one_channel(BOTS / 3)).await, Vec::new());
    for _ in 0..RUNS {
        let node = &mut nodes.running[0];
        let restart = async {
            node.process.signal(Signal::KILL);
            node.process.wait().await;
            node.process = node.program.run().await;
        };
        times.push(answered_after_kill(&nodes.scene, &nodes.scene.seats, restart).await);
    }
    times
}

/// Every bot is asked again and again while `event` lasts, and once more after it.
async fn longest_wait(scene: &Scene, event: impl Future<Output = ()>) -> Duration {
    let is_over = Cell::new(false);
    let pester = async |seat: &Seat| {
        let mut longest = Duration::ZERO;
        loop {
            let (is_last, asked_at) = (is_over.get(), Instant::now());
            scene.converse(*seat).await;
            longest = longest.max(asked_at.elapsed());
            if is_last {
                return longest;
            }
            sleep(GAP).await;
        }
    };
    let event = async {
        sleep(GAP * 2).await;
        event.await;
        is_over.set(true);
    };
    tokio::join!(join_all(scene.seats.iter().map(pester)), event).0.into_iter().max().unwrap()
}
