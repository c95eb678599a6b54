//! Sounds for tests, at 48 kHz. The words in `tests/fixtures` were made with espeak-ng.
#![allow(dead_code, reason = "the unit tests and those over sockets each use a part")]

use std::f32::consts::TAU;

const RATE: f32 = 48_000.0;

/// Syllables of a vowel, with a pitch that wanders about `hertz`.
pub fn voice(ms: usize, hertz: f32) -> Vec<f32> {
    let mut phase = 0.0_f32;
    let sample = |at: usize| {
        let time = at as f32 / RATE;
        phase = (phase + hertz * (1.0 + 0.1 * (TAU * 0.7 * time).sin()) / RATE).fract();
        let harmonics: f32 = (1..=8).map(|n| (TAU * n as f32 * phase).sin() / (1.0 + (n as f32 - 3.0).abs())).sum();
        0.1 * harmonics * (0.7 + 0.3 * (TAU * 4.0 * time).sin())
    };
    (0..ms * 48).map(sample).collect()
}

pub fn silence(ms: usize) -> Vec<f32> {
    vec![0.0; ms * 48]
}

/// White at a `dullness` of 0, and a rumble near 1.
pub fn noise(ms: usize, peak: f32, dullness: f32) -> Vec<f32> {
    let (mut seed, mut last) = (1_u32, 0.0);
    let sample = |_| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        last = dullness * last + (1.0 - dullness * dullness).sqrt() * (seed as i32 as f32 / i32::MAX as f32);
        peak * last
    };
    (0..ms * 48).map(sample).collect()
}

pub fn hum(ms: usize) -> Vec<f32> {
    let sample = |at: usize| [100.0, 200.0, 300.0].map(|hertz| (TAU * hertz * (at % 480) as f32 / RATE).sin() * 0.05);
    (0..ms * 48).map(|at| sample(at).iter().sum()).collect()
}

pub fn mix(one: &[f32], other: &[f32]) -> Vec<f32> {
    (0..one.len().max(other.len())).map(|at| one.get(at).unwrap_or(&0.0) + other.get(at).unwrap_or(&0.0)).collect()
}

/// Without the silence at its end.
pub fn words(name: &str) -> Vec<f32> {
    let file = std::fs::read(format!("{}/tests/fixtures/{name}.wav", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let samples =
        Vec::from_iter(file[44..].chunks(2).map(|it| f32::from(i16::from_le_bytes([it[0], it[1]])) / 32_768.0));
    let length = samples.iter().rposition(|sample| sample.abs() > 0.005).unwrap();
    let places = (0..).map(|at| at as f32 * 22_050.0 / RATE).take_while(|place| (*place as usize) < length);
    places.map(|it| samples[it as usize] * (1.0 - it.fract()) + samples[it as usize + 1] * it.fract()).collect()
}

pub fn to_16_khz(samples: &[f32]) -> Vec<f32> {
    samples.chunks(3).map(|three| three.iter().sum::<f32>() / 3.0).collect()
}

/// The correlation of all of `sent` with `heard`, both at 16 kHz, where it fits best in the first half second.
pub fn likeness(sent: &[f32], heard: &[f32]) -> f32 {
    let dot = |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(one, other)| one * other).sum::<f32>();
    let correlation = |one: &[f32], other: &[f32]| {
        let other = &other[..one.len().min(other.len())];
        dot(one, other) / (dot(one, one) * dot(other, other)).sqrt().max(1e-9)
    };
    let mut fits = Vec::from_iter((0..heard.len().min(8000)).map(|at| (correlation(&sent[..600], &heard[at..]), at)));
    fits.sort_by(|one, other| other.0.total_cmp(&one.0));
    fits.iter().take(60).map(|(_, at)| correlation(sent, &heard[*at..])).fold(0.0, f32::max)
}
