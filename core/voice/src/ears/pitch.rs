//! Whether the last 32 ms repeat at a voice's pitch, as vowels do and clicks, breath and hiss do not.

use super::detector::BLOCK;

/// The sound is kept at 8 kHz.
const DECIMATION: usize = 2;
const KEPT: usize = 256;
/// 500 Hz.
const SHORTEST_PERIOD: usize = 16;
/// 62 Hz.
const LONGEST_PERIOD: usize = 128;
/// How unlike itself the sound may be one period later, as a share of how unlike it is on average.
const MAX_DIFFERENCE: f32 = 0.38;

pub struct Pitch([f32; KEPT]);

impl Default for Pitch {
    fn default() -> Self {
        Self([0.0; KEPT])
    }
}

impl Pitch {
    pub fn push(&mut self, block: &[f32; BLOCK]) {
        const NEW: usize = BLOCK / DECIMATION;
        self.0.copy_within(NEW.., 0);
        for (slot, samples) in self.0[KEPT - NEW..].iter_mut().zip(block.chunks(DECIMATION)) {
            *slot = samples.iter().sum();
        }
    }

    pub fn is_periodic(&self) -> bool {
        let latest = &self.0[LONGEST_PERIOD..];
        let mut total = 0.0;
        (1..=LONGEST_PERIOD).any(|period| {
            let earlier = &self.0[LONGEST_PERIOD - period..];
            let difference: f32 = latest.iter().zip(earlier).map(|(now, then)| (now - then) * (now - then)).sum();
            total += difference;
            period >= SHORTEST_PERIOD && difference * (period as f32) < total * MAX_DIFFERENCE
        })
    }
}
