//! What a turn has used, over all its requests and members, and how much of that has been paid.

use std::collections::BTreeMap;

use greenroom_domain::Usage;

#[derive(Default)]
pub struct Tab {
    parts: BTreeMap<String, Usage>,
    paid: Usage,
}

impl Tab {
    pub fn record(&mut self, part: &str, usage: Usage) {
        self.parts.insert(part.into(), usage);
    }

    pub fn total(&self) -> Usage {
        self.parts.values().fold(Usage::default(), |total, part| total.plus(*part))
    }

    /// What has not been paid, which from now on counts as paid.
    pub fn take_due(&mut self) -> Usage {
        let due = self.total().minus(self.paid);
        self.paid = self.paid.plus(due);
        due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_paid_twice_when_an_estimate_falls() {
        let (mut tab, tokens) = (Tab::default(), |prompt_tokens| Usage { prompt_tokens, ..Usage::default() });
        let due = [("", 10), ("scout", 5), ("scout", 3), ("", 20)].map(|(part, used)| {
            tab.record(part, tokens(used));
            tab.take_due().prompt_tokens
        });
        assert_eq!((due, tab.total()), ([10, 5, 0, 8], tokens(23)));
    }
}
