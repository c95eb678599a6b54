//! Decodes Vorbis packets with symphonia, once their codebooks are known to fit in memory.

use std::{io, time::Duration};

use greenroom_domain::Audio;
use symphonia::{
    core::{
        codecs::{CODEC_TYPE_VORBIS, CodecParameters, Decoder, DecoderOptions},
        formats::Packet,
        io::{BitReaderRtl, ReadBitsRtl},
    },
    default::codecs::VorbisDecoder,
};

use super::{AudioError, Collector, compressed::add_mixed, damaged, ogg::Packets};

/// In all codebooks together. A few bytes can ask for terabytes; real files have some tens of thousands.
const MAX_CODEBOOK_VALUES: u64 = 1 << 22;

pub(super) fn decode(head: Vec<u8>, packets: &mut Packets, longest: Duration) -> Result<Audio, AudioError> {
    let rate = head.get(12..).and_then(<[u8]>::first_chunk).ok_or_else(|| damaged("its header is incomplete"))?;
    let mut sound = Collector::new(u32::from_le_bytes(*rate), longest)?;
    let (_tags, setup) = (packets.header()?, packets.header()?);
    check_codebooks(setup.get(7..).unwrap_or_default()).map_err(damaged)?;
    let mut parameters = CodecParameters::new();
    parameters.for_codec(CODEC_TYPE_VORBIS).with_extra_data([head, setup].concat().into());
    let mut decoder = VorbisDecoder::try_new(&parameters, &DecoderOptions::default()).map_err(damaged)?;
    while let Some(packet) = packets.next()? {
        if !packet.is_empty() {
            add_mixed(&mut sound, &decoder.decode(&Packet::new_from_slice(0, 0, 0, &packet)).map_err(damaged)?)?;
        }
    }
    Ok(sound.finish())
}

/// Walks the codebooks as section 3.2.1 of the Vorbis I specification lays them out.
fn check_codebooks(setup: &[u8]) -> io::Result<()> {
    let mut reader = BitReaderRtl::new(setup);
    let mut bits = |count| reader.read_bits_leq32(count);
    let mut total = 0;
    for _ in 0..=bits(8)? {
        let (_sync, dimensions, entries) = (bits(24)?, bits(16)?, bits(24)?);
        total += u64::from(entries) * u64::from(dimensions);
        if dimensions == 0 || total > MAX_CODEBOOK_VALUES {
            return Err(io::Error::other("a codebook has an absurd size"));
        }
        if bits(1)? == 1 {
            let (_first_length, mut left) = (bits(5)?, entries);
            while left > 0 {
                left = left.saturating_sub(bits(left.ilog2() + 1)?);
            }
        } else {
            let is_sparse = bits(1)? == 1;
            for _ in 0..entries {
                if !is_sparse || bits(1)? == 1 {
                    bits(5)?;
                }
            }
        }
        let fits = |side: &u32| side.checked_pow(dimensions).is_some_and(|volume| volume <= entries);
        let values = match bits(4)? {
            0 => continue,
            1 => (1..).take_while(fits).last().unwrap_or(0),
            _ => entries * dimensions,
        };
        let (_minimum, _delta, width, _sequence) = (bits(32)?, bits(32)?, bits(4)? + 1, bits(1)?);
        for _ in 0..values {
            bits(width)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_codebook_of_terabytes_is_refused() {
        let error = check_codebooks(b"\0BCV\xff\xff\xff\xff\xff\x01").unwrap_err();
        assert_eq!(error.to_string(), "a codebook has an absurd size");
    }
}
