//! The events between the socket and the sink, and how far the sink has got.
//!
//! An event leaves only once it has been taken, so neither a lost connection nor a dropped listener loses it.
//! When the backlog is full the socket is left unread, and the rest waits at Discord.

use std::{collections::VecDeque, mem::take, sync::Arc};

use crate::wire::Event;

pub const MAX_EVENTS: usize = 256;
const MAX_BYTES: usize = 1 << 20;
/// With more messages than this waiting, a new session waits no longer for its servers.
pub const MAX_EARLY_EVENTS: usize = 4096;
const MAX_EARLY_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Backlog {
    entries: VecDeque<Entry>,
    bytes: usize,
    /// Messages that came before a new session's servers. They follow `NewSession`, or the sink would take them for
    /// proof that it had missed nothing earlier.
    early: Vec<Entry>,
    early_bytes: usize,
    news: News,
    received: Option<u64>,
    taken: Option<u64>,
    connected: bool,
    /// What the sink believes. Unknown while it is being told, since that may be cut short.
    told: Option<bool>,
}

/// How far the sink is from knowing of the present session.
#[derive(Clone, Copy, Default, PartialEq)]
enum News {
    #[default]
    Unsent,
    Queued,
    Taken,
}

enum Entry {
    Event {
        event: Arc<Event>,
        sequence: Option<u64>,
        bytes: usize,
    },
    NewSession {
        /// Whether that session still lives.
        current: bool,
    },
    /// The bot counts as connected once everything before this is taken.
    CaughtUp,
}

/// What the sink is owed next.
#[derive(Debug)]
pub enum Due {
    Connected(bool),
    NewSession,
    Event(Arc<Event>),
}

impl Backlog {
    pub fn new() -> Self {
        Self { told: Some(false), ..Self::default() }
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
                Entry::NewSession { .. } => return Some(Due::NewSession),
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
            return;
        }
        match self.entries.pop_front() {
            Some(Entry::Event { sequence, bytes, .. }) => {
                self.taken = sequence.or(self.taken);
                self.bytes -= bytes;
            }
            Some(Entry::NewSession { current: true }) => self.news = News::Taken,
            _ => {}
        }
        if self.entries.is_empty() {
            self.entries.shrink_to(4);
        }
    }

    pub fn is_connected(&self) -> bool {
        self.connected
    }

    /// Where to resume from.
    pub(super) fn sequence(&self) -> Option<u64> {
        self.taken
    }

    /// Where another process may resume from. It may not while the sink has yet to read what this session missed.
    pub(super) fn settled_sequence(&self) -> Option<u64> {
        self.taken.filter(|_| self.news == News::Taken)
    }

    pub(super) fn restore(&mut self, sequence: u64) {
        self.renumber_from(Some(sequence));
        self.news = News::Taken;
    }

    pub(super) fn is_overdue(&self) -> bool {
        self.early.len() >= MAX_EARLY_EVENTS || self.early_bytes >= MAX_EARLY_BYTES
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
        if self.news == News::Unsent && event.is_about_messages() {
            self.early_bytes += bytes;
            return self.early.push(Entry::Event { event, sequence, bytes });
        }
        // Having overtaken a message, this does not show how far the sink has got.
        let sequence = sequence.filter(|_| self.early.is_empty());
        self.bytes += bytes;
        self.entries.push_back(Entry::Event { event, sequence, bytes });
    }

    pub(super) fn caught_up(&mut self) {
        if self.news == News::Unsent {
            self.news = News::Queued;
            self.entries.push_back(Entry::NewSession { current: true });
            self.entries.extend(take(&mut self.early));
            self.bytes += take(&mut self.early_bytes);
        }
        self.entries.push_back(Entry::CaughtUp);
    }

    pub(super) fn disconnect(&mut self) {
        self.connected = false;
        self.entries.retain(|entry| !matches!(entry, Entry::CaughtUp));
    }

    /// An old session's events are still delivered, but their numbers mean nothing to the next session.
    pub(super) fn renumber_from(&mut self, start: Option<u64>) {
        (self.received, self.taken, self.news) = (start, start, News::Unsent);
        for entry in self.entries.iter_mut().chain(&mut self.early) {
            match entry {
                Entry::Event { sequence, .. } => *sequence = None,
                Entry::NewSession { current } => *current = false,
                Entry::CaughtUp => {}
            }
        }
    }
}
