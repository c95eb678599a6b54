//! Those who ask, in a sustained load with Discord's rate limits on.
//!
//! A bot may post five times in five seconds in one channel, so 500 replies a second need over 500 seats. Each seat is
//! asked at a steady pace, but never before its last question has been answered.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
    time::Duration,
};

use greenroom_rig::DEADLINE;
use greenroom_stage::{Activity, RateLimit};
use tokio::{
    sync::broadcast,
    time::{Instant, timeout, timeout_at},
};

use crate::{
    scene::{Layout, Scene, Seat, await_quiet},
    usage::Usage,
};

pub const LAYOUT: Layout = Layout { servers: 20, bots_each: 5, channels_each: 7 };
pub const OFFERED_PER_SECOND: u32 = 600;
const LIMIT: RateLimit = RateLimit { requests: 5, per: Duration::from_secs(5) };

pub struct Crowd<'a> {
    scene: &'a Scene,
    feed: broadcast::Receiver<Activity>,
    pub began: Instant,
    /// Between two questions to one seat.
    period: Duration,
    due: BinaryHeap<Reverse<(Instant, Seat)>>,
    /// With when each was due, and when it was asked.
    awaited: HashMap<Seat, (Instant, Instant)>,
    pub answered: usize,
    pub refusals: usize,
}

impl<'a> Crowd<'a> {
    pub async fn gather(scene: &'a Scene, processes: &[Usage]) -> Self {
        scene.stage.set_rate_limit(Some(LIMIT));
        scene.converse(scene.seats[0]).await;
        await_quiet(processes).await;
        let (began, gap) = (Instant::now(), Duration::from_secs(1) / OFFERED_PER_SECOND);
        // A prime stride parts the seats of one bot, and those of one channel, in time.
        let spread = scene.seats.iter().cycle().step_by(101).take(scene.seats.len());
        let due = (0..).zip(spread).map(|(n, seat)| Reverse((began + gap * n, *seat))).collect();
        let (feed, period) = (scene.stage.subscribe(), gap * scene.seats.len() as u32);
        Self { scene, feed, began, period, due, awaited: HashMap::new(), answered: 0, refusals: 0 }
    }

    /// Goes on for `span`, or until `enough` have been answered in all. Returns how long each reply took.
    pub async fn talk(&mut self, span: Duration, enough: usize) -> Vec<Duration> {
        let (end, mut waits) = (Instant::now() + span, Vec::new());
        while self.answered < enough && Instant::now() < end {
            while let Some(&Reverse((due, seat))) = self.due.peek().filter(|next| next.0.0 <= Instant::now()) {
                self.due.pop();
                self.scene.ask(seat);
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

    /// Asks no more, and waits for the answers that are owed. Returns how many have come in all.
    pub async fn disperse(mut self) -> usize {
        while !self.awaited.is_empty() {
            let activity = timeout(DEADLINE, self.feed.recv()).await.expect("every question is answered");
            let seat = Seat::answered_in(&activity.expect("the harness keeps up with the stage"));
            self.answered += usize::from(seat.is_some_and(|seat| self.awaited.remove(&seat).is_some()));
        }
        self.answered
    }
}
