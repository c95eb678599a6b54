//! From starting the program, with one bot and an empty store, until the stage has given it a session.

use std::time::Duration;

use crate::{
    arena::{Arena, Contender, each},
    report::{compare, median, millis},
    scene::Layout,
};

const RUNS: usize = 7;

pub async fn measure() {
    let [ours, theirs] = each(run).await;
    let target = Some(("0.3 s", ours[0] <= Duration::from_millis(300)));
    compare(&format!("Start to connected, median of {RUNS}, warm cache"), [ours[0], theirs[0]].map(millis), target);
    compare("Start to the first reply", [ours[1], theirs[1]].map(millis), None);
}

async fn run(contender: Contender) -> [Duration; 2] {
    let (mut connected, mut answered) = (Vec::new(), Vec::new());
    for _ in 0..=RUNS {
        let arena = Arena::open(contender, Layout::one_channel(1)).await;
        connected.push(arena.spawned_at.elapsed());
        arena.converse(arena.seats[0]).await;
        answered.push(arena.spawned_at.elapsed());
    }
    // The first run warms the caches.
    [median(&mut connected[1..]), median(&mut answered[1..])]
}
