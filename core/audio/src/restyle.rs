//! Changes speed and pitch, each without the other.

use greenroom_domain::Audio;

use crate::resample::convert;

/// Pitch ratios are rounded to a part in this many, which is finer than anyone hears.
const RATIO_STEPS: usize = 1200;
/// Pieces of this many seconds are laid end to end, each fading in over the one before.
const PIECE: f64 = 0.015;
/// How far either way a piece may move to fit. This covers a whole period of the lowest voice.
const REACH: f64 = 0.008;
/// The first search for the best fit tries this many places a second.
const COARSE_RATE: usize = 6000;

/// `speed`, from 0.25 to 4, divides the duration and keeps the pitch. `semitones`, from -24 to 24, moves the pitch
/// and keeps the duration.
pub fn restyle(audio: &Audio, speed: f32, semitones: f32) -> Audio {
    let speed = if speed.is_nan() { 1.0 } else { f64::from(speed.clamp(0.25, 4.0)) };
    let semitones = if semitones.is_nan() { 0.0 } else { f64::from(semitones.clamp(-24.0, 24.0)) };
    let steps = ((semitones / 12.0).exp2() * RATIO_STEPS as f64).round() as usize;
    if speed == 1.0 && steps == RATIO_STEPS {
        return audio.clone();
    }
    // Playing a sound faster raises it, so it is first made longer by as much.
    let length = (audio.samples.len() as f64 / speed).round() as usize;
    let stretched = stretch(audio, (length as f64 * steps as f64 / RATIO_STEPS as f64).round() as usize);
    Audio { rate: audio.rate, samples: convert(&stretched, steps, RATIO_STEPS, length) }
}

/// Waveform-similarity overlap-add: each piece comes from near its due place in the input, where the waves best
/// match those that would have followed the last piece.
fn stretch(audio: &Audio, length: usize) -> Vec<f32> {
    let count = |seconds: f64| ((seconds * f64::from(audio.rate)) as usize).min(audio.samples.len()).max(1);
    let (piece, reach) = (count(PIECE), count(REACH));
    let stride = (audio.rate as usize / COARSE_RATE).clamp(1, reach);
    let pace = audio.samples.len() as f64 / length.max(1) as f64;
    let mut input = audio.samples.clone();
    input.resize(input.len() + reach + stride + 2 * piece, 0.0);

    let mut output = Vec::with_capacity(length + piece);
    output.extend(&input[..piece]);
    let mut last = 0;
    while output.len() < length {
        let (due, sequel) = ((output.len() as f64 * pace) as usize, &input[last + piece..][..piece]);
        let best_near = |place: usize, reach: usize, stride: usize| {
            let places = (place.saturating_sub(reach)..=place + reach).step_by(stride);
            let fits = places.map(|at| (distance(sequel, &input[at..][..piece]), at));
            fits.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(place, |(_, at)| at)
        };
        last = best_near(best_near(due, reach, stride), stride - 1, 1);
        let fade = |(at, (old, new)): (usize, (&f32, &f32))| old + (new - old) * at as f32 / piece as f32;
        output.extend(sequel.iter().zip(&input[last..]).enumerate().map(fade));
    }
    output.truncate(length);
    output
}

/// Summed in lanes, so that the compiler can use vector instructions.
fn distance(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for lane in 0..8 {
            sums[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]);
        }
    }
    sums.iter().sum()
}
