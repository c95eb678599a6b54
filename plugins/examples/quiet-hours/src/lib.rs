//! An example router. Put it after `builtin`: it silences every bot between two times of day.

mod time;

use greenroom_plugin::{
    Call, Moment,
    router::{Request, Router, Verdict},
};
use serde::Deserialize;

use crate::time::{TimeOfDay, Weekday};

greenroom_plugin::export_router!(QuietHours);

/// Quiet from `from` until just before `to`, in the fleet's timezone. The span may cross midnight.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct QuietHours {
    from: TimeOfDay,
    to: TimeOfDay,
    /// The days on which the span begins, so Friday night runs into Saturday morning.
    days: Vec<Weekday>,
    except_operators: bool,
}

impl Default for QuietHours {
    fn default() -> Self {
        Self {
            from: TimeOfDay { hour: 22, minute: 0 },
            to: TimeOfDay { hour: 7, minute: 0 },
            days: (1..=7).map(Weekday).collect(),
            except_operators: false,
        }
    }
}

impl Router for QuietHours {
    fn validate(&self) -> Result<(), String> {
        if self.days.is_empty() {
            return Err("`days` is empty, so it would never be quiet; leave it out to mean every day".into());
        }
        Ok(())
    }

    fn route(&self, call: &Call, request: Request) -> Result<Vec<Verdict>, String> {
        let exempt = self.except_operators && request.message.from_operator;
        if exempt || !self.is_quiet(&call.now) {
            return Ok(request.previous());
        }
        Ok(request.map(|candidate| candidate.silenced(format!("quiet hours, {} to {}", self.from, self.to))))
    }
}

impl QuietHours {
    fn is_quiet(&self, now: &Moment) -> bool {
        let (time, today) = (TimeOfDay { hour: now.hour, minute: now.minute }, Weekday(now.weekday));
        let crosses_midnight = self.to < self.from;
        if crosses_midnight && time < self.to {
            return self.days.contains(&today.day_before());
        }
        self.from <= time && (crosses_midnight || time < self.to) && self.days.contains(&today)
    }
}

#[cfg(test)]
mod tests;
