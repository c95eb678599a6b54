//! Times of day and days of the week, as the settings write them.

use std::fmt;

use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct TimeOfDay {
    pub hour: u8,
    pub minute: u8,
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

/// Numbered as in a call: 1 is Monday.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Weekday(pub u8);

impl Weekday {
    pub fn day_before(self) -> Self {
        Self(if self.0 > 1 { self.0 - 1 } else { 7 })
    }
}

impl TryFrom<String> for Weekday {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let names = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
        let written = text.to_ascii_lowercase();
        let found = (1..).zip(names).find(|(_, name)| written.len() >= 3 && name.starts_with(&written));
        found.map(|(day, _)| Self(day)).ok_or_else(|| format!("`{text}` is not a day; write it like `mon` or `monday`"))
    }
}
