//! One session's sequence numbers, and the events that it can still replay.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::Value;

use super::{SocketId, op};
use crate::state::push_bounded;

pub const REPLAY_LIMIT: usize = 10_000;

/// Serialized once, however many sessions get it.
pub struct Event {
    name: &'static str,
    data: String,
}

#[derive(Clone)]
pub struct Dispatch {
    sequence: u64,
    event: Arc<Event>,
}

impl Event {
    pub fn new(name: &'static str, data: &Value) -> Arc<Self> {
        Arc::new(Self { name, data: data.to_string() })
    }
}

impl Dispatch {
    pub fn frame(&self) -> String {
        let Event { name, data } = &*self.event;
        let head = format!(r#"{{"t":"{name}","s":{},"op":{},"d":"#, self.sequence, op::DISPATCH);
        [&head, data, "}"].concat()
    }
}

#[derive(Default)]
pub struct Session {
    pub id: String,
    pub bot: u64,
    pub intents: u64,
    pub socket: Option<SocketId>,
    pub sequence: u64,
    pub deaf: bool,
    /// Not yet numbered, so that they can be released in any order.
    pub held: VecDeque<Arc<Event>>,
    replay: VecDeque<Dispatch>,
    /// The last sequence number that has dropped out of `replay`.
    forgotten: u64,
}

impl Session {
    pub fn new(bot: u64, intents: u64, socket: SocketId) -> Self {
        Self { id: format!("{:032x}", rand::random::<u128>()), bot, intents, socket: Some(socket), ..Self::default() }
    }

    pub fn number(&mut self, event: Arc<Event>) -> Dispatch {
        self.sequence += 1;
        let dispatch = Dispatch { sequence: self.sequence, event };
        // A replayed RESUMED would end a later replay early.
        if dispatch.event.name != "RESUMED"
            && let Some(lost) = push_bounded(&mut self.replay, dispatch.clone(), REPLAY_LIMIT)
        {
            self.forgotten = lost.sequence;
        }
        dispatch
    }

    /// Absent if some of them are forgotten.
    pub fn frames_after(&self, sequence: u64) -> Option<Vec<Dispatch>> {
        let missed = self.replay.iter().filter(|dispatch| dispatch.sequence > sequence);
        (sequence >= self.forgotten).then(|| missed.cloned().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replay_is_whole_or_refused() {
        let mut session = Session::new(1, 0, 1);
        for _ in 0..REPLAY_LIMIT + 2 {
            session.number(Event::new("TYPING_START", &Value::Null));
        }
        assert!(session.frames_after(1).is_none());
        assert_eq!(session.frames_after(2).unwrap().len(), REPLAY_LIMIT);
    }
}
