use greenroom_audio::{resample, restyle, trim_silence};
use greenroom_domain::Audio;
use proptest::{collection::vec, num::f32::ANY, prelude::*, sample::select};

use crate::{check_same, level, pitch, tone};

#[test]
fn resampling_gives_the_same_wave_at_the_same_moments() {
    for from in [8000, 11_025, 16_000, 22_050, 24_000, 44_100, 48_000, 96_000] {
        for to in [16_000, 48_000] {
            check_same(&resample(&tone(1000.0, from, 0.2), to), &tone(1000.0, to, 0.2), 0.002);
        }
    }
}

#[test]
fn what_the_new_rate_cannot_hold_is_removed_and_not_folded_down() {
    assert!(level(&resample(&tone(9000.0, 48_000, 0.2), 16_000)) < 0.001);
    assert!(level(&resample(&tone(7000.0, 48_000, 0.2), 16_000)) > 0.49);
}

#[test]
fn speed_keeps_the_pitch_and_pitch_keeps_the_duration() {
    for (rate, hertz) in [(16_000, 85.0), (22_050, 220.0), (48_000, 140.0)] {
        for (speed, semitones) in [(2.0, 0.0), (0.5, 0.0), (1.0, 12.0), (1.0, -5.0), (1.25, 3.0)] {
            let styled = restyle(&tone(hertz, rate, 0.6), speed, semitones);
            let case = format!("{rate} Hz, speed {speed}, {semitones} semitones");
            assert_eq!(styled.rate, rate);
            assert!((styled.duration().as_secs_f32() - 0.6 / speed).abs() < 0.001, "{case}: {styled:?}");
            let moved = 12.0 * (pitch(&styled) / hertz).log2();
            assert!((moved - f64::from(semitones)).abs() < 0.1, "{case}: moved by {moved}");
            assert!((level(&styled) - 0.5).abs() < 0.02, "{case}: level {}", level(&styled));
        }
    }
}

#[test]
fn a_change_of_speed_moves_every_moment_in_proportion() {
    let late = Audio { rate: 16_000, samples: [vec![0.0; 8000], tone(200.0, 16_000, 0.5).samples].concat() };
    for (speed, semitones, start) in [(2.0, 0.0, 4000), (0.5, 0.0, 16_000), (1.0, 7.0, 8000)] {
        let heard = restyle(&late, speed, semitones).samples.iter().position(|sample| sample.abs() > 0.1).unwrap();
        assert!(heard.abs_diff(start) < 640, "speed {speed}: at {heard}");
    }
}

#[test]
fn the_plain_style_and_the_same_rate_change_nothing() {
    let sound = tone(440.0, 22_050, 0.1);
    assert_eq!(restyle(&sound, 1.0, 0.0), sound);
    assert_eq!(resample(&sound, 22_050), sound);
}

#[test]
fn trimming_leaves_a_margin_and_the_pauses_within() {
    let trimmed = |parts: &[(f32, usize)]| {
        let samples = parts.iter().flat_map(|(value, count)| vec![*value; *count]).collect();
        trim_silence(&Audio { rate: 8000, samples }).samples.len()
    };
    assert_eq!(trimmed(&[(0.002, 4000), (0.5, 100), (0.0, 4000), (-0.5, 100), (0.0, 8000)]), 80 + 4200 + 2000);
    assert_eq!(trimmed(&[(0.0, 4000), (0.01, 100)]), 180);
    assert_eq!(trimmed(&[(0.0005, 4000)]), 0);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn any_sound_can_be_reshaped(
        samples in vec(ANY, 0..300),
        rate in select(&[100, 8000, 22_050, 48_000, u32::MAX][..]),
        speed in prop_oneof![ANY, 0.2f32..5.0],
        semitones in prop_oneof![ANY, -30f32..30.0],
    ) {
        let (length, audio) = (samples.len(), Audio { rate, samples });
        let expected = (length as f64 * 16_000.0 / f64::from(rate)).round() as usize;
        prop_assert_eq!(resample(&audio, 16_000).samples.len(), expected);
        prop_assert!((length / 4..=length * 4).contains(&restyle(&audio, speed, semitones).samples.len()));
        prop_assert!(trim_silence(&audio).samples.len() <= length);
    }
}
