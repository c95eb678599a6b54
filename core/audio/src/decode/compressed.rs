//! Reads MP3 and FLAC with symphonia.

use std::{io::Cursor, time::Duration};

use greenroom_domain::Audio;
use symphonia::{
    core::{
        audio::{AudioBufferRef, Signal},
        codecs::DecoderOptions,
        errors::Error,
        formats::{FormatOptions, FormatReader},
        io::{MediaSourceStream, MediaSourceStreamOptions, ReadOnlySource},
    },
    default::{
        formats::{FlacReader, MpaReader},
        get_codecs,
    },
};

use super::{AudioError, Collector, damaged};

/// Encoders differ by a frame or two in how they count an MP3's length.
const MP3_SLACK: u64 = 2 * 1152;

pub(super) fn mp3(bytes: &[u8], longest: Duration) -> Result<Audio, AudioError> {
    read::<MpaReader>(bytes.to_vec(), MP3_SLACK, longest)
}

/// Only the first block, which describes the stream, is passed on. Tags and pictures may claim any size.
pub(super) fn flac(blocks: &[u8], longest: Duration) -> Result<Audio, AudioError> {
    const LAST: u8 = 0x80;
    let (mut rest, mut first) = (blocks, None);
    loop {
        let &[kind, high, middle, low] = rest.first_chunk().ok_or(AudioError::Truncated)?;
        let size = u32::from_be_bytes([0, high, middle, low]) as usize;
        let block = rest.split_off(..4 + size).ok_or(AudioError::Truncated)?;
        let description = *first.get_or_insert(&block[1..]);
        if kind & LAST != 0 {
            return read::<FlacReader>([b"fLaC", &[LAST][..], description, rest].concat(), 0, longest);
        }
    }
}

fn read<Reader: FormatReader>(bytes: Vec<u8>, slack: u64, longest: Duration) -> Result<Audio, AudioError> {
    // Where it can seek, symphonia guesses a length that the file does not state.
    let source = Box::new(ReadOnlySource::new(Cursor::new(bytes)));
    let source = MediaSourceStream::new(source, MediaSourceStreamOptions::default());
    let options = FormatOptions { enable_gapless: true, ..FormatOptions::default() };
    let mut reader = Reader::try_new(source, &options).map_err(explain)?;
    let parameters = reader.default_track().ok_or_else(|| damaged("it has no track"))?.codec_params.clone();
    let mut sound = Collector::new(parameters.sample_rate.unwrap_or(0), longest)?;
    let mut decoder = get_codecs().make(&parameters, &DecoderOptions::default()).map_err(explain)?;
    loop {
        match reader.next_packet() {
            Ok(packet) => add_mixed(&mut sound, &decoder.decode(&packet).map_err(damaged)?)?,
            Err(Error::IoError(_)) => break,
            Err(error) => return Err(damaged(error)),
        }
    }
    let audio = sound.finish();
    let is_short = audio.samples.len() as u64 + slack < parameters.n_frames.unwrap_or(0);
    if is_short || audio.samples.is_empty() { Err(AudioError::Truncated) } else { Ok(audio) }
}

pub(super) fn add_mixed(sound: &mut Collector, decoded: &AudioBufferRef) -> Result<(), AudioError> {
    let mut floats = decoded.make_equivalent::<f32>();
    decoded.convert(&mut floats);
    let channels: Vec<_> = (0..floats.spec().channels.count()).map(|channel| floats.chan(channel)).collect();
    let mix = |at: usize| channels.iter().map(|channel| channel[at]).sum::<f32>() / channels.len() as f32;
    sound.add((0..floats.frames()).map(mix))
}

/// The source is in memory, so the only way for a read to fail is to reach its end.
fn explain(error: Error) -> AudioError {
    if matches!(error, Error::IoError(_)) { AudioError::Truncated } else { damaged(error) }
}
