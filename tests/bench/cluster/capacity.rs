//! What a turn costs on sled, on one node and on three: alone, and under the load of the `load` part.
//!
//! A turn's work is all that is done meanwhile, renewals included, over the number of turns.

use std::time::Duration;

use greenroom_rig::Postgres;

use super::{
    meter::{KINDS, Meter, Work},
    nodes::Nodes,
    spread,
};
use crate::{
    crowd::{Crowd, LAYOUT, OFFERED_PER_SECOND},
    latency::{lone_replies, warm_up},
    report::{Target, median, row},
    scene::{Layout, await_quiet},
};

/// Each with its number of nodes. The first is the baseline.
const SET_UPS: [(&str, usize); 3] = [("sled", 0), ("PostgreSQL, one node", 1), ("PostgreSQL, three nodes", 3)];
const ALLOWED: Duration = Duration::from_millis(10);
const WARM_UP: Duration = Duration::from_secs(2);
const WINDOW: Duration = Duration::from_secs(8);

async fn start(server: &Postgres, count: usize, layout: Layout) -> Nodes {
    let database = if count > 0 { Some(server.database().await) } else { None };
    Nodes::start(count.max(1), database, layout).await
}

/// Prints their times. Returns the work of one, and that of an idle second, for each set-up.
pub async fn lone_turns(server: &Postgres) -> Vec<(Work, Work)> {
    let (mut works, mut baseline) = (Vec::new(), None);
    for (name, count) in SET_UPS {
        let nodes = start(server, count, Layout::one_channel(3)).await;
        warm_up(&nodes.scene, &nodes.processes()).await;
        let meter = Meter::read(&nodes).await;
        let mut times = lone_replies(&nodes.scene, &nodes.processes()).await;
        works.push((meter.since(&nodes).await.0.per(times.len() as f64), Work::of_an_idle_second(&nodes).await));
        let target = baseline.map_or(Target::None, |on_sled| Target::Median(on_sled + ALLOWED));
        baseline = baseline.or(Some(median(&mut times)));
        row(&format!("Message to reply, three bots in a channel: {name}"), times, target);
    }
    works
}

pub async fn report(server: &Postgres, lone: Vec<(Work, Work)>, idle_fleet: Work) {
    let (mut rates, mut loaded) = (Vec::new(), Vec::new());
    for (_, count) in SET_UPS {
        let nodes = start(server, count, LAYOUT).await;
        load(&nodes, WARM_UP).await;
        // From quiet to quiet, so that no work is counted without its turn.
        let meter = Meter::read(&nodes).await;
        let (turns, time) = load(&nodes, WINDOW).await;
        loaded.push(meter.since(&nodes).await.0.per(turns));
        rates.push(format!("{:.0}/s", turns / time.as_secs_f64()));
    }
    println!("\n| Measure | {} |\n|---|---|---|---|", SET_UPS.map(|(name, _)| name).join(" | "));
    println!("| Replies completed, of {OFFERED_PER_SECOND}/s offered | {} |", rates.join(" | "));
    rows("A turn under that load", loaded.into_iter().map(Some));
    rows("A lone turn", lone.iter().map(|works| Some(works.0)));
    rows("An idle second, 3 bots", lone.iter().map(|works| Some(works.1)));
    rows(&format!("An idle second, {} bots", spread::BOTS), [None, None, Some(idle_fleet)].into_iter());
}

/// Asks for `span`. Returns the number of turns, and the time until the last had ended.
async fn load(nodes: &Nodes, span: Duration) -> (f64, Duration) {
    let mut crowd = Crowd::gather(&nodes.scene, &nodes.processes()).await;
    let began = crowd.began;
    crowd.talk(span, usize::MAX).await;
    let (turns, time) = (crowd.disperse().await, began.elapsed());
    await_quiet(&nodes.processes()).await;
    (turns as f64, time)
}

fn rows(subject: &str, works: impl Iterator<Item = Option<Work>> + Clone) {
    for (position, kind) in KINDS.iter().enumerate() {
        let figure = |work: Option<Work>| work.map(|work| format!("{:.2}", work.0[position])).unwrap_or_default();
        println!("| {subject}: {kind} | {} |", works.clone().map(figure).collect::<Vec<_>>().join(" | "));
    }
}
