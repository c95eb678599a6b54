//! The audio thread's work: each speaker's packets become sound, and that sound utterances. It has no clock.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    sync::atomic::Ordering,
    time::Instant,
};

use greenroom_domain::{HEARING_RATE, PLAYBACK_RATE, UserId, ports::Heard, spec::HearingSettings};
use opus::{Channels, Decoder};

use super::{
    detector::{BLOCK, BLOCK_TIME, Detector},
    inbox::Batch,
    reorder::{Gap, Packet, Reorder},
    segmenter::Segmenter,
};

/// Opus's longest packet, 120 ms.
const MAX_SAMPLES: usize = 12 * BLOCK;

#[derive(Default)]
pub struct Listener {
    speakers: BTreeMap<UserId, Speaker>,
}

struct Speaker {
    reorder: Reorder,
    decoder: Decoder,
    /// Less than a block.
    rest: Vec<f32>,
    detector: Detector,
    segmenter: Segmenter,
}

impl Listener {
    pub fn handle(&mut self, Batch { settings, dismissed, packets, now }: Batch) -> Vec<Heard> {
        let mut heard = Vec::new();
        let gone = dismissed.iter().filter_map(|id| self.speakers.remove(id));
        heard.extend(gone.filter_map(|speaker| speaker.segmenter.abandon()));
        self.speakers.values_mut().for_each(|speaker| speaker.segmenter.settings = settings);
        for (id, packet) in packets {
            let speaker = match self.speakers.entry(id) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => match Speaker::new(id, settings) {
                    Ok(speaker) => slot.insert(speaker),
                    Err(_) => {
                        packet.undecodable.fetch_add(1, Ordering::Relaxed);
                        continue;
                    }
                },
            };
            // By the packets' own times, so that a thread that is behind hears the same.
            let arrived = packet.arrived;
            speaker.advance(arrived, &mut heard);
            speaker.reorder.push(packet);
            speaker.advance(arrived, &mut heard);
        }
        self.speakers.values_mut().for_each(|speaker| speaker.advance(now, &mut heard));
        heard
    }

    /// Absent while nobody speaks.
    pub fn deadline(&self) -> Option<Instant> {
        self.speakers.values().filter_map(|it| it.reorder.deadline().or(it.segmenter.deadline())).min()
    }
}

impl Speaker {
    fn new(id: UserId, settings: HearingSettings) -> opus::Result<Self> {
        Ok(Self {
            reorder: Reorder::default(),
            decoder: Decoder::new(HEARING_RATE, Channels::Mono)?,
            rest: Vec::new(),
            detector: Detector::new(),
            segmenter: Segmenter::new(id, settings),
        })
    }

    fn advance(&mut self, now: Instant, heard: &mut Vec<Heard>) {
        while let Some((gap, packet)) = self.reorder.pop(now) {
            self.play(gap, &packet, heard);
        }
        // What is held may be the voice that goes on.
        if self.reorder.deadline().is_none() {
            self.segmenter.tick(now, heard);
        }
    }

    fn play(&mut self, gap: Option<Gap>, packet: &Packet, heard: &mut Vec<Heard>) {
        match gap {
            Some(Gap::Lost(samples)) => self.conceal(samples, packet.opus.as_deref()),
            Some(Gap::Pause(time)) => self.segmenter.pause(time, heard),
            None => {}
        }
        let mut sound = [0.0; MAX_SAMPLES];
        match packet.opus.as_ref().map(|opus| self.decoder.decode_float(opus, &mut sound, false)) {
            Some(Ok(samples)) => self.rest.extend(sound.iter().take(samples).map(|sample| sample.clamp(-1.0, 1.0))),
            Some(Err(_)) => {
                packet.undecodable.fetch_add(1, Ordering::Relaxed);
                self.conceal(packet.samples, None);
            }
            None => {}
        }
        let (blocks, _) = self.rest.as_chunks::<BLOCK>();
        for (block, later) in blocks.iter().zip((0..blocks.len() as u32).rev()) {
            // A packet is sent once its last sample has been spoken.
            let ended = packet.arrived.checked_sub(BLOCK_TIME * later).unwrap_or(packet.arrived);
            self.segmenter.hear(block, self.detector.judge(block), ended, heard);
        }
        self.rest.drain(..blocks.len() * BLOCK);
        if packet.opus.is_none() {
            self.segmenter.pause(2 * BLOCK_TIME, heard);
        }
    }

    /// The packet that follows a loss may carry a rough copy of it.
    fn conceal(&mut self, samples: u32, next: Option<&[u8]>) {
        let blocks = (samples / (PLAYBACK_RATE / HEARING_RATE)) as usize / BLOCK;
        let mut sound = vec![0.0; blocks * BLOCK];
        if !sound.is_empty() && self.decoder.decode_float(next.unwrap_or_default(), &mut sound, next.is_some()).is_err()
        {
            sound.fill(0.0);
        }
        self.rest.extend(sound.iter().map(|sample| sample.clamp(-1.0, 1.0)));
    }
}
