//! The datagrams of a call: address discovery, and RTP under either transport encryption.

use std::net::SocketAddr;

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::XChaCha20Poly1305;

pub const AES_GCM: &str = "aead_aes256_gcm_rtpsize";
pub const XCHACHA: &str = "aead_xchacha20_poly1305_rtpsize";
/// The one Opus frame that DAVE leaves in the clear.
pub const SILENCE: &[u8] = &[0xF8, 0xFF, 0xFE];
pub const DATAGRAM_LIMIT: usize = 2048;

const VERSION: u8 = 0x80;
const PADDED: u8 = 0x20;
const EXTENDED: u8 = 0x10;
const OPUS: u8 = 120;
const ONE_BYTE_EXTENSIONS: [u8; 2] = [0xBE, 0xDE];
const DISCOVERY_LENGTH: usize = 74;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packet {
    pub sequence: u16,
    pub timestamp: u32,
    pub ssrc: u32,
    pub extension: Vec<[u8; 4]>,
    pub payload: Vec<u8>,
    pub padding: u8,
}

/// One client's transport key, and the count of what this side has sent under it.
#[derive(Clone)]
pub struct Transport {
    cipher: Cipher,
    sent: u32,
}

#[derive(Clone)]
enum Cipher {
    Aes(Box<Aes256Gcm>),
    XChaCha(XChaCha20Poly1305),
}

impl Transport {
    pub fn new(mode: &str, key: &[u8]) -> Option<Self> {
        let cipher = match mode {
            AES_GCM => Cipher::Aes(Box::new(Aes256Gcm::new_from_slice(key).ok()?)),
            XCHACHA => Cipher::XChaCha(XChaCha20Poly1305::new_from_slice(key).ok()?),
            _ => return None,
        };
        // Both directions share the key, so they start far apart.
        Some(Self { cipher, sent: rand::random() })
    }

    /// The header and the extension's preamble stay in the clear; the extension itself does not.
    pub fn seal(&mut self, packet: &Packet) -> Option<Vec<u8>> {
        let mut header = vec![VERSION, OPUS];
        header.extend(packet.sequence.to_be_bytes());
        header.extend(packet.timestamp.to_be_bytes());
        header.extend(packet.ssrc.to_be_bytes());
        if !packet.extension.is_empty() {
            header[0] |= EXTENDED;
            header.extend(ONE_BYTE_EXTENSIONS);
            header.extend(u16::try_from(packet.extension.len()).ok()?.to_be_bytes());
        }
        let mut body = [packet.extension.as_flattened(), &packet.payload].concat();
        if packet.padding > 0 {
            header[0] |= PADDED;
            body.extend(std::iter::repeat_n(packet.padding, packet.padding.into()));
        }
        self.sent = self.sent.wrapping_add(1);
        let (counter, payload) = (self.sent.to_be_bytes(), Payload { msg: &body, aad: &header });
        let sealed = match &self.cipher {
            Cipher::Aes(cipher) => cipher.encrypt(&nonce::<12>(counter).into(), payload),
            Cipher::XChaCha(cipher) => cipher.encrypt(&nonce::<24>(counter).into(), payload),
        };
        Some([&header[..], &sealed.ok()?, &counter].concat())
    }

    /// Absent unless it is authentic Opus.
    pub fn open(&self, datagram: &[u8]) -> Option<Packet> {
        let ssrc = ssrc_of(datagram)?;
        let [flags, _, s0, s1, t0, t1, t2, t3] = *datagram.first_chunk()?;
        let (extended, sources) = (flags & EXTENDED != 0, usize::from(flags & 0x0F));
        let (header, rest) = datagram.split_at_checked(12 + 4 * (sources + usize::from(extended)))?;
        let (sealed, counter) = rest.split_last_chunk()?;
        let payload = Payload { msg: sealed, aad: header };
        let body = match &self.cipher {
            Cipher::Aes(cipher) => cipher.decrypt(&nonce::<12>(*counter).into(), payload),
            Cipher::XChaCha(cipher) => cipher.decrypt(&nonce::<24>(*counter).into(), payload),
        };
        let body = body.ok()?;
        let words = if extended { u16::from_be_bytes(*header.last_chunk()?) } else { 0 };
        let padding = if flags & PADDED == 0 { 0 } else { *body.last()? };
        let (extension, rest) = body.split_at_checked(4 * usize::from(words))?;
        Some(Packet {
            sequence: u16::from_be_bytes([s0, s1]),
            timestamp: u32::from_be_bytes([t0, t1, t2, t3]),
            ssrc,
            extension: extension.as_chunks().0.to_vec(),
            payload: rest.get(..rest.len().checked_sub(padding.into())?)?.to_vec(),
            padding,
        })
    }
}

fn nonce<const LENGTH: usize>(counter: [u8; 4]) -> [u8; LENGTH] {
    std::array::from_fn(|index| counter.get(index).copied().unwrap_or(0))
}

/// Absent for anything but Opus over RTP, such as a keepalive or RTCP.
pub fn ssrc_of(datagram: &[u8]) -> Option<u32> {
    let [flags, kind, .., a, b, c, d] = *datagram.first_chunk::<12>()?;
    (flags & 0xC0 == VERSION && kind & 0x7F == OPUS).then_some(u32::from_be_bytes([a, b, c, d]))
}

/// Whether it ends as DAVE's frames do: a tag, a nonce, the size of this trailer, and the marker.
pub fn is_dave_frame(payload: &[u8]) -> bool {
    matches!(payload, [.., size, 0xFA, 0xFA] if (12..=payload.len()).contains(&usize::from(*size)))
}

/// A request, or with the address that asked, its answer.
pub fn discovery(ssrc: u32, answer: Option<SocketAddr>) -> Vec<u8> {
    let mut datagram = vec![0, if answer.is_some() { 2 } else { 1 }, 0, 70];
    datagram.extend(ssrc.to_be_bytes());
    datagram.extend(answer.map(|address| address.ip().to_string()).unwrap_or_default().bytes());
    datagram.resize(DISCOVERY_LENGTH - 2, 0);
    datagram.extend(answer.map_or(0, |address| address.port()).to_be_bytes());
    datagram
}

/// The SSRC, if it is a discovery request.
pub fn discovery_request(datagram: &[u8]) -> Option<u32> {
    match *datagram {
        [0, 1, 0, 70, a, b, c, d, ..] if datagram.len() == DISCOVERY_LENGTH => Some(u32::from_be_bytes([a, b, c, d])),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packet_opens_whole_or_not_at_all() {
        let (extension, payload) = (vec![[1, 2, 3, 4]], vec![5; 40]);
        let packet = Packet { sequence: 7, timestamp: 960, ssrc: 9, extension, payload, padding: 3 };
        for mode in [AES_GCM, XCHACHA] {
            let mut transport = Transport::new(mode, &[1; 32]).unwrap();
            let datagram = transport.seal(&packet).unwrap();
            assert_eq!(transport.open(&datagram).as_ref(), Some(&packet));
            for index in 0..datagram.len() {
                let mut flipped = datagram.clone();
                flipped[index] ^= 1;
                assert_eq!((transport.open(&flipped), transport.open(&datagram[..index])), (None, None));
            }
        }
    }
}
