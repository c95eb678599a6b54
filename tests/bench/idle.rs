//! A thousand connected bots with nothing to do.

use std::time::{Duration, Instant};

use futures::future::join_all;
use tokio::time::sleep;

use crate::{
    arena::{Arena, each},
    report::{compare, megabytes, of_a_core},
    scene::Layout,
};

/// A server has at most 250 roles, and each bot takes one.
const LAYOUT: Layout = Layout { servers: 10, bots_each: 100, channels_each: 1 };
/// One whole period of the watchdogs, and more than one of heartbeats.
const WATCHED_FOR: Duration = Duration::from_secs(60);

pub async fn measure() {
    let arenas = each(async |contender| {
        let arena = Arena::open(contender, LAYOUT).await;
        arena.converse(*arena.seats.last().unwrap()).await;
        arena.await_quiet().await;
        arena
    })
    .await;
    // Both are watched at once, since processor time is counted for each by itself.
    let shares = join_all(arenas.iter().map(share_of_a_core)).await;
    let pss = arenas.each_ref().map(|arena| arena.usage.pss());
    compare("PSS, 1,000 connected bots", pss.map(megabytes), Some(("256 MB", pss[0] <= 256.0)));
    let figures = [shares[0], shares[1]].map(of_a_core);
    compare(&format!("CPU over {WATCHED_FOR:?} idle, 1,000 bots"), figures, Some(("under 5%", shares[0] < 0.05)));
}

async fn share_of_a_core(arena: &Arena) -> f64 {
    let (began, before) = (Instant::now(), arena.usage.cpu());
    sleep(WATCHED_FOR).await;
    assert!(arena.seats.iter().all(|seat| arena.stage.is_connected(seat.bot)), "a bot has lost its connection");
    (arena.usage.cpu() - before).div_duration_f64(began.elapsed())
}
