//! A reply's unsent sound, cut into frames and ducked.

use std::{collections::VecDeque, time::Duration, vec};

use greenroom_domain::{Audio, PLAYBACK_RATE};

const FRAME: usize = PLAYBACK_RATE as usize / 50;
const MAX_MINUTES: usize = 10;
const DUCKED_GAIN: f32 = 0.2;
/// For each sample, so that the ramp takes one frame.
const RAMP: f32 = (1.0 - DUCKED_GAIN) / FRAME as f32;

#[derive(Default)]
pub struct Queue {
    pub is_ducked: bool,
    pieces: VecDeque<vec::IntoIter<f32>>,
    /// Absent before the first frame.
    gain: Option<f32>,
    pushed: usize,
    taken: usize,
    sent: usize,
}

impl Queue {
    pub fn push(&mut self, audio: Audio) -> Result<(), String> {
        if audio.rate != PLAYBACK_RATE {
            return Err(format!("the reply's audio is at {} Hz, and a call takes {PLAYBACK_RATE}", audio.rate));
        }
        if self.pushed - self.taken + audio.samples.len() > MAX_MINUTES * 60 * PLAYBACK_RATE as usize {
            return Err(format!("over {MAX_MINUTES} minutes of the reply's audio are waiting"));
        }
        self.pushed += audio.samples.len();
        self.pieces.push_back(audio.samples.into_iter());
        Ok(())
    }

    /// Filled up with silence, which does not count as played.
    pub fn next_frame(&mut self) -> [f32; FRAME] {
        let target = if self.is_ducked { DUCKED_GAIN } else { 1.0 };
        let gain = self.gain.get_or_insert(target);
        let mut frame = [0.0; FRAME];
        let mut samples = self.pieces.iter_mut().flatten();
        for slot in &mut frame {
            *gain += (target - *gain).clamp(-RAMP, RAMP);
            if let Some(sample) = samples.next() {
                *slot = if sample.is_finite() { sample.clamp(-1.0, 1.0) * *gain } else { 0.0 };
                self.taken += 1;
            }
        }
        self.pieces.retain(|piece| piece.len() > 0);
        frame
    }

    /// Every frame taken so far has left.
    pub fn confirm_sent(&mut self) {
        self.sent = self.taken;
    }

    pub fn played(&self) -> Duration {
        duration(self.sent)
    }

    pub fn unsent(&self) -> Duration {
        duration(self.pushed - self.sent)
    }
}

fn duration(samples: usize) -> Duration {
    Duration::from_secs(samples as u64) / PLAYBACK_RATE
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue(pieces: &[&[f32]]) -> Queue {
        let mut queue = Queue::default();
        pieces.iter().for_each(|piece| queue.push(Audio { rate: PLAYBACK_RATE, samples: piece.to_vec() }).unwrap());
        queue
    }

    #[test]
    fn pieces_join_up_and_only_what_was_sent_counts_as_played() {
        let mut queue = queue(&[&[0.5; 480], &[0.25; 960]]);
        assert_eq!(queue.next_frame()[479..481], [0.5, 0.25]);
        assert_eq!(queue.played(), Duration::ZERO);
        queue.confirm_sent();
        assert_eq!((queue.played().as_millis(), queue.unsent().as_millis()), (20, 10));
        assert_eq!(queue.next_frame()[479..481], [0.25, 0.0]);
        assert_eq!(queue.next_frame(), [0.0; FRAME]);
        queue.confirm_sent();
        assert_eq!((queue.played(), queue.unsent()), (Duration::from_millis(30), Duration::ZERO));
    }

    #[test]
    fn ducking_takes_one_frame_and_makes_no_click() {
        let mut queue = queue(&[&[1.0; 3 * FRAME]]);
        let frames = [false, true, false].map(|is_ducked| {
            queue.is_ducked = is_ducked;
            queue.next_frame()
        });
        assert_eq!(frames.map(|frame| (frame[FRAME - 1] * 100.0).round()), [100.0, 20.0, 100.0]);
        assert!(frames.as_flattened().windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.001));
    }

    #[test]
    fn wild_samples_are_tamed_and_a_wrong_rate_is_refused() {
        let mut queue = queue(&[&[f32::NAN, f32::INFINITY, -7.0]]);
        assert_eq!(queue.next_frame()[..3], [0.0, 0.0, -1.0]);
        assert!(queue.push(Audio { rate: 22_050, samples: vec![0.0] }).unwrap_err().contains("22050 Hz"));
    }
}
