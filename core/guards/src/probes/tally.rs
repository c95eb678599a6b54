//! One person's probes, and when they amount to an alert.

use greenroom_domain::{MessageId, UnixMs, UserId, spec::ProbeGuard};
use serde::{Deserialize, Serialize};

use crate::shelf::Expiring;

pub const PREFIX: &str = "probes/people/";
pub const MOST_PEOPLE: usize = 5000;
/// Or `alert_after`, if that is more.
const MOST_PROBES: usize = 50;
/// A probe stays in the history for longer than most windows, and prompts take care while it may.
const KEPT_AT_LEAST_MS: UnixMs = 24 * 60 * 60 * 1000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    /// Oldest first.
    pub probes: Vec<(MessageId, UnixMs)>,
    pub alerted_at: Option<UnixMs>,
    /// They have probed in the `ops` channel, and so would see an alert there.
    pub reads_ops: bool,
    pub expires_at: UnixMs,
}

pub fn key(person: UserId) -> String {
    format!("{PREFIX}{person}")
}

impl Tally {
    pub fn has(&self, message: MessageId) -> bool {
        self.probes.iter().any(|probe| probe.0 == message)
    }

    /// Returns the number within the window, if it is to be alerted. After an alert there is none for a window.
    pub fn count(&mut self, message: MessageId, guard: ProbeGuard, now: UnixMs) -> Option<usize> {
        let window = UnixMs::try_from(guard.window.as_millis()).unwrap_or(UnixMs::MAX);
        let (kept_for, enough) = (window.max(KEPT_AT_LEAST_MS), guard.alert_after as usize);
        self.probes.retain(|probe| now - probe.1 < kept_for);
        self.probes.push((message, now));
        self.probes.drain(..self.probes.len().saturating_sub(MOST_PROBES.max(enough)));
        self.expires_at = self.expires_at.max(now.saturating_add(kept_for));
        let within = self.probes.iter().filter(|probe| now - probe.1 < window).count();
        let is_due = within >= enough && self.alerted_at.is_none_or(|at| now - at >= window);
        self.alerted_at = is_due.then_some(now).or(self.alerted_at);
        is_due.then_some(within)
    }
}

impl Expiring for Tally {
    fn expires_at(&self) -> UnixMs {
        self.expires_at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The minutes at which probes raise an alert.
    fn alerts(tally: &mut Tally, minutes: impl IntoIterator<Item = i64>) -> Vec<i64> {
        let mut is_alerted =
            |at: &i64| tally.count(MessageId(*at as u64), ProbeGuard::default(), at * 60_000).is_some();
        minutes.into_iter().filter(&mut is_alerted).collect()
    }

    #[test]
    fn only_repeats_within_the_window_are_alerted() {
        assert_eq!(alerts(&mut Tally::default(), [0, 40, 80, 120, 130]), [130]);
    }

    #[test]
    fn a_flood_is_alerted_once_a_window_and_takes_bounded_room() {
        let mut tally = Tally::default();
        assert_eq!(alerts(&mut tally, 0..150), [2, 62, 122]);
        assert_eq!(tally.probes.len(), MOST_PROBES);
    }
}
