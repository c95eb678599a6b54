//! The events between the socket and the sink, and how far the sink has got.
//!
//! An event leaves only once it has been taken, so neither a lost connection nor a dropped listener loses it.
//! When the backlog is full the socket is left unread, and the rest waits at Discord.

use std::{collections::VecDeque, sync::Arc};

use crate::wire::Event;

pub const MAX_EVENTS: usize = 256;
const MAX_BYTES: usize = 1 << 20;

pub struct Backlog {
    entries: VecDeque<Entry>,
    bytes: usize,
    received: Option<u64>,
    taken: Option<u64>,
    connected: bool,
    /// What the sink believes. Unknown while it is being told, since that may be cut short.
    told: Option<bool>,
}

enum Entry {
    Event {
        event: Arc<Event>,
        sequence: Option<u64>,
        bytes: usize,
    },
    /// The bot counts as connected once everything before this is taken.
    CaughtUp,
}

/// What the sink is owed next.
#[derive(Debug)]
pub enum Due {
    Connected(bool),
    Event(Arc<Event>),
}

impl Backlog {
    pub fn new() -> Self {
        Self { entries: VecDeque::new(), bytes: 0, received: None, taken: None, connected: false, told: Some(false) }
    }

    /// Gives the same event again until it is `taken`.
    pub fn due(&mut self) -> Option<Due> {
        loop {
            if self.told != Some(self.connected) {
                self.told = None;
                return Some(Due::Connected(self.connected));
            }
            match self.entries.front()? {
                Entry::Event { event, .. } => return Some(Due::Event(event.clone())),
                Entry::CaughtUp => {
                    self.entries.pop_front();
                    self.connected = true;
                }
            }
        }
    }

    pub fn taken(&mut self, due: &Due) {
        if let Due::Connected(connected) = due {
            self.told = Some(*connected);
        } else if let Some(Entry::Event { sequence, bytes, .. }) = self.entries.pop_front() {
            self.taken = sequence.or(self.taken);
            self.bytes -= bytes;
            if self.entries.is_empty() {
                self.entries.shrink_to(4);
            }
        }
    }

    pub fn is_connected(&self) -> bool {
        self.connected
    }

    /// Where to resume from.
    pub(super) fn sequence(&self) -> Option<u64> {
        self.taken
    }

    pub(super) fn is_full(&self) -> bool {
        self.entries.len() >= MAX_EVENTS || self.bytes >= MAX_BYTES
    }

    /// A resume replays whatever had not been taken, some of which is still here.
    pub(super) fn has_had(&self, sequence: Option<u64>) -> bool {
        sequence.is_some() && sequence <= self.received
    }

    pub(super) fn push(&mut self, event: Arc<Event>, sequence: Option<u64>, bytes: usize) {
        self.received = sequence.or(self.received);
        self.bytes += bytes;
        self.entries.push_back(Entry::Event { event, sequence, bytes });
    }

    pub(super) fn caught_up(&mut self) {
        self.entries.push_back(Entry::CaughtUp);
    }

    pub(super) fn disconnect(&mut self) {
        self.connected = false;
        self.entries.retain(|entry| !matches!(entry, Entry::CaughtUp));
    }

    /// An old session's events are still delivered, but their numbers mean nothing to the next session.
    pub(super) fn renumber_from(&mut self, start: Option<u64>) {
        (self.received, self.taken) = (start, start);
        for entry in &mut self.entries {
            if let Entry::Event { sequence, .. } = entry {
                *sequence = None;
            }
        }
    }
}
