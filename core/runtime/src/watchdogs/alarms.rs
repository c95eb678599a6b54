//! When trouble is worth an alert: on a change of state, at most once in a cooldown, with one notice of recovery.

use std::{collections::HashMap, time::Duration};

use tokio::time::Instant;

const COOLDOWN: Duration = Duration::from_secs(600);

#[derive(Debug, Default)]
pub struct Alarms(HashMap<String, Alarm>);

#[derive(Debug)]
struct Alarm {
    raised_at: Instant,
    is_standing: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Change {
    Raised,
    Recovered,
}

impl Alarms {
    pub fn observe(&mut self, subject: &str, is_troubled: bool, now: Instant) -> Option<Change> {
        match self.0.get_mut(subject) {
            Some(alarm) if !is_troubled => std::mem::take(&mut alarm.is_standing).then_some(Change::Recovered),
            Some(alarm) if alarm.is_standing || now.duration_since(alarm.raised_at) < COOLDOWN => None,
            _ => is_troubled.then(|| {
                self.0.insert(subject.into(), Alarm { raised_at: now, is_standing: true });
                Change::Raised
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Change::*, *};

    #[test]
    fn flapping_gives_one_alert_and_one_recovery_in_a_cooldown() {
        let (start, mut alarms) = (Instant::now(), Alarms::default());
        for (second, is_troubled, expected) in [
            (0, false, None),
            (1, true, Some(Raised)),
            (2, true, None),
            (3, false, Some(Recovered)),
            (4, true, None),
            (5, false, None),
            (601, true, Some(Raised)),
            (9999, true, None),
        ] {
            assert_eq!(alarms.observe("ada", is_troubled, start + Duration::from_secs(second)), expected, "{second}");
        }
    }
}
