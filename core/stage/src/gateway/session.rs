//! One session's sequence numbers, and the events that it can still replay.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::{SocketId, op};
use crate::state::push_bounded;

pub const REPLAY_LIMIT: usize = 10_000;

#[derive(Clone)]
pub struct Event {
    pub name: &'static str,
    pub data: Value,
}

#[derive(Default)]
pub struct Session {
    pub id: String,
    pub bot: u64,
    pub intents: u64,
    pub socket: Option<SocketId>,
    pub sequence: u64,
    /// Not yet numbered, so that they can be released in any order.
    pub held: VecDeque<Event>,
    replay: VecDeque<(u64, String)>,
    /// The last sequence number that has dropped out of `replay`.
    forgotten: u64,
}

impl Session {
    pub fn new(bot: u64, intents: u64, socket: SocketId) -> Self {
        Self { id: format!("{:032x}", rand::random::<u128>()), bot, intents, socket: Some(socket), ..Self::default() }
    }

    /// Numbers an event and returns its frame.
    pub fn number(&mut self, event: &Event) -> String {
        self.sequence += 1;
        let frame = json!({ "t": event.name, "s": self.sequence, "op": op::DISPATCH, "d": event.data }).to_string();
        // A replayed RESUMED would end a later replay early.
        if event.name != "RESUMED"
            && let Some((lost, _)) = push_bounded(&mut self.replay, (self.sequence, frame.clone()), REPLAY_LIMIT)
        {
            self.forgotten = lost;
        }
        frame
    }

    /// Absent if some of them are forgotten.
    pub fn frames_after(&self, sequence: u64) -> Option<Vec<String>> {
        let missed = self.replay.iter().filter(|(number, _)| *number > sequence);
        (sequence >= self.forgotten).then(|| missed.map(|(_, frame)| frame.clone()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replay_is_whole_or_refused() {
        let mut session = Session::new(1, 0, 1);
        for _ in 0..REPLAY_LIMIT + 2 {
            session.number(&Event { name: "TYPING_START", data: Value::Null });
        }
        assert_eq!(session.frames_after(1), None);
        assert_eq!(session.frames_after(2).unwrap().len(), REPLAY_LIMIT);
    }
}
