//! Sustained load on 100 bots, early and again at ten times the stored history.

use std::time::Duration;

use crate::{
    arena::{Arena, Contender},
    crowd::{Crowd, LAYOUT, OFFERED_PER_SECOND},
    report::{compare, median, megabytes, millis, of_a_core},
    scene::Layout,
    usage::Usage,
};

/// Turns enough for every channel's prompt to hold its full 50 messages, so that both windows do the same work.
const HISTORY: usize = 25 * LAYOUT.servers * LAYOUT.channels_each;
const WINDOW: Duration = Duration::from_secs(5);
const LONGEST_FILL: Duration = Duration::from_secs(150);
/// What still counts as flat, given the noise in a window.
const FLAT: f64 = 1.2;

#[derive(Clone, Copy)]
struct Window {
    /// Turns stored when it began.
    history: usize,
    per_second: f64,
    median_wait: Duration,
    cpu_per_turn: Duration,
    harness_share: f64,
    pss: f64,
}

pub async fn measure() {
    let arena = Arena::open(Contender::Greenroom, LAYOUT).await;
    let mut crowd = Crowd::gather(&arena, &[arena.usage]).await;
    let early = window_after(&mut crowd, arena.usage, HISTORY).await;
    let late = window_after(&mut crowd, arena.usage, 10 * HISTORY).await;
    let (overall, our_refusals) = (crowd.answered as f64 / crowd.began.elapsed().as_secs_f64(), crowd.refusals);
    let ran_for = crowd.began.elapsed();
    drop(crowd);
    drop(arena);
    let arena = Arena::open(Contender::Baseline, LAYOUT).await;
    let mut crowd = Crowd::gather(&arena, &[arena.usage]).await;
    let theirs = window_after(&mut crowd, arena.usage, arena.seats.len()).await;

    let Layout { servers, bots_each, channels_each } = LAYOUT;
    let both = |show: fn(Window) -> String| [early, theirs].map(show);
    let alone = |figure| [figure, String::new()];
    compare(
        &format!(
            "Replies completed, of {OFFERED_PER_SECOND}/s offered: {servers} servers, each with {bots_each} bots in \
             {channels_each} channels"
        ),
        [format!("{overall:.0}/s over {ran_for:.0?}"), format!("{:.0}/s over {WINDOW:?}", theirs.per_second)],
        Some(("500/s", overall >= 500.0)),
    );
    compare("429s in that run", [our_refusals, crowd.refusals].map(|count| count.to_string()), None);
    compare("CPU that the harness took", both(|window| of_a_core(window.harness_share)), None);
    compare(
        &format!("Under load, after {} turns: message to reply", early.history),
        both(|it| millis(it.median_wait)),
        None,
    );
    compare("… CPU per turn", both(|window| millis(window.cpu_per_turn)), None);
    compare("… PSS", both(|window| megabytes(window.pss)), None);

    let flat = format!("within {FLAT} times, at ten times the history");
    let stays_flat = |growth: f64| Some((flat.as_str(), growth <= FLAT && late.history >= 10 * HISTORY));
    let rate = alone(format!("{:.0}/s", late.per_second));
    compare(
        &format!("After {} turns: replies completed", late.history),
        rate,
        Some(("500/s", late.per_second >= 500.0)),
    );
    compare("… message to reply", alone(millis(late.median_wait)), None);
    let growth = late.cpu_per_turn.div_duration_f64(early.cpu_per_turn);
    compare("… CPU per turn", alone(millis(late.cpu_per_turn)), stays_flat(growth));
    compare("… PSS", alone(megabytes(late.pss)), stays_flat(late.pss / early.pss));
}

async fn window_after(crowd: &mut Crowd<'_>, usage: Usage, turns: usize) -> Window {
    crowd.talk(LONGEST_FILL, turns).await;
    let (history, harness) = (crowd.answered, Usage::of_harness());
    let (cpu_before, harness_before) = (usage.cpu(), harness.cpu());
    let mut waits = crowd.talk(WINDOW, usize::MAX).await;
    assert!(!waits.is_empty(), "no reply came for {WINDOW:?}");
    Window {
        history,
        per_second: waits.len() as f64 / WINDOW.as_secs_f64(),
        cpu_per_turn: (usage.cpu() - cpu_before) / waits.len() as u32,
        harness_share: (harness.cpu() - harness_before).div_duration_f64(WINDOW),
        median_wait: median(&mut waits),
        pss: usage.pss(),
    }
}
