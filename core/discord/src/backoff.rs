//! How long to wait before trying again.

use std::time::Duration;

use rand::Rng;

#[derive(Clone, Copy)]
pub struct Backoff {
    pub base: Duration,
    pub ceiling: Duration,
}

impl Backoff {
    /// The first retry is immediate. Later ones double, less up to half, so that a fleet does not return in step.
    pub fn delay(self, earlier_retries: u32, rng: &mut impl Rng) -> Duration {
        let Some(doublings) = earlier_retries.checked_sub(1) else { return Duration::ZERO };
        let full = self.base.saturating_mul(2u32.saturating_pow(doublings)).min(self.ceiling);
        full.mul_f64(rng.random_range(0.5..=1.0))
    }
}
