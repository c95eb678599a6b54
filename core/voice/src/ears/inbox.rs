//! Where a room's calls leave packets for its audio thread.
//!
//! Every call gets its own copy of a packet, and the first one wins. So no call carries a speaker alone, and one
//! that goes deaf or hangs up leaves no gap.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    mem::take,
    time::{Duration, Instant},
};

use greenroom_domain::{UserId, spec::HearingSettings};
use parking_lot::{Condvar, Mutex};

use super::reorder::Packet;

/// Over a minute of one speaker.
const MAX_PACKETS: usize = 4096;
/// An older copy gets through, and is then dropped as late.
const COPIES_KNOWN: usize = 32;
/// Half a second of speech with no longer break than `RUN_BREAK` is beyond doubt.
const SURE_RUN: u32 = 25;
const RUN_BREAK: Duration = Duration::from_millis(300);

pub struct Inbox {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    wanted: BTreeMap<UserId, Recent>,
    settings: HearingSettings,
    packets: Vec<(UserId, Packet)>,
    dismissed: BTreeSet<UserId>,
    is_closed: bool,
}

#[derive(Default)]
struct Recent {
    /// Each is an SSRC and a timestamp, newest first.
    copies: VecDeque<(u32, u32)>,
    /// How many frames of speech in a row, and when the last came.
    run: Option<(u32, Instant)>,
}

pub struct Batch {
    pub settings: HearingSettings,
    /// Those who are no longer listened to.
    pub dismissed: BTreeSet<UserId>,
    pub packets: Vec<(UserId, Packet)>,
    /// No packet that was offered before this is left out.
    pub now: Instant,
}

impl Inbox {
    pub(super) fn new(settings: HearingSettings) -> Self {
        Self { state: Mutex::new(State { settings, ..State::default() }), changed: Condvar::new() }
    }

    pub fn wants(&self, speaker: UserId) -> bool {
        self.state.lock().wanted.contains_key(&speaker)
    }

    pub fn offer(&self, speaker: UserId, ssrc: u32, timestamp: u32, packet: impl FnOnce() -> Packet) {
        let state = &mut *self.state.lock();
        let Some(recent) = state.wanted.get_mut(&speaker) else { return };
        if recent.copies.contains(&(ssrc, timestamp)) || state.packets.len() >= MAX_PACKETS {
            return;
        }
        recent.copies.truncate(COPIES_KNOWN - 1);
        recent.copies.push_front((ssrc, timestamp));
        let packet = packet();
        if packet.opus.is_some() {
            recent.run = Some((recent.run_at(packet.arrived).saturating_add(1), packet.arrived));
        }
        state.packets.push((speaker, packet));
        self.changed.notify_one();
    }

    /// Those whom some call is hearing.
    pub fn speaking(&self, now: Instant) -> Vec<UserId> {
        let state = self.state.lock();
        state.wanted.iter().filter(|(_, recent)| recent.run_at(now) >= SURE_RUN).map(|(id, _)| *id).collect()
    }

    pub(super) fn listen_to(&self, speakers: BTreeSet<UserId>) {
        let state = &mut *self.state.lock();
        state.dismissed.extend(state.wanted.extract_if(.., |id, _| !speakers.contains(id)).map(|(id, _)| id));
        state.packets.retain(|(id, _)| speakers.contains(id));
        for speaker in speakers {
            state.wanted.entry(speaker).or_default();
        }
        self.changed.notify_one();
    }

    pub(super) fn configure(&self, settings: HearingSettings) {
        self.state.lock().settings = settings;
        self.changed.notify_one();
    }

    pub(super) fn close(&self) {
        *self.state.lock() = State { is_closed: true, ..State::default() };
        self.changed.notify_one();
    }

    /// Waits for news, or until `deadline`. Gives nothing once the ears are gone.
    pub(super) fn take(&self, deadline: Option<Instant>) -> Option<Batch> {
        let mut state = self.state.lock();
        if state.packets.is_empty() && state.dismissed.is_empty() && !state.is_closed {
            match deadline {
                Some(deadline) => _ = self.changed.wait_until(&mut state, deadline),
                None => self.changed.wait(&mut state),
            }
        }
        (!state.is_closed).then(|| Batch {
            settings: state.settings,
            dismissed: take(&mut state.dismissed),
            packets: take(&mut state.packets),
            now: Instant::now(),
        })
    }
}

impl Recent {
    fn run_at(&self, now: Instant) -> u32 {
        self.run.filter(|(_, last)| now < *last + RUN_BREAK).map_or(0, |(frames, _)| frames)
    }
}
