//! The rate-limit table on simulated time.

use std::time::Duration;

use greenroom_domain::ChannelId;
use rand::{Rng, SeedableRng, rngs::SmallRng, seq::SliceRandom};
use reqwest::{StatusCode, header::HeaderMap};
use tokio::time::Instant;

use crate::rest::{
    buckets::*,
    call::Kind::{self, *},
    limits::{Hold, Limits, Quota, Scope},
};

const SECOND: Duration = Duration::from_secs(1);

struct Sim {
    buckets: Buckets,
    now: Instant,
}

impl Sim {
    fn new() -> Self {
        Self { buckets: Buckets::default(), now: Instant::now() }
    }

    fn admit(&mut self, kind: Kind, channel: u64) -> Result<Ticket, Wait> {
        self.buckets.admit(kind, Some(ChannelId(channel)), self.now)
    }

    fn exchange(&mut self, kind: Kind, channel: u64, answer: &Limits) {
        let ticket = self.admit(kind, channel).unwrap();
        self.buckets.settle(&ticket, Some(answer), self.now);
    }

    /// How long a request would have to wait.
    fn wait(&mut self, kind: Kind, channel: u64) -> Duration {
        match self.admit(kind, channel) {
            Ok(ticket) => self.buckets.settle(&ticket, None, self.now),
            Err(Wait::Until(until)) => return until - self.now,
            Err(Wait::ForAnswer) => panic!("nothing is in flight"),
        }
        Duration::ZERO
    }
}

fn quota(bucket: u64, remaining: u32, reset_after: Duration) -> Limits {
    Limits {
        bucket: Some(bucket),
        quota: Some(Quota { limit: 5, remaining, reset_after }),
        hold: None,
        succeeded: true,
    }
}

#[test]
fn an_unknown_limit_is_found_with_one_request() {
    let mut sim = Sim::new();
    let first = sim.admit(Post, 1).unwrap();
    assert_eq!(sim.admit(Post, 1).unwrap_err(), Wait::ForAnswer);
    sim.buckets.settle(&first, Some(&quota(1, 4, SECOND)), sim.now);
    assert_eq!((0..9).filter(|_| sim.admit(Post, 1).is_ok()).count(), 4);
}

#[test]
fn a_route_without_a_limit_is_not_held_to_one_at_a_time() {
    let mut sim = Sim::new();
    sim.exchange(Post, 1, &Limits { succeeded: true, ..Limits::default() });
    assert!((0..9).all(|_| sim.admit(Post, 1).is_ok()));
}

#[test]
fn a_bucket_is_shared_by_its_routes_and_apart_for_each_channel() {
    let mut sim = Sim::new();
    sim.exchange(Unreact, 1, &quota(1, 1, SECOND));
    sim.exchange(React, 1, &quota(1, 0, SECOND));
    let waits = [(React, 1), (Unreact, 1), (React, 2), (Post, 1)].map(|(kind, channel)| sim.wait(kind, channel));
    assert_eq!(waits.map(|wait| wait.as_secs()), [1, 1, 0, 0]);
    sim.now += SECOND;
    assert_eq!((0..9).filter(|_| sim.admit(React, 1).is_ok()).count(), 5);
}

#[test]
fn a_429_holds_what_its_scope_covers() {
    let check = |scope, expected: [u64; 4]| {
        let mut sim = Sim::new();
        sim.exchange(Delete, 1, &quota(1, 4, SECOND));
        sim.exchange(Edit, 1, &Limits { hold: Some(Hold { scope, time: 3 * SECOND }), ..quota(1, 3, SECOND) });
        let waits = [(Edit, 1), (Delete, 1), (Edit, 2), (Post, 1)].map(|(kind, channel)| sim.wait(kind, channel));
        assert_eq!(waits.map(|wait| wait.as_secs()), expected, "{scope:?}");
    };
    check(Scope::Resource, [3, 0, 0, 0]);
    check(Scope::Bucket, [3, 3, 0, 0]);
    check(Scope::Global, [3, 3, 3, 3]);
}

#[test]
fn typing_and_reactions_leave_room_for_posts_in_the_global_limit() {
    let mut sim = Sim::new();
    assert_eq!((0..99).filter(|channel| sim.admit(Typing, *channel).is_ok()).count(), DECORATION_LIMIT);
    assert_eq!((0..99).filter(|channel| sim.admit(Post, *channel).is_ok()).count(), GLOBAL_LIMIT - DECORATION_LIMIT);
    assert_eq!(sim.wait(Post, 100), GLOBAL_PERIOD);
    sim.now += GLOBAL_PERIOD;
    assert_eq!(sim.wait(React, 100), Duration::ZERO);
}

#[test]
fn spent_buckets_are_forgotten() {
    let mut sim = Sim::new();
    for channel in 0..10_000 {
        sim.exchange(Post, channel, &quota(1, 4, SECOND));
        sim.now += SECOND;
    }
    assert!(sim.buckets.size() < 16, "{}", sim.buckets.size());
}

#[test]
fn in_whatever_order_answers_come_the_limit_is_never_passed() {
    for seed in 0..200 {
        let (mut sim, mut rng) = (Sim::new(), SmallRng::seed_from_u64(seed));
        let (mut resets, mut used, mut total) = (sim.now, 0, 0);
        let mut on_their_way = Vec::new();
        for _ in 0..400 {
            if let Ok(ticket) = sim.admit(Post, 1) {
                if sim.now >= resets {
                    (resets, used) = (sim.now + SECOND, 0);
                }
                (used, total) = (used + 1, total + 1);
                assert!(used <= 5, "seed {seed}");
                on_their_way.push((ticket, quota(1, 5 - used, resets - sim.now)));
            }
            on_their_way.shuffle(&mut rng);
            if let Some((ticket, answer)) = on_their_way.pop_if(|_| rng.random_bool(0.5)) {
                sim.buckets.settle(&ticket, Some(&answer), sim.now);
            }
            sim.now += Duration::from_millis(rng.random_range(0..50));
        }
        assert!(total >= 25, "seed {seed} sent only {total} in about ten seconds");
    }
}

#[test]
fn a_429_is_read_from_its_body_else_its_headers() {
    #[track_caller]
    fn check(headers: &[(&'static str, &str)], body: &str, scope: Scope, millis: u64) {
        let headers =
            HeaderMap::from_iter(headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())));
        let hold = Limits::read(StatusCode::TOO_MANY_REQUESTS, &headers, body.as_bytes()).hold;
        assert_eq!(hold, Some(Hold { scope, time: Duration::from_millis(millis) }));
    }
    check(&[("retry-after", "1")], r#"{"retry_after": 0.25, "global": false}"#, Scope::Bucket, 250);
    check(&[], r#"{"retry_after": 2, "global": true}"#, Scope::Global, 2000);
    check(&[("x-ratelimit-scope", "shared")], r#"{"retry_after": 2}"#, Scope::Resource, 2000);
    check(&[("retry-after", "3600")], "<html>banned</html>", Scope::Global, 3_600_000);
    check(&[("retry-after", "NaN")], r#"{"retry_after": -1}"#, Scope::Bucket, 1000);
    check(&[], r#"{"retry_after": 1e300}"#, Scope::Bucket, 86_400_000);
}
