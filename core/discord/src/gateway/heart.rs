//! When to send a heartbeat, and when the lack of an answer means that the connection is dead.

use std::time::Duration;

use rand::Rng;
use tokio::time::Instant;

/// Discord asks for about 41 s. The bounds only keep an absurd figure from spinning or overflowing.
const SHORTEST: Duration = Duration::from_millis(20);
const LONGEST: Duration = Duration::from_secs(600);

pub struct Heart {
    interval: Duration,
    next: Instant,
    unanswered: bool,
}

pub enum Pulse {
    NotYet,
    Beat,
    Dead,
}

impl Heart {
    pub fn new(interval: Duration, now: Instant, rng: &mut impl Rng) -> Self {
        let interval = interval.clamp(SHORTEST, LONGEST);
        Self { interval, next: now + interval.mul_f64(rng.random()), unanswered: false }
    }

    pub fn next(&self) -> Instant {
        self.next
    }

    pub fn check(&mut self, now: Instant) -> Pulse {
        if now < self.next {
            Pulse::NotYet
        } else if self.unanswered {
            Pulse::Dead
        } else {
            (self.next, self.unanswered) = (now + self.interval, true);
            Pulse::Beat
        }
    }

    pub fn answered(&mut self) {
        self.unanswered = false;
    }
}
