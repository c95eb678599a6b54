//! Other bots stream by edits and split into chunks. This holds what one of them writes until it has gone quiet.

use std::collections::BTreeMap;

use greenroom_domain::{MessageId, UnixMs, UserId, ports::Inbound};

/// A bot that never pauses is still acted on, after this long or this many messages.
const LONGEST_WAIT_MS: i64 = 60_000;
const MOST_PARTS: usize = 25;

/// One channel's unsettled messages, by author.
#[derive(Debug, Default)]
pub struct Bursts(BTreeMap<UserId, Burst>);

#[derive(Debug)]
struct Burst {
    parts: BTreeMap<MessageId, Inbound>,
    began: UnixMs,
    due: UnixMs,
}

impl Bursts {
    pub fn add(&mut self, inbound: Inbound, now: UnixMs, settle_ms: i64) {
        let burst = self.0.entry(inbound.message.author.id());
        let burst = burst.or_insert_with(|| Burst { parts: BTreeMap::new(), began: now, due: now });
        let known = burst.parts.get(&inbound.message.id).map(|known| known.receipt);
        if known.is_some_and(|known| known.serial > inbound.receipt.serial) {
            return;
        }
        // Another gateway's copy of the same text is no sign that the author is still writing.
        if known.is_none_or(|known| known.fingerprint != inbound.receipt.fingerprint) {
            burst.due = now.saturating_add(settle_ms).min(burst.began.saturating_add(LONGEST_WAIT_MS.max(settle_ms)));
        }
        burst.parts.insert(inbound.message.id, inbound);
        if burst.parts.len() >= MOST_PARTS {
            burst.due = now;
        }
    }

    /// Takes out deleted messages, such as a placeholder that the real answer replaced.
    pub fn remove(&mut self, deleted: &[MessageId]) -> Vec<Inbound> {
        let mut removed = Vec::new();
        self.0.retain(|_, burst| {
            removed.extend(deleted.iter().filter_map(|id| burst.parts.remove(id)));
            !burst.parts.is_empty()
        });
        removed
    }

    pub fn next_due(&self) -> Option<UnixMs> {
        self.0.values().map(|burst| burst.due).min()
    }

    /// The parts of each settled burst, in order.
    pub fn take_due(&mut self, now: UnixMs) -> Vec<Vec<Inbound>> {
        let due = self.0.extract_if(.., |_, burst| burst.due <= now);
        let mut settled: Vec<Vec<Inbound>> = due.map(|(_, burst)| burst.parts.into_values().collect()).collect();
        settled.sort_by_key(|parts| parts.first().map(|first| first.message.id));
        settled
    }
}

#[cfg(test)]
mod tests {
    use greenroom_domain::{ports::Receipt, *};

    use super::*;

    fn part(author: u64, id: u64, serial: u32, text: &str) -> Inbound {
        let place = Place { channel: ChannelId(1), parent: None, server: None, thread_owner: None };
        let person = Person { id: UserId(author), name: "bot".into(), kind: AccountKind::Bot };
        let message = Message::plain(MessageId(id), place, Author { person, roles: vec![] }, text);
        let (id, author) = (message.id, message.author.clone());
        Inbound {
            row: HistoryRow::new(id, author, HistoryText::default()),
            receipt: Receipt { message: id, fingerprint: message.fingerprint(), serial },
            message,
            seen_by: vec![],
            decided: vec![],
            handoff: None,
            last_answer: None,
            attempts: 0,
        }
    }

    fn texts(settled: Vec<Vec<Inbound>>) -> Vec<Vec<String>> {
        settled.into_iter().map(|parts| parts.into_iter().map(|part| part.message.text).collect()).collect()
    }

    #[test]
    fn chunks_and_edits_settle_as_one_and_copies_do_not_prolong_it() {
        let mut bursts = Bursts::default();
        bursts.add(part(7, 2, 1, "two"), 0, 1500);
        bursts.add(part(7, 1, 2, "one"), 1000, 1500);
        bursts.add(part(7, 1, 1, "o"), 1100, 1500);
        bursts.add(part(7, 2, 2, "two"), 2000, 1500);
        bursts.add(part(8, 3, 1, "another bot"), 2000, 1500);
        assert!(bursts.take_due(2499).is_empty());
        assert_eq!(texts(bursts.take_due(2500)), [["one", "two"]]);
        assert_eq!(bursts.next_due(), Some(3500));
        assert_eq!(bursts.remove(&[MessageId(3)]).len(), 1);
        assert_eq!(bursts.next_due(), None);
    }

    #[test]
    fn a_bot_that_never_pauses_is_bounded_in_time_and_size() {
        let mut bursts = Bursts::default();
        (0..60).for_each(|second| bursts.add(part(7, 1, second, &second.to_string()), i64::from(second) * 1000, 1500));
        assert_eq!(texts(bursts.take_due(60_000)), [["59"]]);
        (0..25).for_each(|id| bursts.add(part(7, id, 1, "x"), 0, 1500));
        assert_eq!(bursts.take_due(0).len(), 1);
    }
}
