//! Several real processes that share one database, one stage and one scripted model.

mod node;
mod settled;

use std::{
    ops::{Deref, DerefMut},
    process::ExitStatus,
    time::Duration,
};

use node::Company;
pub(crate) use node::Seat;
pub use node::{Node, Rigged};
use serde_json::{Value, json};
use settled::Account;
use tokio::time::{Instant, sleep};

use crate::{DEADLINE, Database, Rig, Signal, merge};

pub const NODES: [&str; 5] = ["north", "south", "east", "west", "centre"];
pub const DATABASE_URL: &str = "GREENROOM_DATABASE_URL";
/// A failover takes about this long, and a node has to be starved for four seconds to lapse.
pub const LEASE: Duration = Duration::from_secs(5);
const POLL_EVERY: Duration = Duration::from_millis(20);

/// It stands for its first node, whose `ask`, `rest`, `logged` and `reason` span them all.
pub struct Cluster<R = Rig> {
    pub nodes: Vec<Node<R>>,
    pub database: Database,
    company: Company,
}

impl Cluster {
    /// Each node is as from [`Rig::prepare`]. Not yet started.
    pub async fn prepare(binary: &str, nodes: usize, patch: Value) -> Self {
        Self::prepare_on(binary, nodes, Database::fresh().await, patch).await
    }

    pub async fn prepare_on(binary: &str, nodes: usize, database: Database, patch: Value) -> Self {
        Self::around(Rig::prepare(binary, patch).await, nodes, database)
    }
}

impl<R: Rigged> Cluster<R> {
    /// `first` is not running. Each further node gets a copy of its folder.
    pub fn around(mut first: R, nodes: usize, database: Database) -> Self {
        let rig = first.rig_mut();
        let mut file = json!({ "cluster": { "postgres_url_env": DATABASE_URL, "lease": format!("{LEASE:?}") } });
        rig.file.get("cluster").into_iter().for_each(|given| merge(&mut file["cluster"], given.clone()));
        merge(&mut rig.file, file);
        rig.save("fleet.yaml", format!("{:#}", rig.file));
        let mut cluster = Self { nodes: Vec::new(), database, company: Company::default() };
        cluster.seat(first);
        for _ in 1..nodes {
            cluster.add_node();
        }
        cluster
    }

    /// With a copy of the first node's files. Not yet started.
    pub fn add_node(&mut self) -> &'static str {
        self.seat(self.nodes[0].twin())
    }

    fn seat(&mut self, mut rigged: R) -> &'static str {
        let (name, relay, rig) = (NODES[self.nodes.len()], self.database.relay(), rigged.rig_mut());
        rig.program.node = Some(name.into());
        rig.program.env.insert(DATABASE_URL.into(), relay.url());
        rig.seat = Some(Seat { company: self.company.clone(), relay: relay.clone() });
        self.nodes.push(Node { name, relay, rigged });
        name
    }

    /// Each node that is not running joins, in order. Returns once they have settled.
    pub async fn start(&mut self) {
        for node in self.nodes.iter_mut().filter(|node| !node.rig().is_running()) {
            node.rig_mut().launch().await;
            node.rig().process().logged(|entry| entry["message"] == "joined the cluster").await;
        }
        self.settle().await;
    }

    pub async fn restart(&mut self, node: &str) {
        self.node_mut(node).rig_mut().launch().await;
        self.settle().await;
    }

    /// Waits until the present nodes are the whole cluster, and their bots are placed, connected and balanced.
    pub async fn settle(&self) {
        eventually(async || self.check_settled().await).await;
    }

    /// The error is what has yet to happen.
    pub async fn check_settled(&self) -> Result<(), String> {
        let mut accounts = Vec::new();
        for node in self.present() {
            let status = node.rig().process().try_api("/api/status").await.map_err(|error| error.to_string())?;
            accounts.push(Account { name: node.name, file: &node.rig().file, status });
        }
        settled::check(&accounts)
    }

    /// Waits until a present node says that it holds the bot, and has it connected.
    pub async fn holder_of(&self, bot: &str) -> &'static str {
        eventually(async || {
            for node in self.present() {
                let status = node.rig().process().try_api("/api/status").await.unwrap_or_default();
                let is_here = |it: &Value| it["name"] == bot && it["node"] == node.name && it["connected"] == true;
                if status["bots"].as_array().is_some_and(|bots| bots.iter().any(is_here)) {
                    return Ok(node.name);
                }
            }
            Err(format!("no node has {bot} connected"))
        })
        .await
    }

    pub fn node(&self, name: &str) -> &Node<R> {
        self.nodes.iter().find(|node| node.name == name).expect("there is such a node")
    }

    pub fn node_mut(&mut self, name: &str) -> &mut Node<R> {
        self.nodes.iter_mut().find(|node| node.name == name).expect("there is such a node")
    }

    pub fn present(&self) -> impl Iterator<Item = &Node<R>> {
        self.nodes.iter().filter(|node| node.is_present())
    }

    pub fn other_than(&self, name: &str) -> &'static str {
        self.present().find(|node| node.name != name).expect("another node is present").name
    }

    pub async fn status(&self) -> Value {
        self.present().next().expect("a node is present").status().await
    }

    /// On every node.
    pub fn save(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.nodes.iter().for_each(|node| node.rig().save(name, &contents));
    }

    /// On every node, one after another. Returns once the change is live on those that are present.
    pub async fn reconfigure(&mut self, patch: Value) {
        for node in &mut self.nodes {
            let (is_present, rig) = (node.is_present(), node.rig_mut());
            if is_present {
                rig.reconfigure(patch.clone()).await;
            } else {
                merge(&mut rig.file, patch.clone());
                rig.save("fleet.yaml", format!("{:#}", rig.file));
            }
        }
    }

    /// As by `kill -9`.
    pub async fn kill(&mut self, node: &str) {
        self.node_mut(node).rig_mut().crash().await;
    }

    pub async fn terminate(&mut self, node: &str) -> ExitStatus {
        let mut process = self.node_mut(node).rig_mut().take_process();
        process.signal(Signal::TERM);
        process.wait().await
    }

    pub fn freeze(&self, node: &str) {
        self.node(node).rig().process().signal(Signal::STOP);
    }

    pub fn thaw(&self, node: &str) {
        self.node(node).rig().process().signal(Signal::CONT);
    }

    /// From the database alone, as are the next two.
    pub fn cut_off(&self, node: &str) {
        self.node(node).relay.cut();
    }

    pub fn black_hole(&self, node: &str) {
        self.node(node).relay.black_hole();
    }

    pub fn mend(&self, node: &str) {
        self.node(node).relay.mend();
    }
}

impl<R> Deref for Cluster<R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.nodes[0]
    }
}

impl<R> DerefMut for Cluster<R> {
    fn deref_mut(&mut self) -> &mut R {
        &mut self.nodes[0]
    }
}

/// Tries until it succeeds. At the deadline it panics with the last error.
pub async fn eventually<T>(attempt: impl AsyncFn() -> Result<T, String>) -> T {
    let deadline = Instant::now() + DEADLINE;
    loop {
        match attempt().await {
            Ok(found) => return found,
            Err(why) => assert!(Instant::now() < deadline, "waited in vain, and still {why}"),
        }
        sleep(POLL_EVERY).await;
    }
}
