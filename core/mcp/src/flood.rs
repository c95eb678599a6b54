//! How much a server may send.

use tokio::time::Instant;

pub const LARGEST_MESSAGE: usize = 8 << 20;
pub const OVERSIZED: &str = "it sent a message of over 8 MiB";
pub const FLOODED: &str = "it flooded its output";

/// In messages, of which a long one counts as several.
const BURST: f64 = 5000.0;
const PER_SECOND: f64 = 200.0;
const BYTES_PER_MESSAGE: usize = 64 << 10;

/// A bucket that fills with time, and with each request.
pub struct Allowance {
    left: f64,
    at: Instant,
}

impl Allowance {
    pub fn new(now: Instant) -> Self {
        Self { left: BURST, at: now }
    }

    /// Any answer is welcome, however fast the requests come.
    pub fn expect_answer(&mut self) {
        self.left += cost(LARGEST_MESSAGE);
    }

    pub fn admits(&mut self, bytes: usize, now: Instant) -> bool {
        self.left = (self.left + (now - self.at).as_secs_f64() * PER_SECOND).min(BURST) - cost(bytes);
        self.at = now;
        self.left >= 0.0
    }
}

fn cost(bytes: usize) -> f64 {
    (1 + bytes / BYTES_PER_MESSAGE) as f64
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn only_a_flood_that_nobody_asked_for_is_refused() {
        let admitted = |bytes, gap_ms, is_asked| {
            let (start, mut allowance) = (Instant::now(), Allowance::new(Instant::now() - Duration::from_secs(1)));
            let admit = |count: &u64| {
                if is_asked {
                    allowance.expect_answer();
                }
                allowance.admits(bytes, start + Duration::from_millis(count * gap_ms))
            };
            (0..20_000).take_while(admit).count()
        };
        assert_eq!([admitted(80, 0, false), admitted(LARGEST_MESSAGE, 0, false)], [5000, 38]);
        assert_eq!([admitted(80, 10, false), admitted(LARGEST_MESSAGE, 0, true)], [20_000, 20_000]);
    }
}
