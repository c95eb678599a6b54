//! Every bot's gateway delivers its own copy of each message and edit, at its own pace. This tells them apart.

use greenroom_domain::{Message, UnixMs};
use serde::{Deserialize, Serialize};

const MOST_OVERTAKEN: usize = 16;

/// The newest known text of a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub fingerprint: u64,
    edited_at: Option<UnixMs>,
    /// Earlier texts with the same edit time, which the time alone cannot order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    overtaken: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    New,
    Same,
    Stale,
}

impl Revision {
    pub fn of(message: &Message) -> Self {
        Self { fingerprint: message.fingerprint(), edited_at: message.edited_at, overtaken: Vec::new() }
    }

    pub fn merge(&mut self, copy: Self) -> Freshness {
        let is_same = copy.fingerprint == self.fingerprint;
        if copy.edited_at > self.edited_at {
            *self = copy;
        } else if copy.edited_at < self.edited_at || self.overtaken.contains(&copy.fingerprint) {
            return if is_same { Freshness::Same } else { Freshness::Stale };
        } else if !is_same {
            self.overtaken.insert(0, std::mem::replace(&mut self.fingerprint, copy.fingerprint));
            self.overtaken.truncate(MOST_OVERTAKEN);
        }
        if is_same { Freshness::Same } else { Freshness::New }
    }
}

#[cfg(test)]
mod tests {
    use super::{Freshness::*, *};

    #[track_caller]
    fn check(copies: &[(u64, Option<UnixMs>)], expected: &[Freshness]) {
        let mut copies =
            copies.iter().map(|&(fingerprint, edited_at)| Revision { fingerprint, edited_at, overtaken: Vec::new() });
        let mut known = copies.next().unwrap();
        assert_eq!(copies.map(|copy| known.merge(copy)).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_slow_gateway_cannot_take_an_edit_back() {
        check(&[(1, None), (1, None), (2, Some(5)), (1, None), (2, Some(5))], &[Same, New, Stale, Same]);
        check(&[(3, Some(9)), (1, None), (2, Some(5))], &[Stale, Stale]);
    }

    #[test]
    fn an_edit_back_to_the_first_text_is_new() {
        check(&[(1, None), (2, Some(5)), (1, Some(6)), (2, Some(5))], &[New, New, Stale]);
    }

    #[test]
    fn edits_in_the_same_millisecond_go_by_first_arrival() {
        check(&[(1, Some(5)), (2, Some(5)), (1, Some(5)), (2, Some(5))], &[New, Stale, Same]);
    }
}
