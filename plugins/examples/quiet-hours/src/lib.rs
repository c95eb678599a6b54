//! An example router. Put it after `builtin`: it silences every bot between two times of day.

use std::fmt;

use greenroom_plugin::{
    Call,
    router::{Reason, Request, Router, Verdict},
};
use serde::Deserialize;

greenroom_plugin::export_router!(QuietHours);

/// Quiet from `from` until just before `to`, in the fleet's timezone. The span may cross midnight.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct QuietHours {
    from: TimeOfDay,
    to: TimeOfDay,
}

impl Default for QuietHours {
    fn default() -> Self {
        Self { from: TimeOfDay { hour: 22, minute: 0 }, to: TimeOfDay { hour: 7, minute: 0 } }
    }
}

impl Router for QuietHours {
    fn route(&self, call: &Call, request: Request) -> Result<Vec<Verdict>, String> {
        let now = TimeOfDay { hour: call.now.hour, minute: call.now.minute };
        Ok(request.candidates.into_iter().map(|candidate| self.decide(now, candidate.previous)).collect())
    }
}

impl QuietHours {
    fn decide(&self, now: TimeOfDay, previous: Verdict) -> Verdict {
        let Self { from, to } = *self;
        let quiet = if from <= to { from <= now && now < to } else { from <= now || now < to };
        // A bot that was silent anyway keeps its own reason.
        if quiet && previous.answer {
            Verdict { answer: false, reason: Reason::Plugin, detail: format!("quiet hours, {from} to {to}") }
        } else {
            previous
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct TimeOfDay {
    hour: u8,
    minute: u8,
}

impl TryFrom<String> for TimeOfDay {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parts = text.split_once(':').filter(|(_, minute)| minute.len() == 2);
        match parts.map(|(hour, minute)| (hour.parse(), minute.parse())) {
            Some((Ok(hour @ 0..24), Ok(minute @ 0..60))) | Some((Ok(hour @ 24), Ok(minute @ 0))) => {
                Ok(Self { hour, minute })
            }
            _ => Err(format!("`{text}` is not a time of day; write it like \"22:00\"")),
        }
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.hour, self.minute)
    }
}

#[cfg(test)]
mod tests;
