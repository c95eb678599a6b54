//! When trouble is worth an alert: on a change of state, at most once in a cooldown, with one notice of recovery.

use std::collections::BTreeMap;

use greenroom_domain::UnixMs;
use serde::{Deserialize, Serialize};

/// By subject.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Alarms(BTreeMap<String, Alarm>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Alarm {
    raised_at: UnixMs,
    /// Absent once it has recovered.
    trouble: Option<String>,
}

impl Alarms {
    /// Returns whether to say so. No `trouble` means that `subject` is well.
    pub fn observe(&mut self, subject: &str, trouble: Option<&str>, now: UnixMs, cooldown_ms: i64) -> bool {
        match self.0.get_mut(subject) {
            Some(alarm) if trouble.is_none() => alarm.trouble.take().is_some(),
            Some(alarm) if alarm.trouble.is_some() || now - alarm.raised_at < cooldown_ms => false,
            _ if trouble.is_none() => false,
            _ => {
                self.0.insert(subject.into(), Alarm { raised_at: now, trouble: trouble.map(Into::into) });
                true
            }
        }
    }

    /// Each subject with its trouble.
    pub fn standing(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|(subject, alarm)| Some((subject.as_str(), alarm.trouble.as_deref()?)))
    }

    /// Their cooldowns run on.
    pub fn silence(&mut self, is_meant: impl Fn(&str) -> bool) {
        self.0.iter_mut().filter(|(subject, _)| is_meant(subject)).for_each(|(_, alarm)| alarm.trouble = None);
    }

    pub fn retain(&mut self, still_exists: impl Fn(&str) -> bool) {
        self.0.retain(|subject, _| still_exists(subject));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flapping_gives_one_alert_and_one_recovery_in_a_cooldown() {
        let (mut alarms, down) = (Alarms::default(), Some("down"));
        let states = [(0, None), (1, down), (2, down), (3, None), (4, down), (5, None), (601, down), (9999, down)];
        let said = states.map(|(now, trouble)| alarms.observe("ada", trouble, now, 600));
        assert_eq!(said, [false, true, false, true, false, false, true, false]);
    }
}
