//! Where one speaker's utterances begin and end: judged blocks and the time go in, events come out.

mod take;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use greenroom_domain::{UserId, ports::Heard, spec::HearingSettings};

use self::take::Take;
use super::detector::{BLOCK, BLOCK_TIME, Verdict};

// These are in blocks of 10 ms.
const PRE_ROLL: usize = 30;
const POST_ROLL: usize = 20;
const BEGINS_AT: usize = 10;
/// Less voice than `BEGINS_AT` is forgotten after this.
const FALSE_START: usize = 20;
/// From the first voice to the latest, and how much of that must be voice.
const GOES_ON_AT: (usize, usize) = (55, 30);

/// Someone who speaks again so soon after the end was cut off, and is given longer from then on.
const RESUMED_WITHIN: Duration = Duration::from_millis(500);
const PATIENCE_GAINED: Duration = Duration::from_millis(200);
const MAX_PATIENCE: Duration = Duration::from_millis(600);
/// With each utterance that follows one which had really ended.
const PATIENCE_LOST: Duration = Duration::from_millis(50);
/// So long after a noise, only a pitched sound begins an utterance. Otherwise typing would duck every reply.
const WARY_FOR: Duration = Duration::from_secs(10);

pub struct Segmenter {
    pub settings: HearingSettings,
    speaker: UserId,
    /// Only pre-roll, until it has voice.
    take: Take,
    phase: Phase,
    /// When the take's latest voice ended.
    voice_at: Option<Instant>,
    /// Added to `end_of_utterance`.
    patience: Duration,
    said_at: Option<Instant>,
    noise_at: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    Began,
    GoesOn,
}

impl Segmenter {
    pub fn new(speaker: UserId, settings: HearingSettings) -> Self {
        Self {
            settings,
            speaker,
            take: Take::default(),
            phase: Phase::Idle,
            voice_at: None,
            patience: Duration::ZERO,
            said_at: None,
            noise_at: None,
        }
    }

    pub fn hear(&mut self, block: &[f32; BLOCK], verdict: Verdict, ended: Instant, heard: &mut Vec<Heard>) {
        if self.take.push(block, verdict) {
            self.voice_at = Some(ended);
            self.announce(ended, heard);
        }
        self.settle(heard);
    }

    /// Nothing was sent for so long.
    pub fn pause(&mut self, time: Duration, heard: &mut Vec<Heard>) {
        for _ in 0..blocks(time).min(blocks(self.wait()) + PRE_ROLL) {
            self.take.push(&[0.0; BLOCK], Verdict::default());
            self.settle(heard);
        }
    }

    pub fn tick(&mut self, now: Instant, heard: &mut Vec<Heard>) {
        if self.deadline().is_some_and(|deadline| now >= deadline) {
            self.end(heard);
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.voice_at?.checked_add(self.wait())
    }

    pub fn abandon(self) -> Option<Heard> {
        (self.phase != Phase::Idle).then_some(Heard::Nothing(self.speaker))
    }

    fn wait(&self) -> Duration {
        match self.phase {
            Phase::Idle => BLOCK_TIME * FALSE_START as u32,
            _ => self.settings.end_of_utterance.saturating_add(self.patience),
        }
    }

    fn announce(&mut self, now: Instant, heard: &mut Vec<Heard>) {
        let is_wary = self.noise_at.is_some_and(|at| now < at + WARY_FOR);
        if self.phase == Phase::Idle && self.take.voiced() >= BEGINS_AT && (!is_wary || self.take.has_pitch()) {
            let began = now.checked_sub(BLOCK_TIME * self.take.span() as u32).unwrap_or(now);
            self.patience = match self.said_at.take() {
                Some(said) if began < said + RESUMED_WITHIN => (self.patience + PATIENCE_GAINED).min(MAX_PATIENCE),
                Some(_) => self.patience.saturating_sub(PATIENCE_LOST),
                None => self.patience,
            };
            self.phase = Phase::Began;
            heard.push(Heard::Began(self.speaker));
        }
        let is_long = self.take.span() >= GOES_ON_AT.0 && self.take.voiced() >= GOES_ON_AT.1;
        if self.phase == Phase::Began && is_long && self.take.is_speech() {
            self.phase = Phase::GoesOn;
            heard.push(Heard::GoesOn(self.speaker));
        }
    }

    /// Goes by the sound's own length, which counts when packets come in a burst.
    fn settle(&mut self, heard: &mut Vec<Heard>) {
        if self.voice_at.is_none() {
            self.take.keep_last(PRE_ROLL);
        } else if self.take.quiet() >= blocks(self.wait()) {
            self.end(heard);
        } else if self.phase != Phase::Idle && self.take.len() >= blocks(self.settings.longest_utterance).max(100) {
            let head = self.take.cut();
            self.phase = Phase::Began;
            heard.extend([self.judge(head, true), Heard::Began(self.speaker)]);
        }
    }

    fn end(&mut self, heard: &mut Vec<Heard>) {
        let ended = self.deadline();
        if self.phase != Phase::Idle {
            let take = self.take.finish(POST_ROLL);
            let outcome = self.judge(take, false);
            *(if matches!(outcome, Heard::Said(_)) { &mut self.said_at } else { &mut self.noise_at }) = ended;
            heard.push(outcome);
        } else if self.take.voiced() >= BEGINS_AT {
            self.noise_at = ended;
        }
        self.take.forget_voice();
        self.take.keep_last(PRE_ROLL);
        (self.phase, self.voice_at) = (Phase::Idle, None);
    }

    fn judge(&self, take: Take, is_cut: bool) -> Heard {
        match take.is_speech() {
            true => Heard::Said(take.into_utterance(self.speaker, is_cut)),
            false => Heard::Nothing(self.speaker),
        }
    }
}

fn blocks(time: Duration) -> usize {
    u32::try_from(time.as_millis() / BLOCK_TIME.as_millis()).unwrap_or(u32::MAX / 2) as usize
}
