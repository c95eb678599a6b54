//! One client's voice session. It outlives its socket for a while, which is what makes a resume possible.

use std::collections::VecDeque;
use std::net::SocketAddr;

use serde_json::json;
use tokio::time::Instant;

use super::SocketId;
use super::frame::{Frame, op};
use super::rtp::{Packet, Transport};
use crate::state::push_bounded;

pub const REPLAY_LIMIT: usize = 1024;

#[derive(Default)]
pub struct Link {
    pub ssrc: u32,
    pub account: u64,
    pub server: u64,
    pub channel: u64,
    pub socket: Option<SocketId>,
    /// Set while it has no socket.
    pub expires: Option<Instant>,
    /// Where its discovery request came from.
    pub address: Option<SocketAddr>,
    /// Set once it has chosen a mode, from when on it is part of the call.
    pub transport: Option<Transport>,
    /// The flags of its latest opcode 5.
    pub speaking: Option<u8>,
    /// A packet of its own that is to follow the next, and whether to garble it.
    pub overtaken: Option<(Packet, bool)>,
    sequence: u16,
    replay: VecDeque<(u16, Frame)>,
    /// How many frames came while it had no socket.
    unsent: usize,
}

impl Link {
    pub fn new(ssrc: u32, account: u64, server: u64, channel: u64, socket: SocketId) -> Self {
        Self { ssrc, account, server, channel, socket: Some(socket), ..Self::default() }
    }

    pub fn number(&mut self, frame: &Frame) -> u16 {
        self.sequence = self.sequence.wrapping_add(1);
        self.unsent += usize::from(self.socket.is_none());
        push_bounded(&mut self.replay, (self.sequence, frame.clone()), REPLAY_LIMIT);
        self.sequence
    }

    /// What follows `acknowledged`, or without that, what was never sent. Absent if some of it is forgotten.
    pub fn missed(&mut self, acknowledged: Option<u16>) -> Option<Vec<(u16, Frame)>> {
        let count = acknowledged.map_or(self.unsent, |last| self.sequence.wrapping_sub(last).into());
        let first = self.replay.len().checked_sub(count)?;
        self.unsent = 0;
        Some(self.replay.range(first..).cloned().collect())
    }

    /// Opcode 5 as others get it, which is all that ties an SSRC to an account.
    pub fn speaking_frame(&self) -> Option<Frame> {
        let data = json!({ "user_id": self.account.to_string(), "ssrc": self.ssrc, "speaking": self.speaking? });
        Some(Frame::Json(op::SPEAKING, data))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replay_is_whole_or_refused_even_across_the_wrap() {
        let mut link = Link::new(1, 1, 1, 1, 1);
        for _ in 0..=u16::MAX {
            link.number(&Frame::Json(op::SPEAKING, json!(null)));
        }
        let numbers = |missed: Vec<(u16, Frame)>| Vec::from_iter(missed.into_iter().map(|(number, _)| number));
        assert_eq!(link.missed(Some(u16::MAX - 1)).map(numbers), Some(vec![u16::MAX, 0]));
        assert_eq!(link.missed(None).map(numbers), Some(vec![]));
        assert_eq!(link.missed(Some(60_000)).map(numbers), None);
    }
}
