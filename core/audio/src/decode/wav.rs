//! Reads WAV. A writer that streams cannot know its sizes, so they are believed only where they make sense.

use std::time::Duration;

use greenroom_domain::Audio;

use super::{AudioError, Collector, damaged};

/// A size from here up that the file does not fill stands for "unknown".
const PLACEHOLDER: usize = 1 << 29;
const EXTENSIBLE: u16 = 0xfffe;

struct Format {
    rate: u32,
    channels: usize,
    /// Of one channel's sample, in bytes.
    width: usize,
    read: fn(&[u8]) -> f32,
}

pub(super) fn decode(bytes: &[u8], longest: Duration) -> Result<Audio, AudioError> {
    if bytes.get(8..12).ok_or(AudioError::Truncated)? != b"WAVE" {
        return Err(AudioError::Unsupported("a RIFF file other than WAV"));
    }
    let (mut rest, mut format) = (&bytes[12..], None);
    let data = loop {
        let (name, size, body) = chunk(rest).ok_or(AudioError::Truncated)?;
        match name {
            b"data" => break data(size, body)?,
            b"fmt " => format = Some(Format::read(body.get(..size).ok_or(AudioError::Truncated)?)?),
            _ => {}
        }
        rest = body.get(size.saturating_add(size % 2)..).ok_or(AudioError::Truncated)?;
    };
    let Format { rate, channels, width, read } = format.ok_or_else(|| damaged("its samples precede their format"))?;
    let mut sound = Collector::new(rate, longest)?;
    let mix = |frame: &[u8]| frame.chunks_exact(width).map(read).sum::<f32>() / channels as f32;
    sound.add(data.chunks_exact(width * channels).map(mix))?;
    Ok(sound.finish())
}

/// A chunk's name, its stated size, and all that follows its header.
fn chunk(bytes: &[u8]) -> Option<(&[u8; 4], usize, &[u8])> {
    let (name, rest) = bytes.split_first_chunk()?;
    let (size, rest) = rest.split_first_chunk()?;
    Some((name, u32::from_le_bytes(*size) as usize, rest))
}

fn data(size: usize, body: &[u8]) -> Result<&[u8], AudioError> {
    let Some((stated, after)) = body.split_at_checked(size) else {
        return if size >= PLACEHOLDER { Ok(body) } else { Err(AudioError::Truncated) };
    };
    let after = after.strip_prefix(&[0][..size % 2]).unwrap_or(after);
    let is_chunk = chunk(after)
        .is_some_and(|(name, size, rest)| size <= rest.len() && name.iter().all(|byte| matches!(byte, b' '..=b'~')));
    let is_whole = after.is_empty() || is_chunk || after.starts_with(b"TAG") || after.starts_with(b"ID3");
    // Otherwise the size is zero, or that of the first piece written.
    Ok(if is_whole { stated } else { body })
}

impl Format {
    fn read(chunk: &[u8]) -> Result<Self, AudioError> {
        let word = |at: usize| match chunk.get(at..at + 2) {
            Some(&[low, high]) => Ok(u16::from_le_bytes([low, high])),
            _ => Err(damaged("its format is incomplete")),
        };
        let encoding = if word(0)? == EXTENSIBLE { word(24)? } else { word(0)? };
        let (channels, width) = (usize::from(word(2)?), usize::from(word(14)?.div_ceil(8)));
        let read = match (encoding, width) {
            (1, 1) => |bytes: &[u8]| (f32::from(bytes[0]) - 128.0) / 128.0,
            (1, 2..=4) => integer,
            (3, 4) => |bytes: &[u8]| bytes.try_into().map_or(0.0, f32::from_le_bytes),
            (3, 8) => |bytes: &[u8]| bytes.try_into().map_or(0.0, f64::from_le_bytes) as f32,
            (6, 1) => a_law,
            (7, 1) => mu_law,
            _ => return Err(AudioError::Unsupported("a WAV file that holds no PCM, float, A-law or mu-law samples")),
        };
        if channels == 0 {
            return Err(damaged("it has no channels"));
        }
        Ok(Self { rate: u32::from(word(4)?) | u32::from(word(6)?) << 16, channels, width, read })
    }
}

/// A signed little-endian sample of up to four bytes.
pub(super) fn integer(bytes: &[u8]) -> f32 {
    let top_aligned = bytes.iter().fold(0u32, |value, byte| value >> 8 | u32::from(*byte) << 24);
    top_aligned as i32 as f32 / 2_147_483_648.0
}

fn a_law(bytes: &[u8]) -> f32 {
    let code = i32::from(bytes[0] ^ 0x55);
    let (exponent, step) = (code >> 4 & 7, (code & 15) * 16 + 8);
    let size = if exponent == 0 { step } else { (step + 256) << (exponent - 1) };
    (if code & 0x80 == 0 { -size } else { size }) as f32 / 32_768.0
}

fn mu_law(bytes: &[u8]) -> f32 {
    let code = i32::from(!bytes[0]);
    let size = (((code & 15) * 8 + 132) << (code >> 4 & 7)) - 132;
    (if code & 0x80 == 0 { size } else { -size }) as f32 / 32_768.0
}
