//! Whose packets are whose in one call, how many were bad, and whether the call has gone deaf.
//!
//! Songbird drops a frame that DAVE cannot decrypt without a word, so such a frame shows only as a gap in the
//! sequence, like one that was lost on the way. Both count as bad.

mod gaps;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use greenroom_domain::UserId;

use self::gaps::Gaps;
use super::packet::Content;

/// From the sign that someone speaks to the verdict that they cannot be heard.
const DEAF_AFTER: Duration = Duration::from_secs(3);
/// Two seconds of speech.
const DEAF_AFTER_FAILURES: u64 = 100;
/// Around a join or a resume, speaking events only say who is there, and frames may be missed.
const SETTLING: Duration = Duration::from_secs(2);
/// How far a speaking event, or another call, may be out of step with this call's packets.
const SKEW: Duration = Duration::from_secs(1);
/// Speaking that is called off so soon may have sent nothing.
const FALSE_START: Duration = Duration::from_millis(300);
const MAX_SPEAKERS: usize = 1024;

#[derive(Default)]
pub struct Health {
    speakers: BTreeMap<UserId, Speaker>,
    /// When the keys last changed. Absent while there are none.
    keyed_at: Option<Instant>,
    resumed_at: Option<Instant>,
    frames: u64,
    bad_frames: u64,
}

#[derive(Default)]
struct Speaker {
    ssrc: Option<u32>,
    was_announced: bool,
    gaps: Gaps,
    last_packet: Option<Instant>,
    last_speech: Option<Instant>,
    doubts: Doubts,
    is_unheard: bool,
}

#[derive(Default)]
struct Doubts {
    /// They were said to speak, and no packet has come since.
    announced: Option<Instant>,
    /// Another call heard them, and this one has not since.
    missed: Option<Instant>,
    /// Bad frames since the last good one.
    failures: u64,
}

impl Health {
    /// Good frames of speech, and bad frames.
    pub fn counts(&self) -> (u64, u64) {
        (self.frames, self.bad_frames)
    }

    pub fn keys_made(&mut self, now: Instant) {
        for speaker in self.speakers.values_mut() {
            speaker.doubts = Doubts::default();
            if self.keyed_at.is_none() {
                speaker.gaps = Gaps::default();
            }
        }
        self.keyed_at = Some(now);
    }

    pub fn keys_lost(&mut self) {
        self.keyed_at = None;
    }

    pub fn resumed(&mut self, now: Instant) {
        self.resumed_at = Some(now);
        self.speakers.values_mut().for_each(|speaker| speaker.doubts.announced = None);
    }

    pub fn forget_speakers(&mut self) {
        self.speakers.clear();
    }

    pub fn left(&mut self, user: UserId) {
        self.speakers.remove(&user);
    }

    pub fn speaking(&mut self, user: UserId, ssrc: u32, is_speaking: bool, now: Instant) {
        let (just_keyed, just_resumed) = (within(self.keyed_at, SETTLING, now), within(self.resumed_at, SETTLING, now));
        self.speakers.retain(|id, speaker| *id == user || speaker.ssrc != Some(ssrc));
        let Some(speaker) = self.speaker(user) else { return };
        if speaker.ssrc != Some(ssrc) {
            *speaker = Speaker { ssrc: Some(ssrc), ..Speaker::default() };
        }
        if !is_speaking {
            speaker.doubts.announced.take_if(|at| now < *at + FALSE_START);
            return;
        }
        let is_introduction = just_resumed || (just_keyed && !speaker.was_announced);
        speaker.was_announced = true;
        if !is_introduction && !within(speaker.last_packet, SKEW, now) {
            speaker.doubts.announced.get_or_insert(now);
        }
    }

    /// Returns whose it is, if the voice server has said so.
    pub fn packet(&mut self, ssrc: u32, sequence: u16, content: &Content, now: Instant) -> Option<UserId> {
        let is_unusable = *content == Content::Unusable;
        self.bad_frames += u64::from(is_unusable);
        let (&user, speaker) = self.speakers.iter_mut().find(|(_, speaker)| speaker.ssrc == Some(ssrc))?;
        if is_unusable {
            speaker.gaps.excuse_one();
            speaker.doubts.failures += 1;
            return Some(user);
        }
        let missing = speaker.gaps.note(sequence);
        self.bad_frames += missing;
        speaker.doubts.failures += missing;
        (speaker.last_packet, speaker.doubts.announced) = (Some(now), None);
        if let Content::Speech { .. } = content {
            self.frames += 1;
            (speaker.last_speech, speaker.doubts) = (Some(now), Doubts::default());
            self.speakers.values_mut().for_each(|speaker| speaker.is_unheard = false);
        }
        Some(user)
    }

    /// Whether the call is deaf to someone who is `wanted`. `speaking` are those whom the room's calls hear now.
    pub fn check(&mut self, speaking: &[UserId], wanted: impl Fn(UserId) -> bool, now: Instant) -> bool {
        if self.keyed_at.is_none() {
            return false;
        }
        for &user in speaking {
            if !within(self.keyed_at, SETTLING, now)
                && let Some(speaker) = self.speaker(user).filter(|speaker| !within(speaker.last_speech, SKEW, now))
            {
                speaker.doubts.missed.get_or_insert(now);
            }
        }
        for (&user, speaker) in &mut self.speakers {
            let Doubts { announced, missed, failures } = speaker.doubts;
            let is_overdue = announced.into_iter().chain(missed).any(|since| now >= since + DEAF_AFTER);
            if is_overdue || failures >= DEAF_AFTER_FAILURES {
                (speaker.is_unheard, speaker.doubts) = (true, Doubts::default());
            }
            speaker.is_unheard = speaker.is_unheard && wanted(user);
        }
        self.speakers.values().any(|speaker| speaker.is_unheard)
    }

    fn speaker(&mut self, user: UserId) -> Option<&mut Speaker> {
        let fits = self.speakers.len() < MAX_SPEAKERS || self.speakers.contains_key(&user);
        fits.then(|| self.speakers.entry(user).or_default())
    }
}

fn within(since: Option<Instant>, time: Duration, now: Instant) -> bool {
    since.is_some_and(|since| now < since + time)
}
