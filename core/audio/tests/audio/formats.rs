//! The files hold half a second of 440 Hz at half scale, in stereo, as opusenc, oggenc, lame and flac wrote it.

use std::time::Duration;

use greenroom_audio::{AudioError, decode, decode_raw, encode_wav};
use greenroom_domain::Audio;
use proptest::{collection::vec, prelude::*, sample::Index};

use crate::{check_same, tone};

const MINUTE: Duration = Duration::from_secs(60);
const FILES: [(&[u8], u32); 4] = [
    (include_bytes!("files/tone.opus"), 48_000),
    (include_bytes!("files/tone.ogg"), 16_000),
    (include_bytes!("files/tone.mp3"), 16_000),
    (include_bytes!("files/tone.flac"), 16_000),
];

fn chunk(name: &[u8], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

fn format(encoding: u16, channels: u16, rate: u32, bits: u16) -> Vec<u8> {
    let words = [encoding, channels, rate as u16, (rate >> 16) as u16, 0, 0, channels * bits / 8, bits];
    words.into_iter().flat_map(u16::to_le_bytes).collect()
}

fn wav(format: &[u8], data: &[u8]) -> Vec<u8> {
    let chunks = [chunk(b"JUNK", b"odd"), chunk(b"fmt ", format), chunk(b"data", data), chunk(b"LIST", b"INFO")];
    chunk(b"RIFF", &[b"WAVE".to_vec(), chunks.concat()].concat())
}

#[test]
fn wav_is_read_in_every_sample_format_rate_and_number_of_channels() {
    let write = |encoding, bits: u16, sample: f32| match (encoding, bits) {
        (1, 8) => vec![(sample * 128.0 + 128.0).round() as u8],
        (1, _) => ((sample * 2_147_483_648.0) as i32).to_le_bytes()[4 - usize::from(bits / 8)..].to_vec(),
        (_, 32) => sample.to_le_bytes().to_vec(),
        _ => f64::from(sample).to_le_bytes().to_vec(),
    };
    for (encoding, bits) in [(1, 8), (1, 16), (1, 24), (1, 32), (3, 32), (3, 64)] {
        for (rate, channels) in [(8000, 1), (11_025, 1), (44_100, 2), (96_000, 6), (192_000, 1)] {
            let sound = tone(440.0, rate, 0.02);
            let frame = |sample: &f32| write(encoding, bits, *sample).repeat(channels.into());
            let data: Vec<_> = sound.samples.iter().flat_map(frame).collect();
            let extension = [&[22, 0, 0, 0, 0, 0, 0, 0, encoding as u8][..], &[0; 15]].concat();
            let extensible = [format(0xfffe, channels, rate, bits), extension].concat();
            for format in [format(encoding, channels, rate, bits), extensible] {
                check_same(
                    &decode(&wav(&format, &data), MINUTE).unwrap(),
                    &sound,
                    if bits == 8 { 0.005 } else { 1e-4 },
                );
            }
        }
    }
}

#[test]
fn telephone_encodings_have_their_standard_values() {
    let read = |encoding, data: &[u8]| {
        let samples = decode(&wav(&format(encoding, 1, 8000, 8), data), MINUTE).unwrap().samples;
        samples.iter().map(|sample| (sample * 32_768.0) as i32).collect::<Vec<_>>()
    };
    assert_eq!(read(6, &[0xd5, 0x55, 0xaa, 0x2a, 0x00]), [8, -8, 32_256, -32_256, -5504]);
    assert_eq!(read(7, &[0xff, 0xfe, 0x80, 0x00, 0x70]), [0, 8, 32_124, -32_124, -120]);
}

#[test]
fn channels_are_averaged_and_wild_floats_are_tamed() {
    let data = [0.5, 0.0, f32::NAN, 0.0, f32::INFINITY, 0.0, -9.0, 0.0].map(f32::to_le_bytes).concat();
    assert_eq!(decode(&wav(&format(3, 2, 8000, 32), &data), MINUTE).unwrap().samples, [0.25, 0.0, 1.0, -1.0]);
}

#[test]
fn a_streamed_header_is_read_to_the_end_whatever_size_it_states() {
    let sound = tone(440.0, 24_000, 0.1);
    for size in [0, 100, 0x7fff_f000, 0x7fff_ffff, 0x8000_0000, u32::MAX] {
        let mut bytes = encode_wav(&sound);
        bytes[4..8].copy_from_slice(&size.to_le_bytes());
        bytes[40..44].copy_from_slice(&size.to_le_bytes());
        bytes.push(7);
        check_same(&decode(&bytes, MINUTE).unwrap(), &sound, 1e-4);
    }
}

#[test]
fn what_is_written_is_read_back_with_or_without_its_header() {
    let sound = Audio { rate: 22_050, samples: vec![0.0, 0.5, -1.0, 32_767.0 / 32_768.0] };
    let bytes = encode_wav(&sound);
    assert_eq!(bytes[..20], *b"RIFF\x2c\0\0\0WAVEfmt \x10\0\0\0");
    assert_eq!(bytes[20..], *b"\x01\0\x01\0\x22\x56\0\0\x44\xac\0\0\x02\0\x10\0data\x08\0\0\0\0\0\0\x40\0\x80\xff\x7f");
    assert_eq!(decode(&bytes, MINUTE).unwrap(), sound);
    assert_eq!(decode_raw(&bytes[44..], 22_050, MINUTE).unwrap(), sound);
}

#[test]
fn compressed_files_give_the_same_wave_with_no_delay_or_padding() {
    for (bytes, rate) in FILES {
        check_same(&decode(bytes, MINUTE).unwrap(), &tone(440.0, rate, 0.5), 0.06);
    }
}

#[test]
fn cut_and_overlong_files_are_refused() {
    let (wav, limit) = (encode_wav(&tone(440.0, 8000, 0.5)), Duration::from_millis(400));
    for bytes in FILES.map(|(bytes, _)| bytes).into_iter().chain([&wav[..]]) {
        assert_eq!(decode(&bytes[..bytes.len() / 2], MINUTE), Err(AudioError::Truncated));
        assert_eq!(decode(&bytes[..11], MINUTE), Err(AudioError::Truncated));
        assert_eq!(decode(bytes, limit), Err(AudioError::TooLong(limit)));
    }
    assert!(decode(&wav, Duration::from_millis(500)).is_ok() && decode(&wav, Duration::MAX).is_ok());
}

#[test]
fn an_error_says_what_came_in_place_of_audio() {
    let mut flipped = FILES[0].0.to_vec();
    flipped[500] ^= 1;
    for (bytes, part) in [
        (Vec::new(), "it is empty"),
        (b" {\"error\": \"no such voice\"}".into(), "it is JSON, not audio"),
        ("\u{feff}<!DOCTYPE html>".into(), "it is a web page, not audio"),
        (b"Internal Server Error\n".into(), "it is text, not audio"),
        (b"\0\0\0\x20ftypM4A ".into(), "it is MP4; use WAV"),
        (vec![1, 2, 3], "unknown format"),
        (wav(&format(1, 1, 0, 16), &[0; 4]), "rate of 0 Hz"),
        (wav(&format(1, 1, 4_000_000_000, 16), &[0; 4]), "rate of 4000000000 Hz"),
        (wav(&format(1, 0, 8000, 16), &[0; 4]), "no channels"),
        (wav(&format(2, 1, 8000, 4), &[0; 4]), "holds no PCM"),
        (flipped, "checksum"),
    ] {
        let message = decode(&bytes, MINUTE).unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
    }
}

proptest! {
    #[test]
    fn a_damaged_file_gives_an_error_or_sound_within_bounds(
        which in 0..5usize,
        edits in vec((any::<Index>(), any::<bool>(), any::<u8>()), 1..6),
    ) {
        let mut bytes = FILES.get(which).map_or_else(|| encode_wav(&tone(440.0, 8000, 0.1)), |file| file.0.to_vec());
        for (place, is_in_header, value) in edits {
            let at = place.index(if is_in_header { 48 } else { bytes.len() });
            bytes[at] = value;
        }
        if let Ok(audio) = decode(&bytes, Duration::from_secs(1)) {
            prop_assert!(audio.duration() <= Duration::from_secs(1));
            prop_assert!(audio.samples.iter().all(|sample| sample.abs() <= 1.0));
        }
    }
}
