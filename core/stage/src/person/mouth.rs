//! Speaking in real time: Opus in 20 ms frames, under DAVE, and nothing at all during silence.

use std::sync::Arc;
use std::time::{Duration, Instant};

use opus::{Application, Bitrate, Channels, Encoder};
use tokio::net::UdpSocket;
use tokio::sync::mpsc;

use super::{DEADLINE, SAMPLE_RATE, VoicePerson};
use crate::error::{Result, ensure, voice_failure};
use crate::voice::rtp::{Packet, SILENCE, Transport};

const FRAME: Duration = Duration::from_millis(20);
const FRAME_SAMPLES: usize = 960;
/// What marks the start of a silence, so that a listener's decoder does not conceal it as loss.
const SILENCE_FRAMES: usize = 5;
const BITRATE: i32 = 64_000;
const OPUS_LIMIT: usize = 1275;
/// An audio level and a speaking flag, as one-byte RTP extensions.
const EXTENSION: [[u8; 4]; 2] = [[0x10, 0x9E, 0x90, 0x02], [0; 4]];

/// When the first and the last frame of speech were sent. Each is sent at the end of its 20 ms, as from a microphone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spoken {
    pub first: Instant,
    pub last: Instant,
}

pub struct Mouth {
    ssrc: u32,
    media: Arc<UdpSocket>,
    transport: Transport,
    sequence: u16,
}

/// Withdraws the speaking flag, however speech ends.
struct Speaking<'a>(&'a mpsc::Sender<bool>);

impl Drop for Speaking<'_> {
    fn drop(&mut self) {
        // An error means that the line is gone, and the flag with it.
        let _ = self.0.try_send(false);
    }
}

impl VoicePerson {
    /// Sends the audio in real time, and returns after the five frames of Opus silence that end it. A stretch of exact
    /// zeros is a pause: five such frames, then no packets. Dropping the future stops it.
    pub async fn speak(&self, samples: &[f32]) -> Result<Spoken> {
        let (mut mouth, account) = (self.mouth.lock().await, self.seat.ticket.account);
        ensure(self.head.lock().keys.epoch().is_some(), || {
            format!("person {account} is in no encrypted group; wait for `until_encrypted` first")
        })?;
        let mut encoder = encoder().map_err(voice_failure("start Opus"))?;
        let _speaking = self.start_speaking().await?;

        let start = Instant::now();
        let clock = (start - self.entered).as_micros() * u128::from(SAMPLE_RATE) / 1_000_000;
        let (mut spoken, mut silence_owed) = (None::<Spoken>, 0);
        let chunks = samples.chunks(FRAME_SAMPLES).chain(std::iter::repeat_n(&[][..], SILENCE_FRAMES));
        for (index, chunk) in (0..).zip(chunks) {
            let is_speech = chunk.iter().any(|sample| *sample != 0.0);
            let opus = if is_speech {
                encode(&mut encoder, chunk, silence_owed < SILENCE_FRAMES).map_err(voice_failure("encode speech"))?
            } else {
                SILENCE.to_vec()
            };
            tokio::time::sleep_until((start + FRAME * (index + 1)).into()).await;
            self.check_line()?;
            if !is_speech && silence_owed == 0 {
                continue;
            }
            silence_owed = if is_speech { SILENCE_FRAMES } else { silence_owed - 1 };
            // While a group is being made again there is no key, and the frame is lost.
            let Some(payload) = self.head.lock().keys.encrypt(&opus) else { continue };
            // RTP's clock wraps.
            let sent = mouth.send(payload, (clock + u128::from(index) * FRAME_SAMPLES as u128) as u32).await?;
            if is_speech {
                spoken = Some(Spoken { first: spoken.map_or(sent, |it| it.first), last: sent });
            }
        }
        Ok(spoken.unwrap_or(Spoken { first: start, last: start }))
    }

    /// Waits until the server has the flag, so that only a fault makes packets overtake it.
    async fn start_speaking(&self) -> Result<Speaking<'_>> {
        let (stage, account) = (&self.seat.stage, self.seat.ticket.account);
        let flag_is = |flag| {
            stage.wait_until(DEADLINE, move |it| self.signals.is_closed() || it.voice_stats(account).speaking == flag)
        };
        flag_is(false).await?;
        let speaking = Speaking(&self.signals);
        let _ = self.signals.try_send(true);
        flag_is(true).await?;
        self.check_line().map(|()| speaking)
    }

    fn check_line(&self) -> Result {
        let account = self.seat.ticket.account;
        ensure(!self.signals.is_closed(), || format!("person {account} has been disconnected; enter the channel again"))
    }
}

impl Mouth {
    pub fn new(ssrc: u32, media: Arc<UdpSocket>, transport: Transport) -> Self {
        Self { ssrc, media, transport, sequence: rand::random() }
    }

    async fn send(&mut self, payload: Vec<u8>, timestamp: u32) -> Result<Instant> {
        self.sequence = self.sequence.wrapping_add(1);
        let (sequence, ssrc, extension) = (self.sequence, self.ssrc, EXTENSION.to_vec());
        let datagram = self.transport.seal(&Packet { sequence, timestamp, ssrc, extension, payload, padding: 0 });
        let datagram = datagram.ok_or("it is too long").map_err(voice_failure("seal a packet"))?;
        let sent = Instant::now();
        self.media.send(&datagram).await.map_err(voice_failure("send a packet"))?;
        Ok(sent)
    }
}

/// A frame after silence depends on no earlier one, so it decodes alike whatever its listener heard before.
fn encode(encoder: &mut Encoder, samples: &[f32], after_silence: bool) -> opus::Result<Vec<u8>> {
    if after_silence {
        encoder.reset_state()?;
    }
    encoder.set_prediction_disabled(after_silence)?;
    let frame: [f32; FRAME_SAMPLES] = std::array::from_fn(|index| samples.get(index).copied().unwrap_or(0.0));
    encoder.encode_vec_float(&frame, OPUS_LIMIT)
}

fn encoder() -> opus::Result<Encoder> {
    let mut encoder = Encoder::new(SAMPLE_RATE, Channels::Mono, Application::Audio)?;
    encoder.set_bitrate(Bitrate::Bits(BITRATE))?;
    Ok(encoder)
}
