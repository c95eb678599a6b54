//! Sustained load on 100 bots with Discord's rate limits on, early and again at ten times the stored history.
//!
//! A bot may post five times in five seconds in one channel, so 500 replies a second need over 500 seats. Each seat is
//! asked at a steady pace, but never before its last question has been answered.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
    time::Duration,
};

use greenroom_stage::{Activity, RateLimit};
use tokio::{
    sync::broadcast,
    time::{Instant, timeout_at},
};

use crate::{
    arena::{Arena, Contender, Layout, Seat},
    report::{compare, median, megabytes, millis, of_a_core},
    usage::Usage,
};

const LAYOUT: Layout = Layout { servers: 20, bots_each: 5, channels_each: 7 };
const LIMIT: RateLimit = RateLimit { requests: 5, per: Duration::from_secs(5) };
const OFFERED_PER_SECOND: u32 = 600;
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
    let mut crowd = Crowd::gather(Contender::Greenroom).await;
    let (early, late) = (crowd.window_after(HISTORY).await, crowd.window_after(10 * HISTORY).await);
    let (overall, our_refusals) = (crowd.answered as f64 / crowd.began.elapsed().as_secs_f64(), crowd.refusals);
    let ran_for = crowd.began.elapsed();
    drop(crowd);
    let mut crowd = Crowd::gather(Contender::Baseline).await;
    let theirs = crowd.window_after(crowd.arena.seats.len()).await;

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

/// Those who ask.
struct Crowd {
    arena: Arena,
    feed: broadcast::Receiver<Activity>,
    began: Instant,
    /// Between two questions to one seat.
    period: Duration,
    due: BinaryHeap<Reverse<(Instant, Seat)>>,
    /// With when each was due, and when it was asked.
    awaited: HashMap<Seat, (Instant, Instant)>,
    answered: usize,
    refusals: usize,
}

impl Crowd {
    async fn gather(contender: Contender) -> Self {
        let arena = Arena::open(contender, LAYOUT).await;
        arena.stage.set_rate_limit(Some(LIMIT));
        arena.converse(arena.seats[0]).await;
        arena.await_quiet().await;
        let (began, gap) = (Instant::now(), Duration::from_secs(1) / OFFERED_PER_SECOND);
        // A prime stride parts the seats of one bot, and those of one channel, in time.
        let spread = arena.seats.iter().cycle().step_by(101).take(arena.seats.len());
        let due = (0..).zip(spread).map(|(n, seat)| Reverse((began + gap * n, *seat))).collect();
        let (feed, period) = (arena.stage.subscribe(), gap * arena.seats.len() as u32);
        Self { arena, feed, began, period, due, awaited: HashMap::new(), answered: 0, refusals: 0 }
    }

    async fn window_after(&mut self, turns: usize) -> Window {
        self.talk(LONGEST_FILL, turns).await;
        let (history, usage, harness) = (self.answered, self.arena.usage, Usage::of_harness());
        let (cpu_before, harness_before) = (usage.cpu(), harness.cpu());
        let mut waits = self.talk(WINDOW, usize::MAX).await;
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

    /// Goes on for `span`, or until `enough` have been answered in all. Returns how long each reply took.
    async fn talk(&mut self, span: Duration, enough: usize) -> Vec<Duration> {
        let (end, mut waits) = (Instant::now() + span, Vec::new());
        while self.answered < enough && Instant::now() < end {
            while let Some(&Reverse((due, seat))) = self.due.peek().filter(|next| next.0.0 <= Instant::now()) {
                self.due.pop();
                self.arena.ask(seat);
                self.awaited.insert(seat, (due, Instant::now()));
            }
            let wake_at = self.due.peek().map_or(end, |next| end.min(next.0.0));
            let Ok(activity) = timeout_at(wake_at, self.feed.recv()).await else { continue };
            let activity = activity.expect("the harness keeps up with the stage");
            self.refusals += usize::from(matches!(activity, Activity::Refused { status: 429, .. }));
            if let Some((seat, (due, asked))) =
                Seat::answered_in(&activity).and_then(|it| self.awaited.remove_entry(&it))
            {
                waits.push(asked.elapsed());
                self.answered += 1;
                // A late seat does not make up for lost time, which would take it past its limit.
                self.due.push(Reverse(((due + self.period).max(Instant::now()), seat)));
            }
        }
        waits
    }
}
