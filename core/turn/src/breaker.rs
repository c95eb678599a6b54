//! A circuit breaker: turns stop waiting on a model that keeps failing, but for one now and then that tries it.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

const OPENS_AFTER: u32 = 5;
const TRIAL_EVERY: Duration = Duration::from_secs(10);

#[derive(Debug, Default)]
pub struct Breaker(Mutex<Option<Failing>>);

#[derive(Debug)]
struct Failing {
    turns: u32,
    cause: String,
    last_tried: Instant,
}

impl Breaker {
    /// The error is the last failure's cause.
    pub fn admit(&self, now: Instant) -> Result<(), String> {
        match self.0.lock().as_mut().filter(|failing| failing.turns >= OPENS_AFTER) {
            Some(open) if now.duration_since(open.last_tried) < TRIAL_EVERY => return Err(open.cause.clone()),
            Some(open) => open.last_tried = now,
            None => {}
        }
        Ok(())
    }

    pub fn record(&self, fault: Option<&str>, now: Instant) {
        let mut failing = self.0.lock();
        let turns = failing.as_ref().map_or(1, |failing| failing.turns.saturating_add(1));
        *failing = fault.map(|cause| Failing { turns, cause: cause.into(), last_tried: now });
    }

    pub fn is_open(&self) -> bool {
        self.0.lock().as_ref().is_some_and(|failing| failing.turns >= OPENS_AFTER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_opens_after_five_failures_in_a_row_and_lets_one_trial_through_at_a_time() {
        let (breaker, start) = (Breaker::default(), Instant::now());
        let at = |seconds| start + Duration::from_secs(seconds);
        for fault in [Some("down"); 4].into_iter().chain([None]).chain([Some("down"); 5]) {
            assert_eq!(breaker.admit(at(0)), Ok(()));
            breaker.record(fault, at(0));
        }
        assert_eq!([9, 10, 11, 20].map(|second| breaker.admit(at(second)).is_ok()), [false, true, false, true]);
        breaker.record(None, at(20));
        assert_eq!(breaker.admit(at(20)), Ok(()));
    }
}
