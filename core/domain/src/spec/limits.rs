//! What bounds spending, traffic and stored data.

use std::time::Duration;

/// In billionths of the unit in which the file gives prices.
pub type Money = u64;

/// A `budget`, of the fleet or of one bot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    pub total: DailyLimits,
    /// For each person by themselves.
    pub per_user: DailyLimits,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DailyLimits {
    pub tokens_per_day: Option<u64>,
    pub cost_per_day: Option<Money>,
}

/// For one token. The file gives it for a million.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Price {
    pub input: Money,
    pub output: Money,
}

impl Price {
    pub fn of(self, prompt_tokens: u64, reply_tokens: u64) -> Money {
        self.input.saturating_mul(prompt_tokens).saturating_add(self.output.saturating_mul(reply_tokens))
    }
}

/// One author may have at most `turns` from a bot in any span of `per`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RateLimit {
    pub turns: u32,
    pub per: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retention {
    /// For decisions, exchanges and the like.
    pub decisions: Duration,
    /// The most messages whose decisions are kept.
    pub max_messages: u64,
    /// Absent: history leaves only when newer messages push it out.
    pub history: Option<Duration>,
    /// For what `replay` reads, which also leaves with decisions and history. Absent: none is recorded.
    pub traffic: Option<Duration>,
}

impl Default for Retention {
    fn default() -> Self {
        let days = |count: u64| Duration::from_secs(count * 24 * 60 * 60);
        Self { decisions: days(30), max_messages: 200_000, history: None, traffic: Some(days(3)) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WatchdogSettings {
    /// How often quiet gateways and idle models are checked.
    pub probe_every: Duration,
    /// How long a turn may go without progress.
    pub stuck_after: Duration,
    /// The least time between two alerts on one subject.
    pub cooldown: Duration,
}

impl Default for WatchdogSettings {
    fn default() -> Self {
        let minutes = |count: u64| Duration::from_secs(count * 60);
        Self { probe_every: minutes(1), stuck_after: minutes(2), cooldown: minutes(10) }
    }
}
