//! Reads the first stream of an Ogg file, and decodes it if it is Opus.
//! symphonia's reader allocates whatever size a tag claims, so the pages are read here and the tags not at all.

use std::{mem, time::Duration};

use greenroom_domain::Audio;
use symphonia::core::{checksum::Crc32, io::Monitor};

use super::{AudioError, Collector, damaged, vorbis};

const OPUS_RATE: u32 = 48_000;
/// The most samples in a packet of either codec, and so the most padding at the end.
const LONGEST_PACKET: usize = 8192;
const HEADER_BYTES: usize = 27;

pub(super) fn decode(bytes: &[u8], longest: Duration) -> Result<Audio, AudioError> {
    let mut packets = Packets { rest: bytes, serial: None, sizes: &[], body: &[], end: None };
    let head = packets.header()?;
    let (mut audio, lead_in) = if head.starts_with(b"OpusHead") {
        opus(&head, &mut packets, longest)?
    } else if head.starts_with(b"\x01vorbis") {
        (vorbis::decode(head, &mut packets, longest)?, 0)
    } else {
        return Err(AudioError::Unsupported("an Ogg file that holds neither Opus nor Vorbis"));
    };
    if let Some(end) = packets.end.filter(|end| audio.samples.len().saturating_sub(*end) <= LONGEST_PACKET) {
        audio.samples.truncate(end);
    }
    audio.samples.drain(..lead_in.min(audio.samples.len()));
    Ok(audio)
}

/// Also gives the number of samples that the encoder put before the sound.
fn opus(head: &[u8], packets: &mut Packets, longest: Duration) -> Result<(Audio, usize), AudioError> {
    let Some(&[channels, skip_low, skip_high, _, _, _, _, gain_low, gain_high]) = head.get(9..18) else {
        return Err(damaged("its Opus header is incomplete"));
    };
    if channels > 2 {
        return Err(AudioError::Unsupported("Opus with more than two channels"));
    }
    // A mono decoder mixes a stereo stream itself.
    let mut decoder = opus::Decoder::new(OPUS_RATE, opus::Channels::Mono).map_err(damaged)?;
    decoder.set_gain(i16::from_le_bytes([gain_low, gain_high]).into()).map_err(damaged)?;
    let _tags = packets.header()?;
    let (mut sound, mut frame) = (Collector::new(OPUS_RATE, longest)?, vec![0.0; LONGEST_PACKET]);
    while let Some(packet) = packets.next()? {
        if !packet.is_empty() {
            let length = decoder.decode_float(&packet, &mut frame, false).map_err(damaged)?;
            sound.add(frame.iter().copied().take(length))?;
        }
    }
    Ok((sound.finish(), u16::from_le_bytes([skip_low, skip_high]).into()))
}

pub(super) struct Packets<'a> {
    rest: &'a [u8],
    serial: Option<&'a [u8]>,
    /// What is unread of the current page: the sizes of its segments, and their bytes.
    sizes: &'a [u8],
    body: &'a [u8],
    /// The stream's length in samples, once its last page has been met. Some recorders never mark one.
    end: Option<usize>,
}

impl Packets<'_> {
    pub(super) fn header(&mut self) -> Result<Vec<u8>, AudioError> {
        self.next()?.ok_or(AudioError::Truncated)
    }

    pub(super) fn next(&mut self) -> Result<Option<Vec<u8>>, AudioError> {
        let mut packet = Vec::new();
        loop {
            if let Some(&size) = self.sizes.split_off_first() {
                packet.extend(self.body.split_off(..usize::from(size)).unwrap_or_default());
                if size < u8::MAX {
                    return Ok(Some(packet));
                }
            } else if self.rest.is_empty() || self.end.is_some() {
                return if packet.is_empty() { Ok(None) } else { Err(AudioError::Truncated) };
            } else {
                self.turn_page()?;
            }
        }
    }

    fn turn_page(&mut self) -> Result<(), AudioError> {
        let mut rest = mem::take(&mut self.rest);
        let mut take = |length: usize| rest.split_off(..length).ok_or(AudioError::Truncated);
        let header = take(HEADER_BYTES)?;
        let sizes = take(header[26].into())?;
        let body = take(sizes.iter().copied().map(usize::from).sum())?;
        let mut checksum = Crc32::new(0);
        for part in [&header[..22], &[0; 4], &header[26..], sizes, body] {
            checksum.process_buf_bytes(part);
        }
        if checksum.crc().to_le_bytes() != header[22..26] {
            return Err(damaged("a page has the wrong checksum"));
        }
        self.rest = rest;
        if *self.serial.get_or_insert(&header[14..18]) == &header[14..18] {
            let position = header[6..14].try_into().map_or(u64::MAX, u64::from_le_bytes);
            self.end = (header[5] & 4 != 0).then(|| position.try_into().unwrap_or(usize::MAX));
            (self.sizes, self.body) = (sizes, body);
        }
        Ok(())
    }
}
