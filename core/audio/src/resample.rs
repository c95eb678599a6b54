//! Changes the rate of a whole sound.

use greenroom_domain::Audio;
use rubato::{FftFixedInOut, Resampler};

/// The filter is as long as a block. At this length it passes nine tenths of the band.
const SHORTEST_BLOCK: usize = 256;
/// No two real rates need more.
const LONGEST_BLOCK: usize = 1 << 19;

/// The same sound at `rate`: it starts at the same moment, and lasts as long to the nearest sample.
pub fn resample(audio: &Audio, rate: u32) -> Audio {
    let (from, to) = (audio.rate.max(1), rate.max(1));
    let length = (audio.samples.len() as f64 * f64::from(to) / f64::from(from)).round() as usize;
    Audio { rate: to, samples: convert(&audio.samples, from as usize, to as usize, length) }
}

/// Makes `to` samples of every `from`, and `length` in all.
pub(crate) fn convert(samples: &[f32], from: usize, to: usize, length: usize) -> Vec<f32> {
    let filtered = if from == to { None } else { filter(samples, from, to, length) };
    let nearest = |at: usize| samples.get((at as f64 * from as f64 / to as f64) as usize).copied().unwrap_or(0.0);
    filtered.unwrap_or_else(|| (0..length).map(nearest).collect())
}

fn filter(samples: &[f32], from: usize, to: usize, length: usize) -> Option<Vec<f32>> {
    let divisor = greatest_common_divisor(from, to);
    let (from, to) = (from / divisor, to / divisor);
    // The delay is half a block, which must be a whole number of samples.
    let repeats = SHORTEST_BLOCK.div_ceil(from.min(to)).next_multiple_of(2);
    if from.max(to).saturating_mul(repeats) > LONGEST_BLOCK {
        return None;
    }
    let mut resampler = FftFixedInOut::<f32>::new(from, to, from * repeats, 1).ok()?;
    let (delay, step) = (resampler.output_delay(), resampler.output_frames_next());
    let mut block = vec![0.0; resampler.input_frames_next()];
    let mut pieces = samples.chunks(block.len());
    let mut output = vec![0.0; (delay + length).next_multiple_of(step)];
    for place in output.chunks_exact_mut(step) {
        let piece = pieces.next().unwrap_or_default();
        block.fill(0.0);
        block.iter_mut().zip(piece).for_each(|(slot, sample)| *slot = crate::in_range(*sample));
        resampler.process_into_buffer(&[&block], &mut [place], None).ok()?;
    }
    Some(output[delay..delay + length].iter().copied().map(crate::in_range).collect())
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
