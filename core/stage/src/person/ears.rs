//! What a person hears: each stream is put in order, decrypted and decoded, and every frame keeps its arrival time.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use opus::{Channels, Decoder};

use super::{Keys, SAMPLE_RATE};
use crate::state::push_bounded;
use crate::voice::rtp::{Packet, SILENCE};

/// Twenty minutes of speech. Beyond this, the oldest are forgotten.
const FRAME_LIMIT: usize = 60_000;
/// Of a stream whose speaker is not known yet.
const UNMAPPED_LIMIT: usize = 500;
/// Opus's longest packet, 120 ms.
const SAMPLE_LIMIT: usize = 5760;
/// A frame that is later than this leaves a gap in a recording.
const JITTER: Duration = Duration::from_millis(60);

#[derive(Clone, Debug, PartialEq)]
pub struct HeardFrame {
    pub speaker: u64,
    /// When its packet arrived.
    pub at: Instant,
    pub samples: Arc<[f32]>,
}

#[derive(Default)]
pub struct Ears {
    pub frames: VecDeque<HeardFrame>,
    pub unreadable: u64,
    /// By SSRC.
    streams: BTreeMap<u32, Stream>,
}

#[derive(Default)]
struct Stream {
    speaker: Option<u64>,
    decoder: Option<Decoder>,
    expected: Option<u16>,
    /// It came after a gap, and waits for one more packet in case that fills it.
    early: Option<(Packet, Instant)>,
    ordered: VecDeque<(Packet, Instant)>,
}

impl Ears {
    pub fn receive(&mut self, keys: &mut Keys, packet: Packet, at: Instant) {
        let ssrc = packet.ssrc;
        let stream = self.streams.entry(ssrc).or_default();
        let in_turn = stream.expected.is_none_or(|expected| expected == packet.sequence);
        let released = match stream.early.take() {
            None if in_turn => vec![(packet, at)],
            None => return stream.early = Some((packet, at)),
            Some(early) if packet.sequence.wrapping_sub(early.0.sequence).cast_signed() < 0 => {
                vec![(packet, at), early]
            }
            Some(early) => vec![early, (packet, at)],
        };
        for (packet, at) in released {
            stream.expected = Some(packet.sequence.wrapping_add(1));
            push_bounded(&mut stream.ordered, (packet, at), UNMAPPED_LIMIT);
        }
        self.listen(keys, ssrc);
    }

    pub fn map(&mut self, keys: &mut Keys, ssrc: u32, speaker: u64) {
        // A speaker who has connected again has left its old stream for good.
        self.streams.retain(|other, stream| *other == ssrc || stream.speaker != Some(speaker));
        self.streams.entry(ssrc).or_default().speaker = Some(speaker);
        self.listen(keys, ssrc);
    }

    fn listen(&mut self, keys: &mut Keys, ssrc: u32) {
        let Some(stream) = self.streams.get_mut(&ssrc) else { return };
        let Some(speaker) = stream.speaker else { return };
        while let Some((packet, at)) = stream.ordered.pop_front() {
            let opus =
                if packet.payload == SILENCE { Some(packet.payload) } else { keys.decrypt(speaker, &packet.payload) };
            match opus.and_then(|opus| Some((stream.decode(&opus)?, opus == SILENCE))) {
                Some((_, true)) => {}
                Some((samples, false)) => {
                    push_bounded(&mut self.frames, HeardFrame { speaker, at, samples }, FRAME_LIMIT);
                }
                None => self.unreadable += 1,
            }
        }
    }
}

impl Stream {
    fn decode(&mut self, opus: &[u8]) -> Option<Arc<[f32]>> {
        if self.decoder.is_none() {
            self.decoder = Decoder::new(SAMPLE_RATE, Channels::Mono).ok();
        }
        let mut samples = [0.0; SAMPLE_LIMIT];
        let length = self.decoder.as_mut()?.decode_float(opus, &mut samples, false).ok()?;
        samples.get(..length).map(Arc::from)
    }
}

/// A frame plays when it arrives, or straight after its speaker's last if it is early or only a little late.
pub fn mix(frames: &[HeardFrame], start: Instant) -> Vec<f32> {
    let samples_in = |time: Duration| (time.as_secs_f64() * f64::from(SAMPLE_RATE)).round() as usize;
    let (mut mixed, mut ends) = (Vec::new(), BTreeMap::new());
    for frame in frames {
        let arrival = samples_in(frame.at.saturating_duration_since(start));
        let follows = ends.get(&frame.speaker).copied().filter(|end| arrival <= end + samples_in(JITTER));
        let first = follows.unwrap_or(arrival);
        let end = first + frame.samples.len();
        ends.insert(frame.speaker, end);
        mixed.resize(end.max(mixed.len()), 0.0);
        mixed[first..].iter_mut().zip(frame.samples.iter()).for_each(|(sum, sample)| *sum += sample);
    }
    mixed.into_iter().map(|sample: f32| sample.clamp(-1.0, 1.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recording_hides_jitter_keeps_pauses_and_adds_speakers_up() {
        let start = Instant::now();
        let frame = |speaker, ms, level| HeardFrame {
            speaker,
            at: start + Duration::from_millis(ms),
            samples: [level; 960].into(),
        };
        let frames = [frame(1, 20, 0.25), frame(2, 40, 0.5), frame(1, 75, 0.25), frame(1, 140, 2.0)];
        let levels: Vec<_> = mix(&frames, start).chunks(960).map(|chunk| chunk[0]).collect();
        assert_eq!(levels, [0.0, 0.25, 0.75, 0.0, 0.0, 0.0, 0.0, 1.0]);
    }
}
