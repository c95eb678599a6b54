//! What is in a packet from songbird, which passes on undecrypted ones without saying so.

use greenroom_domain::PLAYBACK_RATE;
use songbird::{events::context_data::RtpData, packet::Packet};

/// The transport's tag and counter.
const TRANSPORT_TRAILER: usize = 20;
/// At least DAVE's tag, size and marker.
const DAVE_TRAILER: usize = 11;
const OPUS_SILENCE: [u8; 3] = [0xF8, 0xFF, 0xFE];

pub struct Rtp<'a> {
    pub ssrc: u32,
    pub sequence: u16,
    pub timestamp: u32,
    pub content: Content<'a>,
}

#[derive(Debug, PartialEq)]
pub enum Content<'a> {
    /// It was encrypted from end to end.
    Speech {
        opus: &'a [u8],
        samples: u32,
    },
    Silence,
    Padding,
    /// Ciphertext, or sound that nothing ties to its speaker.
    Unusable,
}

impl<'a> Rtp<'a> {
    pub fn read(data: &'a RtpData) -> Self {
        let rtp = data.rtp();
        let payload = &data.packet[data.packet.len().saturating_sub(rtp.payload().len())..];
        let content = content(payload, rtp.get_padding() != 0, data.payload_offset, data.payload_end_pad);
        Self {
            ssrc: rtp.get_ssrc(),
            sequence: rtp.get_sequence().into(),
            timestamp: rtp.get_timestamp().into(),
            content: content.unwrap_or(Content::Unusable),
        }
    }
}

/// Songbird counts DAVE's trailer into `tail` only if it has decrypted the frame.
fn content(payload: &[u8], is_padded: bool, head: usize, tail: usize) -> Option<Content<'_>> {
    let padding = match is_padded {
        true => usize::from(*payload.get(payload.len().checked_sub(TRANSPORT_TRAILER + 1)?)?),
        false => 0,
    };
    let trailer = tail.checked_sub(TRANSPORT_TRAILER + padding)?;
    match payload.get(head..payload.len().checked_sub(tail)?)? {
        [] => Some(Content::Padding),
        body if body == OPUS_SILENCE => Some(Content::Silence),
        opus if trailer >= DAVE_TRAILER => {
            Some(Content::Speech { opus, samples: opus::packet::get_nb_samples(opus, PLAYBACK_RATE).ok()? as u32 })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPUS: [u8; 4] = [0xF8, 1, 2, 3];

    #[track_caller]
    fn check(body: &[u8], trailer: usize, padding: u8, expected: Option<Content>) {
        let payload = [&[9; 8], body, &vec![0xFA; trailer], &vec![padding; padding.into()], &[7; 20]].concat();
        assert_eq!(content(&payload, padding > 0, 8, trailer + usize::from(padding) + 20), expected);
    }

    #[test]
    fn only_a_frame_that_was_decrypted_is_speech() {
        for padding in [0, 1, 12, 255] {
            check(&OPUS, 12, padding, Some(Content::Speech { opus: &OPUS, samples: 960 }));
            check(&OPUS, 0, padding, None);
            check(&OPUS_SILENCE, 0, padding, Some(Content::Silence));
            check(&[], 0, padding, Some(Content::Padding));
            check(&[0xFF], 12, padding, None);
        }
    }

    proptest::proptest! {
        #[test]
        fn what_failed_transport_decryption_is_never_speech(payload: Vec<u8>, is_padded: bool) {
            let read = content(&payload, is_padded, 0, TRANSPORT_TRAILER);
            assert!(!matches!(read, Some(Content::Speech { .. })));
        }
    }
}
