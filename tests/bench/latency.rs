//! From a mention to its reply, and the memory in use, with every bot in one channel.
//!
//! The clock starts when the stage has the message's copies ready to send, and stops when it has the reply. So the
//! stage's own work of making a copy for each bot counts for neither side.

use std::time::{Duration, Instant};

use greenroom_rig::DEADLINE;
use greenroom_stage::Stage;
use tokio::sync::mpsc;

use crate::{
    arena::{Arena, Contender, each},
    report::{compare, median, megabytes, millis},
    scene::{Layout, Scene, Seat, await_quiet},
    usage::Usage,
};

const RUNS: usize = 60;
/// Enough to fill a prompt's history.
const LEAST_WARM_UPS: usize = 25;
/// Shares no factor with any number of bots, so the asked are spread over the order in which copies are sent.
const STRIDE: usize = 37;

pub async fn measure() {
    for (bots, label) in [(1, "1 bot"), (20, "20 bots"), (100, "100 bots")] {
        let [(our_time, our_pss), (their_time, their_pss)] = each(async |contender| run(contender, bots).await).await;
        let (wording, limit) =
            if bots == 100 { ("half the baseline", their_time / 2) } else { ("the baseline", their_time) };
        let times = [our_time, their_time].map(millis);
        compare(&format!("Message to reply, median of {RUNS}, {label}"), times, Some((wording, our_time <= limit)));
        compare(
            &format!("PSS, {label}"),
            [our_pss, their_pss].map(megabytes),
            Some(("the baseline", our_pss <= their_pss)),
        );
    }
}

async fn run(contender: Contender, bots: usize) -> (Duration, f64) {
    let arena = Arena::open(contender, Layout::one_channel(bots)).await;
    warm_up(&arena, &[arena.usage]).await;
    let mut times = lone_replies(&arena, &[arena.usage]).await;
    (median(&mut times), arena.usage.pss())
}

pub async fn warm_up(scene: &Scene, processes: &[Usage]) {
    await_quiet(processes).await;
    for seat in scene.seats.iter().cycle().take(scene.seats.len().max(LEAST_WARM_UPS)) {
        scene.converse(*seat).await;
    }
    // Lets the second pass in which the warm-up used up a lone bot's requests.
    tokio::time::sleep(Duration::from_secs(1)).await;
}

/// How long each takes, when nothing else is going on.
pub async fn lone_replies(scene: &Scene, processes: &[Usage]) -> Vec<Duration> {
    let (mut times, mut answers) = (Vec::new(), watch_for_answers(&scene.stage));
    for seat in scene.seats.iter().cycle().step_by(STRIDE).take(RUNS) {
        await_quiet(processes).await;
        scene.ask(*seat);
        let asked_at = Instant::now();
        let (answerer, at) = tokio::time::timeout(DEADLINE, answers.recv()).await.expect("the bot answers").unwrap();
        assert!(answerer == *seat, "another bot answered");
        times.push(at - asked_at);
    }
    await_quiet(processes).await;
    times
}

/// On a thread of its own, since the stage's is busy echoing a reply when it comes.
fn watch_for_answers(stage: &Stage) -> mpsc::Receiver<(Seat, Instant)> {
    let (mut feed, (answers, received)) = (stage.subscribe(), mpsc::channel(RUNS));
    std::thread::spawn(move || {
        while let Ok(activity) = feed.blocking_recv() {
            if let Some(seat) = Seat::answered_in(&activity) {
                let _ = answers.blocking_send((seat, Instant::now()));
            }
        }
    });
    received
}
