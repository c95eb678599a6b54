//! Puts one speaker's packets in order. A packet that is in order is never held.
//!
//! It goes by timestamps, which are the sender's own and so the same in every call.

use std::{
    sync::{Arc, atomic::AtomicU64},
    time::{Duration, Instant},
};

use greenroom_domain::PLAYBACK_RATE;

/// For a packet that a later one has overtaken.
const PATIENCE: Duration = Duration::from_millis(50);
const MAX_HELD: usize = 8;
/// A longer gap is a pause, which is not made up for.
const MAX_CONCEALED: u32 = 5 * Packet::USUAL_SAMPLES;
/// After so long, or so far back, an old timestamp is no late copy: the sender has started afresh.
const FORGET_AFTER: Duration = Duration::from_secs(5);
const MAX_LATENESS: i32 = 30 * PLAYBACK_RATE as i32;

/// Timestamps and lengths are in samples at [`PLAYBACK_RATE`].
#[derive(Clone)]
pub struct Packet {
    pub ssrc: u32,
    pub timestamp: u32,
    pub samples: u32,
    /// Absent for silence.
    pub opus: Option<Box<[u8]>>,
    pub arrived: Instant,
    /// Its call's count.
    pub undecodable: Arc<AtomicU64>,
}

impl Packet {
    pub const USUAL_SAMPLES: u32 = PLAYBACK_RATE / 50;
}

/// What lies between a packet and the one before.
#[derive(Debug, PartialEq)]
pub enum Gap {
    Lost(u32),
    Pause(Duration),
}

#[derive(Default)]
pub struct Reorder {
    last: Option<Last>,
    /// In order.
    held: Vec<Packet>,
}

#[derive(Clone, Copy)]
struct Last {
    ssrc: u32,
    end: u32,
    arrived: Instant,
    was_speech: bool,
}

impl Reorder {
    pub fn push(&mut self, packet: Packet) {
        let is_stranger = |last: &mut Last| {
            let is_stale = packet.arrived > last.arrived + FORGET_AFTER;
            last.ssrc != packet.ssrc || is_stale || ahead(&packet, last.end) < -MAX_LATENESS
        };
        if self.last.take_if(is_stranger).is_some() {
            self.held.clear();
        }
        if !self.held.iter().any(|held| held.timestamp == packet.timestamp) {
            let at = self.held.partition_point(|held| ahead(&packet, held.timestamp) > 0);
            self.held.insert(at, packet);
        }
    }

    /// Call it until it gives nothing, after each `push` and at the deadline.
    pub fn pop(&mut self, now: Instant) -> Option<(Option<Gap>, Packet)> {
        let end = self.last.map(|last| last.end);
        self.held.retain(|held| end.is_none_or(|end| ahead(held, end) >= 0));
        let first = self.held.first()?;
        let gap = match self.last.map(|last| (last, ahead(first, last.end).unsigned_abs())) {
            None => Some(Gap::Pause(FORGET_AFTER)),
            Some((_, 0)) => None,
            Some((last, missing)) if last.was_speech && missing <= MAX_CONCEALED => {
                if self.held.len() < MAX_HELD && self.deadline().is_some_and(|deadline| now < deadline) {
                    return None;
                }
                Some(Gap::Lost(missing))
            }
            // Senders differ in what their timestamps do in a pause.
            Some((last, missing)) => {
                let claimed = Duration::from_secs(missing.into()) / PLAYBACK_RATE;
                Some(Gap::Pause(claimed.min(first.arrived.saturating_duration_since(last.arrived))))
            }
        };
        let packet = self.held.remove(0);
        self.last = Some(Last {
            ssrc: packet.ssrc,
            end: packet.timestamp.wrapping_add(packet.samples),
            arrived: packet.arrived,
            was_speech: packet.opus.is_some(),
        });
        Some((gap, packet))
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.held.iter().map(|held| held.arrived + PATIENCE).min()
    }
}

fn ahead(packet: &Packet, of: u32) -> i32 {
    packet.timestamp.wrapping_sub(of) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each arrival is a frame's number and the time in ms. What comes out is written as `number@time`.
    #[track_caller]
    fn check(arrivals: &[(u32, u64)], expected: &str) {
        const FIRST: u32 = u32::MAX - 2000;
        let (mut reorder, start, mut out) = (Reorder::default(), Instant::now(), Vec::new());
        for ms in 0..7000 {
            let now = start + Duration::from_millis(ms);
            for (number, _) in arrivals.iter().filter(|(_, at)| *at == ms) {
                let (timestamp, opus) = (FIRST.wrapping_add(number * 960), Some([].into()));
                reorder.push(Packet {
                    ssrc: 1,
                    timestamp,
                    samples: 960,
                    opus,
                    arrived: now,
                    undecodable: Arc::default(),
                });
            }
            while let Some((gap, packet)) = reorder.pop(now) {
                out.extend(gap.filter(|gap| *gap != Gap::Pause(FORGET_AFTER)).map(|gap| format!("{gap:?}")));
                out.push(format!("{}@{ms}", packet.timestamp.wrapping_sub(FIRST) / 960));
            }
        }
        assert_eq!(out.join(" "), expected);
    }

    #[test]
    fn only_a_gap_is_waited_for() {
        check(&[(0, 0), (1, 20), (2, 45), (3, 60)], "0@0 1@20 2@45 3@60");
        check(&[(0, 0), (2, 40), (1, 41), (3, 60)], "0@0 1@41 2@41 3@60");
        check(&[(0, 0), (2, 40), (3, 60), (1, 200)], "0@0 Lost(960) 2@90 3@90");
        check(&[(0, 0), (16, 320)], "0@0 Pause(300ms) 16@320");
    }

    #[test]
    fn copies_are_dropped_but_a_sender_may_start_afresh() {
        check(&[(0, 0), (1, 20), (1, 21), (0, 900), (1, 901)], "0@0 1@20");
        check(&[(9, 0), (0, 6000)], "9@0 0@6000");
        check(&[(9000, 0), (0, 20), (1, 40)], "9000@0 0@20 1@40");
        check(&[(0, 0), (9000, 20)], "0@0 Pause(20ms) 9000@20");
    }
}
