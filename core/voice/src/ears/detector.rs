//! Judges each 10 ms of one speaker's sound.
//!
//! webrtc-vad goes on saying "voice" for over 100 ms after it has ended, and says it of any loud noise. So a block
//! must also stand out from the speaker's background, and whether it has a pitch is noted.

use std::{collections::VecDeque, time::Duration};

use greenroom_domain::HEARING_RATE;
use webrtc_vad::{SampleRate, Vad, VadMode};

use super::pitch::Pitch;

pub const BLOCK: usize = HEARING_RATE as usize / 100;
pub const BLOCK_TIME: Duration = Duration::from_millis(10);

/// About -56 dB.
const FAINTEST: f32 = 0.0016;
const ABOVE_BACKGROUND: f32 = 2.2;
/// What is 30 dB below the last loud syllable is its echo.
const BELOW_PEAK: f32 = 0.03;
/// For each block.
const PEAK_DECAY: f32 = 0.98;
/// So many blocks that are steady, or have no pitch, are the background.
const BACKGROUND_BLOCKS: usize = 80;
/// A level is averaged over so many blocks before it is compared with others.
const SMOOTHING: usize = 5;
/// Speech swells and fades by more than this.
const STEADY_RANGE: f32 = 1.4;
/// Of a high-pass filter at about 130 Hz, against rumble.
const HIGH_PASS: f32 = 0.95;

#[derive(Clone, Copy, Default)]
pub struct Verdict {
    /// The root mean square.
    pub level: f32,
    pub is_voice: bool,
    pub is_pitched: bool,
}

pub struct Detector {
    vad: Vad,
    pitch: Pitch,
    /// The filter's last input and output.
    filter: (f32, f32),
    levels: VecDeque<f32>,
    since_pitch: usize,
    background: f32,
    peak: f32,
}

impl Detector {
    pub fn new() -> Self {
        Self {
            vad: Vad::new_with_rate_and_mode(SampleRate::Rate16kHz, VadMode::Quality),
            pitch: Pitch::default(),
            filter: (0.0, 0.0),
            levels: VecDeque::new(),
            since_pitch: 0,
            background: 0.0,
            peak: 0.0,
        }
    }

    pub fn judge(&mut self, block: &[f32; BLOCK]) -> Verdict {
        let filtered = block.map(|sample| {
            self.filter = (sample, HIGH_PASS * (self.filter.1 + sample - self.filter.0));
            self.filter.1
        });
        let level = root_mean_square(&filtered);
        self.peak = level.max(self.peak * PEAK_DECAY);
        let stands_out = level > FAINTEST.max(self.background * ABOVE_BACKGROUND).max(self.peak * BELOW_PEAK);
        let passes_vad = self.vad.is_voice_segment(&block.map(|sample| (sample * 32_767.0) as i16)) == Ok(true);
        let is_voice = passes_vad && stands_out;
        self.pitch.push(&filtered);
        let is_pitched = is_voice && self.pitch.is_periodic();
        self.follow_background(level, is_pitched);
        Verdict { level, is_voice, is_pitched }
    }

    /// It falls at once, and rises only to what is surely no speech.
    fn follow_background(&mut self, level: f32, is_pitched: bool) {
        self.since_pitch = if is_pitched { 0 } else { self.since_pitch.saturating_add(1) };
        if self.levels.len() == BACKGROUND_BLOCKS {
            self.levels.pop_front();
        }
        self.levels.push_back(level);
        if self.levels.len() == BACKGROUND_BLOCKS {
            let levels = self.levels.make_contiguous();
            let lowest = range(levels).0;
            let is_background = self.since_pitch >= BACKGROUND_BLOCKS || is_steady(levels);
            self.background = if is_background { lowest } else { self.background.min(lowest) };
        }
    }
}

pub fn is_steady(levels: &[f32]) -> bool {
    let (lowest, highest) = range(levels);
    highest < lowest * STEADY_RANGE
}

fn range(levels: &[f32]) -> (f32, f32) {
    let smoothed = levels.windows(SMOOTHING).map(|levels| levels.iter().sum::<f32>() / SMOOTHING as f32);
    smoothed.fold((f32::INFINITY, 0.0), |(lowest, highest), level| (level.min(lowest), level.max(highest)))
}

pub fn root_mean_square(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32).sqrt()
}
