//! When a token may send its next IDENTIFY. Discord resets a token that sends too many in a day.

use std::time::Duration;

use greenroom_domain::UnixMs;
use serde::{Deserialize, Serialize};

use super::machine::Hold;

/// These are never spent.
pub const RESERVE: u32 = 3;
/// Discord's five seconds, and a little for the time between counting an IDENTIFY and its arrival.
pub const SHORTEST_GAP: Duration = Duration::from_millis(5250);
pub const LONGEST_GAP: Duration = Duration::from_secs(600);
const DAY: Duration = Duration::from_secs(24 * 3600);

/// `session_start_limit`, from `/gateway/bot`.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Allowance {
    pub total: u32,
    pub remaining: u32,
    /// In milliseconds.
    pub reset_after: u64,
}

/// Where Discord does not say, the ledger alone decides.
impl Default for Allowance {
    fn default() -> Self {
        Self { total: 1000, remaining: 1000, reset_after: 0 }
    }
}

/// When each IDENTIFY of the last day was sent.
#[derive(Default, Serialize, Deserialize)]
pub struct Ledger(Vec<UnixMs>);

impl Ledger {
    pub fn count(&mut self, now: UnixMs) {
        self.0.retain(|sent| age(*sent, now) < DAY);
        self.0.push(now);
    }

    /// Goes by Discord's count or its own, whichever leaves less.
    pub fn hold(&self, allowance: Allowance, now: UnixMs) -> Option<Hold> {
        let ages = || self.0.iter().map(|sent| age(*sent, now)).filter(|age| *age < DAY);
        let counted = allowance.total.saturating_sub(ages().count().try_into().unwrap_or(u32::MAX));
        let (left, refill) = match counted < allowance.remaining {
            true => (counted, DAY - ages().max().unwrap_or_default()),
            false => (allowance.remaining, Duration::from_millis(allowance.reset_after).min(DAY)),
        };
        if left <= RESERVE {
            let why = format!(
                "only {left} of the {} logins that Discord allows this token in a day are left, and using them up \
                 would reset the token. It connects when they refill, in about {} min",
                allowance.total,
                refill.as_secs().div_ceil(60),
            );
            return Some(Hold { why, time: refill.max(SHORTEST_GAP) });
        }
        // Once half is gone, the rest is spread over the time until the refill.
        let spread = if left < allowance.total / 2 { refill / (left - RESERVE) } else { Duration::ZERO };
        let gap = spread.clamp(SHORTEST_GAP, LONGEST_GAP);
        // One in the future shows that the clock was set back, and is not waited for.
        let last = self.0.iter().filter(|sent| **sent <= now).max()?;
        let time = gap.checked_sub(age(*last, now)).filter(|time| !time.is_zero())?;
        let why = format!(
            "logins are kept {} s apart, with {left} of Discord's daily {} left",
            gap.as_secs(),
            allowance.total
        );
        Some(Hold { why, time })
    }
}

fn age(sent: UnixMs, now: UnixMs) -> Duration {
    Duration::from_millis(now.saturating_sub(sent).try_into().unwrap_or(0))
}
