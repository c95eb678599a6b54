//! Sticky and cooldown, counted in messages.

use std::collections::BTreeMap;

use super::Rule;

/// For each rule, the length of the conversation at which the effect ends.
#[derive(Default)]
pub struct Timers {
    sticky: BTreeMap<usize, usize>,
    cooling: BTreeMap<usize, usize>,
}

impl Timers {
    /// A cooldown starts afresh at the first turn that finds its entry no longer sticky.
    pub fn advance(&mut self, rules: &[Rule], length: usize) {
        for (id, _) in self.sticky.extract_if(.., |_, end| *end <= length) {
            self.cooling.insert(id, length.saturating_add(rules[id].entry.cooldown));
        }
        self.cooling.retain(|_, end| *end > length);
    }

    /// An effect that is running is not renewed.
    pub fn start(&mut self, id: usize, rule: &Rule, length: usize) {
        for (ends, span) in [(&mut self.sticky, rule.entry.sticky), (&mut self.cooling, rule.entry.cooldown)] {
            if span > 0 {
                ends.entry(id).or_insert(length.saturating_add(span));
            }
        }
    }

    pub fn sticky(&self) -> impl Iterator<Item = usize> {
        self.sticky.keys().copied()
    }

    pub fn is_sticky(&self, id: usize) -> bool {
        self.sticky.contains_key(&id)
    }

    pub fn is_cooling(&self, id: usize) -> bool {
        self.cooling.contains_key(&id) && !self.is_sticky(id)
    }
}
