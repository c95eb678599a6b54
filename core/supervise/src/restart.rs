//! What to do when a child ends. No clock and no randomness: both are arguments.

use std::{collections::VecDeque, time::Duration};

use tokio::time::Instant;

const FIRST_BACKOFF: Duration = Duration::from_millis(50);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// With no limit on restarts, this many are enough to reach the longest backoff.
const REMEMBERED_WITHOUT_LIMIT: usize = 16;

/// Which children restart when one of them does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    OneForOne,
    /// Also those started after it.
    RestForOne,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restart {
    Permanent,
    /// Only after a failure.
    Transient,
    /// Never.
    Temporary,
}

/// More than `max` restarts `within` a span are too many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Intensity {
    pub max: Option<u32>,
    pub within: Duration,
}

impl Intensity {
    pub const UNLIMITED: Self = Self { max: None, within: Duration::from_secs(120) };
}

impl Default for Intensity {
    fn default() -> Self {
        Self { max: Some(5), within: Duration::from_secs(60) }
    }
}

/// What follows too many restarts, or a fatal failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GiveUp {
    /// The parent fails in its turn.
    Escalate,
    /// The parent fails fatally, so that it is not restarted either.
    EscalateAsFatal,
    /// The child stays down, and stays in the health tree with its cause.
    Park,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    Normal,
    Failed(String),
    /// Restarting cannot help.
    Fatal(String),
}

impl Exit {
    pub fn cause(&self) -> &str {
        match self {
            Self::Normal => "it ended",
            Self::Failed(cause) | Self::Fatal(cause) => cause,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ruling {
    Forget,
    RestartAfter(Duration),
    GiveUp,
}

/// When one child was lately restarted.
#[derive(Debug, Default)]
pub(crate) struct RestartLog(VecDeque<Instant>);

impl RestartLog {
    /// `jitter` is in `0.0..=1.0`.
    pub fn rule(&mut self, restart: Restart, intensity: Intensity, exit: &Exit, now: Instant, jitter: f64) -> Ruling {
        match (restart, exit) {
            (Restart::Temporary, _) | (Restart::Transient, Exit::Normal) => return Ruling::Forget,
            (_, Exit::Fatal(_)) => return Ruling::GiveUp,
            _ => {}
        }
        self.0.retain(|at| now.duration_since(*at) < intensity.within);
        let recent = self.0.len();
        match intensity.max {
            Some(max) if recent >= max as usize => return Ruling::GiveUp,
            None if recent >= REMEMBERED_WITHOUT_LIMIT => drop(self.0.pop_front()),
            _ => {}
        }
        self.0.push_back(now);
        Ruling::RestartAfter(backoff(recent, jitter))
    }
}

/// The first restart is immediate, since most failures are one-offs.
fn backoff(recent: usize, jitter: f64) -> Duration {
    let Some(doublings) = recent.checked_sub(1) else { return Duration::ZERO };
    (FIRST_BACKOFF * (1 << doublings.min(16))).min(LONGEST_BACKOFF).mul_f64(0.5 + jitter / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failed() -> Exit {
        Exit::Failed("boom".into())
    }

    fn after(ms: u64) -> Ruling {
        Ruling::RestartAfter(Duration::from_millis(ms))
    }

    fn rulings(intensity: Intensity, jitter: f64, at_seconds: impl IntoIterator<Item = u64>) -> Vec<Ruling> {
        let (start, mut log) = (Instant::now(), RestartLog::default());
        let rule = |at| log.rule(Restart::Permanent, intensity, &failed(), start + Duration::from_secs(at), jitter);
        at_seconds.into_iter().map(rule).collect()
    }

    #[test]
    fn the_kind_of_child_and_of_exit_decide() {
        let fatal = || Exit::Fatal("no".into());
        for (restart, exit, expected) in [
            (Restart::Permanent, Exit::Normal, after(0)),
            (Restart::Permanent, failed(), after(0)),
            (Restart::Permanent, fatal(), Ruling::GiveUp),
            (Restart::Transient, Exit::Normal, Ruling::Forget),
            (Restart::Transient, failed(), after(0)),
            (Restart::Transient, fatal(), Ruling::GiveUp),
            (Restart::Temporary, failed(), Ruling::Forget),
            (Restart::Temporary, fatal(), Ruling::Forget),
        ] {
            let ruling = RestartLog::default().rule(restart, Intensity::default(), &exit, Instant::now(), 1.0);
            assert_eq!(ruling, expected, "{restart:?} {exit:?}");
        }
    }

    #[test]
    fn backoff_doubles_until_the_intensity_is_reached() {
        let expected = [after(0), after(50), after(100), after(200), after(400), Ruling::GiveUp];
        assert_eq!(rulings(Intensity::default(), 1.0, [0; 6]), expected);
    }

    #[test]
    fn jitter_takes_off_up_to_half() {
        assert_eq!(rulings(Intensity::default(), 0.0, [0; 3]), [after(0), after(25), after(50)]);
    }

    #[test]
    fn old_failures_are_forgiven() {
        assert_eq!(rulings(Intensity::default(), 1.0, (0..20).map(|n| n * 60)), [after(0); 20]);
    }

    #[test]
    fn a_limit_of_zero_never_restarts() {
        assert_eq!(rulings(Intensity { max: Some(0), ..Intensity::default() }, 1.0, [0]), [Ruling::GiveUp]);
    }

    #[test]
    fn without_a_limit_the_backoff_levels_off() {
        assert_eq!(rulings(Intensity::UNLIMITED, 1.0, [0; 1000]).last(), Some(&after(30_000)));
    }
}
