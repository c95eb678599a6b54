//! The sound of one utterance so far, and which of it is voice. Lengths and places are in blocks.

use std::sync::Arc;

use greenroom_domain::{Audio, HEARING_RATE, UserId, ports::Utterance};

use crate::ears::detector::{BLOCK, BLOCK_TIME, Verdict, is_steady, root_mean_square};

/// Anything shorter is a click.
const SHORTEST_SOUND: usize = 3;
/// The most consonants between two vowels, and the longest that they and a pause may take. Beyond that it is noise.
const MOST_UNPITCHED: usize = 35;
const LONGEST_UNPITCHED: usize = 75;
const SHORTEST_VOWEL: usize = 3;
/// At each end, where even a hum swells or fades.
const EDGE: usize = 8;
/// One short word may be as steady as a hum.
const SHORTEST_HUM: usize = 40;
/// A cut is made in the middle of the quietest stretch of this length, at most `CUT_SEARCH` from the end.
const CUT_GAP: usize = 10;
const CUT_SEARCH: usize = 500;

#[derive(Default)]
pub struct Take {
    samples: Vec<f32>,
    marks: Vec<Verdict>,
    /// How many of the latest blocks in a row the detector took for voice.
    run: usize,
    voice: Option<Voice>,
    /// Since the last pitched block, or else the first voice: all blocks, and those that the detector took for voice.
    since_pitch: usize,
    unpitched: usize,
}

#[derive(Clone, Copy)]
struct Voice {
    start: usize,
    end: usize,
    blocks: usize,
    pitched: usize,
}

impl Take {
    /// Returns whether the block counts as voice.
    pub fn push(&mut self, block: &[f32; BLOCK], verdict: Verdict) -> bool {
        self.samples.extend(block);
        self.marks.push(Verdict { is_voice: false, ..verdict });
        (self.since_pitch, self.unpitched) = match verdict.is_pitched || self.voice.is_none() {
            true => (0, 0),
            false => (self.since_pitch + 1, self.unpitched + usize::from(verdict.is_voice)),
        };
        let is_near_vowel = self.since_pitch <= LONGEST_UNPITCHED && self.unpitched <= MOST_UNPITCHED;
        self.run = if verdict.is_voice && is_near_vowel { self.run + 1 } else { 0 };
        let proven = match self.run {
            ..SHORTEST_SOUND => return false,
            SHORTEST_SOUND => SHORTEST_SOUND.min(self.len()),
            _ => 1,
        };
        (self.len() - proven..self.len()).for_each(|at| self.count(at));
        true
    }

    pub fn len(&self) -> usize {
        self.marks.len()
    }

    pub fn voiced(&self) -> usize {
        self.voice.map_or(0, |voice| voice.blocks)
    }

    /// From the first voice to the latest.
    pub fn span(&self) -> usize {
        self.voice.map_or(0, |voice| voice.end - voice.start)
    }

    /// Since the latest voice.
    pub fn quiet(&self) -> usize {
        self.len() - self.voice.map_or(0, |voice| voice.end)
    }

    pub fn has_pitch(&self) -> bool {
        self.voice.is_some_and(|voice| voice.pitched >= SHORTEST_VOWEL)
    }

    pub fn is_speech(&self) -> bool {
        let is_hum = |voice: Voice| {
            let middle = &self.marks[voice.start + EDGE..voice.end - EDGE];
            is_steady(&Vec::from_iter(middle.iter().map(|mark| mark.level)))
        };
        self.has_pitch() && !(self.span() >= SHORTEST_HUM && self.voice.is_some_and(is_hum))
    }

    pub fn keep_last(&mut self, blocks: usize) {
        let surplus = self.len().saturating_sub(blocks);
        self.samples.drain(..surplus * BLOCK);
        self.marks.drain(..surplus);
        self.recount();
    }

    pub fn forget_voice(&mut self) {
        self.marks.iter_mut().for_each(|mark| mark.is_voice = false);
        (self.voice, self.run) = (None, 0);
    }

    /// Gives all up to `post_roll` after the latest voice, and keeps the rest.
    pub fn finish(&mut self, post_roll: usize) -> Self {
        self.split(self.len() - self.quiet().saturating_sub(post_roll))
    }

    /// Gives all up to a quiet point near the end, and keeps the rest.
    pub fn cut(&mut self) -> Self {
        let from = self.len() - (self.len() / 3).min(CUT_SEARCH);
        let levels = self.marks[from..].windows(CUT_GAP).map(|gap| gap.iter().map(|mark| mark.level).sum::<f32>());
        let quietest = levels.enumerate().min_by(|(_, one), (_, other)| one.total_cmp(other));
        self.split(quietest.map_or(self.len(), |(at, _)| from + at + CUT_GAP / 2))
    }

    pub fn into_utterance(self, speaker: UserId, is_cut: bool) -> Utterance {
        let voice = self.samples.chunks(BLOCK).zip(&self.marks).filter(|(_, mark)| mark.is_voice);
        Utterance {
            speaker,
            voiced: BLOCK_TIME * self.voiced() as u32,
            loudness: root_mean_square(&Vec::from_iter(voice.map(|(block, _)| root_mean_square(block)))),
            audio: Arc::new(Audio { rate: HEARING_RATE, samples: self.samples }),
            is_cut,
        }
    }

    fn split(&mut self, at: usize) -> Self {
        let (samples, marks) = (self.samples.split_off(at * BLOCK), self.marks.split_off(at));
        let rest = Self { samples, marks, voice: None, ..*self };
        let mut head = std::mem::replace(self, rest);
        head.recount();
        self.recount();
        head
    }

    fn recount(&mut self) {
        self.voice = None;
        for at in 0..self.len() {
            if self.marks[at].is_voice {
                self.count(at);
            }
        }
    }

    fn count(&mut self, at: usize) {
        self.marks[at].is_voice = true;
        let voice = self.voice.get_or_insert(Voice { start: at, end: at, blocks: 0, pitched: 0 });
        voice.end = at + 1;
        voice.blocks += 1;
        voice.pitched += usize::from(self.marks[at].is_pitched);
    }
}
