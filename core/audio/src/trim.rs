//! Removes the silence around a sound.

use greenroom_domain::Audio;

/// Silence is 40 dB below the loudest sample, or 60 dB below full scale.
const BELOW_PEAK: f32 = 0.01;
const FLOOR: f32 = 0.001;

/// Leaves at most 10 ms before the sound, so that a soft start is whole, and 250 ms after it, as the pause before the
/// next sentence. Of pure silence nothing is left.
pub fn trim_silence(audio: &Audio) -> Audio {
    let Audio { rate, samples } = audio;
    let peak = samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
    let is_sound = |sample: &f32| sample.abs() > FLOOR.max(peak * BELOW_PEAK);
    let (before, after) = (*rate as usize / 100, *rate as usize / 4);
    let kept = match samples.iter().position(is_sound).zip(samples.iter().rposition(is_sound)) {
        Some((first, last)) => &samples[first.saturating_sub(before)..samples.len().min(last + 1 + after)],
        None => &[],
    };
    Audio { rate: *rate, samples: kept.to_vec() }
}
