//! Tells a sound file's format by its first bytes, and reads it into bounded memory.

mod compressed;
mod ogg;
mod vorbis;
mod wav;

use std::{ops::RangeInclusive, panic::catch_unwind, time::Duration};

use greenroom_domain::Audio;

const RATES: RangeInclusive<u32> = 4_000..=192_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AudioError {
    #[error("it is empty")]
    Empty,
    #[error("it is {0}, not audio")]
    NotAudio(&'static str),
    #[error("it is {0}; use WAV, Ogg Opus, Ogg Vorbis, MP3 or FLAC")]
    Unsupported(&'static str),
    #[error("it is cut short")]
    Truncated,
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("its rate of {0} Hz is not between {low} and {high}", low = RATES.start(), high = RATES.end())]
    Rate(u32),
    #[error("it is longer than {0:?}")]
    TooLong(Duration),
}

/// Reads WAV, Ogg Opus, Ogg Vorbis, MP3 or FLAC, and mixes its channels into one.
pub fn decode(bytes: &[u8], longest: Duration) -> Result<Audio, AudioError> {
    // A panic in symphonia, on a damaged file, must not take the caller with it.
    catch_unwind(|| match without_id3(bytes)? {
        [] => Err(AudioError::Empty),
        bytes @ ([b'R', b'I', b'F', b'F', ..] | [b'R', b'F', b'6', b'4', ..]) => wav::decode(bytes, longest),
        bytes @ [b'O', b'g', b'g', b'S', ..] => ogg::decode(bytes, longest),
        [b'f', b'L', b'a', b'C', blocks @ ..] => compressed::flac(blocks, longest),
        bytes @ [0xff, second, ..] if second & 0xe6 == 0xe2 => compressed::mp3(bytes, longest),
        bytes => Err(name_stranger(bytes)),
    })
    .unwrap_or_else(|_| Err(damaged("its decoder failed")))
}

/// Reads signed 16-bit little-endian mono samples that have no header.
pub fn decode_raw(bytes: &[u8], rate: u32, longest: Duration) -> Result<Audio, AudioError> {
    if bytes.is_empty() {
        return Err(AudioError::Empty);
    }
    let mut sound = Collector::new(rate, longest)?;
    sound.add(bytes.chunks_exact(2).map(wav::integer))?;
    Ok(sound.finish())
}

/// Tags are skipped unread, since they may claim any size for their parts.
fn without_id3(mut bytes: &[u8]) -> Result<&[u8], AudioError> {
    while let [b'I', b'D', b'3', _, _, flags, a, b, c, d, rest @ ..] = bytes {
        let size = [a, b, c, d].into_iter().fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f));
        let footer = if flags & 0x10 == 0 { 0 } else { 10 };
        bytes = rest.get(size + footer..).ok_or(AudioError::Truncated)?;
    }
    Ok(bytes)
}

fn name_stranger(bytes: &[u8]) -> AudioError {
    match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start() {
        [b'{' | b'[', ..] => AudioError::NotAudio("JSON"),
        [b'<', ..] => AudioError::NotAudio("a web page"),
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => AudioError::Unsupported("MP4"),
        [0x1a, 0x45, 0xdf, 0xa3, ..] => AudioError::Unsupported("WebM"),
        text if text.iter().take(256).all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) => {
            AudioError::NotAudio("text")
        }
        _ => AudioError::Unsupported("in an unknown format"),
    }
}

fn damaged(why: impl ToString) -> AudioError {
    AudioError::Damaged(why.to_string())
}

/// Gathers samples, and refuses them before they outgrow the limit.
struct Collector {
    audio: Audio,
    longest: Duration,
    room: usize,
}

impl Collector {
    fn new(rate: u32, longest: Duration) -> Result<Self, AudioError> {
        if !RATES.contains(&rate) {
            return Err(AudioError::Rate(rate));
        }
        let room = (longest.as_secs_f64() * f64::from(rate)).round() as usize;
        Ok(Self { audio: Audio { rate, samples: Vec::new() }, longest, room })
    }

    fn add(&mut self, samples: impl ExactSizeIterator<Item = f32>) -> Result<(), AudioError> {
        self.room = self.room.checked_sub(samples.len()).ok_or(AudioError::TooLong(self.longest))?;
        self.audio.samples.extend(samples.map(crate::in_range));
        Ok(())
    }

    fn finish(self) -> Audio {
        self.audio
    }
}
