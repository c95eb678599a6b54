//! The work that the nodes give the database.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use tokio::time::sleep;

use super::nodes::Nodes;
use crate::usage::Usage;

pub const KINDS: [&str; 7] = [
    "round trips",
    "commits",
    "conflicts",
    "transactions with an id",
    "kB of WAL",
    "ms of PostgreSQL's CPU",
    "ms of the nodes' CPU",
];
const COUNTERS: [&str; 3] = ["round_trips", "commits", "conflicts"];
/// The first counts letters between nodes too, which the nodes' own count of commits leaves out.
const QUERIES: [&str; 2] =
    ["select pg_snapshot_xmax(pg_current_snapshot())", "select (pg_current_wal_insert_lsn() - '0/0') / 1000"];
const IDLE_FOR: Duration = Duration::from_secs(5);

/// An amount for each of [`KINDS`]. On sled, all but the last are zero.
#[derive(Clone, Copy)]
pub struct Work(pub [f64; KINDS.len()]);

pub struct Meter {
    counts: [f64; 5],
    /// By process, since the server's come and go.
    server: BTreeMap<u32, Duration>,
    nodes: Duration,
    at: Instant,
}

impl Meter {
    pub async fn read(nodes: &Nodes) -> Self {
        let (mut counts, mut server) = ([0.0; 5], BTreeMap::new());
        if let Some(database) = &nodes.database {
            let pids = database.server.sql("select pid from pg_stat_activity where pid <> pg_backend_pid()").await;
            let pids = pids.lines().map(|pid| pid.parse().unwrap());
            server.extend(pids.filter_map(|pid| Some((pid, Usage(pid).first_threads_cpu()?))));
            assert!(!server.is_empty(), "the server's processes cannot be seen");
            for (count, query) in counts[COUNTERS.len()..].iter_mut().zip(QUERIES) {
                *count = database.sql(query).await.parse().unwrap();
            }
            for node in &nodes.running {
                for (count, name) in counts.iter_mut().zip(COUNTERS) {
                    // A counter appears when it first counts.
                    *count += node.process.metric(&format!("greenroom_database_{name}_total")).await.unwrap_or(0.0);
                }
            }
            assert!(counts[0] > 0.0 && counts[1] > 0.0, "the nodes do not count their work");
        }
        Self { counts, server, nodes: nodes.processes().into_iter().map(Usage::cpu).sum(), at: Instant::now() }
    }

    /// What has been done since this reading, and in how many seconds.
    pub async fn since(&self, nodes: &Nodes) -> (Work, f64) {
        let now = Self::read(nodes).await;
        let [trips, commits, conflicts, ids, wal] = std::array::from_fn(|kind| now.counts[kind] - self.counts[kind]);
        let before = |pid| self.server.get(pid).copied().unwrap_or_default();
        let server = now.server.iter().map(|(pid, cpu)| cpu.saturating_sub(before(pid))).sum();
        let [server, own] = [server, now.nodes - self.nodes].map(|cpu: Duration| cpu.as_secs_f64() * 1000.0);
        (Work([trips, commits, conflicts, ids, wal, server, own]), (now.at - self.at).as_secs_f64())
    }
}

impl Work {
    pub async fn of_an_idle_second(nodes: &Nodes) -> Self {
        // Gateway sessions are saved a second after their last event.
        sleep(Duration::from_millis(1500)).await;
        let meter = Meter::read(nodes).await;
        sleep(IDLE_FOR).await;
        let (work, seconds) = meter.since(nodes).await;
        work.per(seconds)
    }

    pub fn per(self, count: f64) -> Self {
        Self(self.0.map(|amount| amount / count))
    }
}
