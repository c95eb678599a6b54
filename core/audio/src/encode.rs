//! Writes WAV.

use greenroom_domain::Audio;

/// Mono 16-bit PCM, at the sound's own rate.
pub fn encode_wav(audio: &Audio) -> Vec<u8> {
    // Readers take the largest size to mean "to the end of the file".
    let size = u32::try_from(audio.samples.len() * 2).unwrap_or(u32::MAX);
    let (pcm, channels, frame_bytes, bits) = (1u16, 1u16, 2u16, 16u16);
    let header: [&[u8]; 12] = [
        b"RIFF",
        &size.saturating_add(36).to_le_bytes(),
        b"WAVEfmt ",
        &16u32.to_le_bytes(),
        &pcm.to_le_bytes(),
        &channels.to_le_bytes(),
        &audio.rate.to_le_bytes(),
        &audio.rate.saturating_mul(2).to_le_bytes(),
        &frame_bytes.to_le_bytes(),
        &bits.to_le_bytes(),
        b"data",
        &size.to_le_bytes(),
    ];
    let mut bytes = header.concat();
    bytes.extend(audio.samples.iter().flat_map(|sample| ((sample * 32_768.0).round() as i16).to_le_bytes()));
    bytes
}
