//! Bounds what the bots add up to. Each gets its own copy of all that it inherits, so a small file can mean a lot.

use crate::{limits, read::Field, yaml::Size};

#[derive(Default)]
pub struct Expansion(Size);

impl Expansion {
    /// Counts `size` towards the bot at `entry`, and reports the first bot that passes the limit.
    pub fn admit(&mut self, entry: &Field, size: Size) -> bool {
        let was_spent = self.is_spent();
        self.0 = self.0 + size;
        if self.is_spent() && !was_spent {
            let (values, text) = (limits::FLEET_VALUES, limits::FLEET_TEXT_BYTES / limits::MIB);
            let message = format!(
                "{} takes the bots over the limit on their expanded size: {values} values or {text} MiB of text",
                entry.key
            );
            let remedy = "shorten what each bot gets a copy of: `defaults`, aliases, personas and model settings";
            entry.report.error(entry.key_site(), message, remedy);
        }
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.0.values > limits::FLEET_VALUES || self.0.bytes > limits::FLEET_TEXT_BYTES
    }
}
