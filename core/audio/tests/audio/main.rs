//! The crate through its public API.
#![cfg(test)]

mod formats;
mod shaping;

use std::f64::consts::TAU;

use greenroom_domain::Audio;

fn tone(hertz: f64, rate: u32, seconds: f64) -> Audio {
    let sample = |at| (0.5 * (TAU * hertz * f64::from(at) / f64::from(rate)).sin()) as f32;
    Audio { rate, samples: (0..(seconds * f64::from(rate)).round() as u32).map(sample).collect() }
}

/// Without the first and last tenth, where a filter rings.
fn middle(audio: &Audio) -> &[f32] {
    let tenth = audio.samples.len() / 10;
    &audio.samples[tenth..9 * tenth]
}

fn pitch(audio: &Audio) -> f64 {
    let pairs = middle(audio).windows(2).enumerate();
    let rises: Vec<_> = pairs.filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0).map(|(at, _)| at).collect();
    (rises.len() - 1) as f64 * f64::from(audio.rate) / (rises[rises.len() - 1] - rises[0]) as f64
}

/// The amplitude of a sine with the same power.
fn level(audio: &Audio) -> f32 {
    (2.0 * middle(audio).iter().map(|sample| sample * sample).sum::<f32>() / middle(audio).len() as f32).sqrt()
}

#[track_caller]
fn check_same(got: &Audio, expected: &Audio, tolerance: f32) {
    assert_eq!((got.rate, got.samples.len()), (expected.rate, expected.samples.len()));
    let worst = middle(got).iter().zip(middle(expected)).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(worst <= tolerance, "{got:?} is off by {worst}");
}
