//! Sound in memory.

use std::{fmt, time::Duration};

/// What Discord plays.
pub const PLAYBACK_RATE: u32 = 48_000;
/// What speech recognition reads.
pub const HEARING_RATE: u32 = 16_000;

/// Mono sound, from -1 to 1, at its true rate.
#[derive(Clone, PartialEq)]
pub struct Audio {
    /// Samples a second. Never zero.
    pub rate: u32,
    pub samples: Vec<f32>,
}

impl Audio {
    pub fn duration(&self) -> Duration {
        Duration::from_secs_f64(self.samples.len() as f64 / f64::from(self.rate.max(1)))
    }
}

// Someone's voice must not reach a log.
impl fmt::Debug for Audio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Audio({:?} at {} Hz)", self.duration(), self.rate)
    }
}
