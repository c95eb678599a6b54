//! One channel's messages that wait, in order: people's for a repost, and reposts to be traced.

use std::collections::VecDeque;

use greenroom_domain::{MessageId, UnixMs, ports::Inbound};

use super::Service;

/// Beyond this many, the first wait no longer.
const CROWDED: usize = 128;
const FULL: usize = 1024;

#[derive(Debug, Default)]
pub struct Holding(VecDeque<Held>);

#[derive(Debug)]
struct Held {
    inbound: Inbound,
    /// For a repost that is being traced, when it came.
    due: UnixMs,
}

impl Holding {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= FULL
    }

    pub fn has(&self, message: MessageId) -> bool {
        self.position(message).is_some()
    }

    /// A later copy or an edit takes the message's place, and does not prolong its wait.
    pub fn add(&mut self, inbound: Inbound, now: UnixMs, wait_ms: i64) {
        match self.0.iter_mut().find(|held| held.inbound.message.id == inbound.message.id) {
            Some(held) if held.inbound.receipt.serial < inbound.receipt.serial => held.inbound = inbound,
            Some(_) => {}
            None if Service::of(&inbound.message).is_some() => self.0.push_back(Held { inbound, due: now }),
            None => self.0.push_back(Held { inbound, due: now.saturating_add(wait_ms) }),
        }
    }

    pub fn untraced(&self, repost: MessageId) -> Option<&Inbound> {
        self.0.get(self.position(repost)?).filter(|held| held.is_untraced()).map(|held| &held.inbound)
    }

    /// Ends a repost's wait. What it has become takes its original's place, or else keeps its own.
    pub fn settle(&mut self, repost: MessageId, settled: Option<Inbound>) {
        let original = settled.as_ref().and_then(|inbound| inbound.message.replaces);
        let is_of_pair = |held: &Held| held.inbound.message.id == repost || Some(held.inbound.message.id) == original;
        let place = self.0.iter().position(is_of_pair);
        self.0.retain(|held| !is_of_pair(held));
        if let Some(inbound) = settled {
            self.0.insert(place.unwrap_or(self.0.len()), Held { inbound, due: UnixMs::MIN });
        }
    }

    /// Absent also while the first waits for a trace, since it may turn out to be that repost's original.
    pub fn next_due(&self) -> Option<UnixMs> {
        let first = self.0.front().filter(|first| !first.is_untraced())?;
        if self.0.len() > CROWDED {
            return Some(UnixMs::MIN);
        }
        self.0.iter().all(|held| !held.is_untraced() || held.due > first.due).then_some(first.due)
    }

    pub fn take_due(&mut self, now: UnixMs) -> Option<Inbound> {
        self.next_due().filter(|due| *due <= now)?;
        self.0.pop_front().map(|held| held.inbound)
    }

    fn position(&self, message: MessageId) -> Option<usize> {
        self.0.iter().position(|held| held.inbound.message.id == message)
    }
}

impl Held {
    fn is_untraced(&self) -> bool {
        Service::of(&self.inbound.message).is_some()
    }
}
