//! The processes that run a scene's bots: nodes on a database, or else one on sled.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    time::{Duration, Instant},
};

use greenroom_rig::{DATABASE_URL, Database, Process, Program, until};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::{
    scene::{Layout, Scene},
    usage::Usage,
};

/// Twice what the nodes wait before they rebalance.
const STILL_FOR: Duration = Duration::from_secs(6);

pub struct Nodes {
    /// The oldest first.
    pub running: Vec<Node>,
    pub scene: Scene,
    pub database: Option<Database>,
    joined: usize,
}

pub struct Node {
    pub process: Process,
    pub program: Program,
}

impl Nodes {
    /// Returns once they have settled.
    pub async fn start(count: usize, database: Option<Database>, layout: Layout) -> Self {
        let mut nodes = Self { running: Vec::new(), scene: Scene::set(layout).await, database, joined: 0 };
        for _ in 0..count {
            nodes.add().await;
        }
        nodes.settle().await;
        nodes
    }

    pub async fn add(&mut self) {
        let cluster = self.database.as_ref().map(|_| json!({ "postgres_url_env": DATABASE_URL }));
        let mut program = self.scene.program(json!({ "cluster": cluster }));
        program.env.insert("GREENROOM_LOG".into(), "warn,greenroom=info".into());
        if let Some(database) = &self.database {
            program.env.insert(DATABASE_URL.into(), database.url());
            program.node = Some(format!("node{}", self.joined));
        }
        self.joined += 1;
        self.running.push(Node { process: program.run().await, program });
    }

    /// Waits until all bots are connected, and either spread evenly or no longer moving. Returns each node's bots.
    pub async fn settle(&self) -> BTreeMap<String, Vec<String>> {
        let seen = RefCell::new((BTreeMap::new(), Instant::now()));
        until("the nodes have settled", async || {
            sleep(Duration::from_millis(100)).await;
            let status = self.running[0].process.api("/api/status").await;
            let (held, (last, since)) = (holdings(&status), &mut *seen.borrow_mut());
            if held != *last {
                (*last, *since) = (held, Instant::now());
            }
            let is_even = last.values().all(|one| last.values().all(|other| one.len() <= other.len() + 1));
            let are_all_in = self.database.is_none() || last.len() == self.running.len();
            let are_connected = list(&status["bots"]).iter().all(|bot| bot["connected"] == true);
            are_all_in && are_connected && (is_even || since.elapsed() > STILL_FOR)
        })
        .await;
        seen.into_inner().0
    }

    pub fn processes(&self) -> Vec<Usage> {
        self.running.iter().map(|node| Usage(node.process.id())).collect()
    }
}

fn holdings(status: &Value) -> BTreeMap<String, Vec<String>> {
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    let nodes = list(&status["cluster"]["nodes"]).iter();
    nodes.map(|node| (word(&node["name"]), list(&node["bots"]).iter().map(word).collect())).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
