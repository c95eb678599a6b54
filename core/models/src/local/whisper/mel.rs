//! The log-mel spectrogram that Whisper reads.

use std::{f32::consts::TAU, sync::Arc};

use greenroom_domain::HEARING_RATE;
use realfft::{RealFftPlanner, RealToComplex};

/// Samples from one frame to the next.
pub(super) const HOP: usize = 160;
const FRAME: usize = 400;
/// Whisper sets silence 80 dB below the loudest value. Every sound is brought to this level, so that silence always
/// looks the same. In powers of ten, as are the next two.
const PEAK: f32 = 1.0;
const RANGE: f32 = 8.0;
/// More would turn hiss into a roar.
const MAX_GAIN: f32 = 2.0;

pub(super) struct Mel {
    fft: Arc<dyn RealToComplex<f32>>,
    taper: Vec<f32>,
    /// For each band, its first frequency bin and its weights from there.
    bands: Vec<(usize, Vec<f32>)>,
}

impl Mel {
    pub(super) fn new(bands: usize) -> Self {
        // Slaney's scale: even steps up to 1 kHz, which is 15, and even ratios above.
        let step = 6.4f32.ln() / 27.0;
        let top = 15.0 + (HEARING_RATE as f32 / 2000.0).ln() / step;
        let edge = |index: usize| match top * index as f32 / (bands + 1) as f32 {
            mel @ ..15.0 => mel * 1000.0 / 15.0,
            mel => 1000.0 * ((mel - 15.0) * step).exp(),
        };
        let bin_width = HEARING_RATE as f32 / FRAME as f32;
        let band = |index: usize| {
            let (low, middle, high) = (edge(index), edge(index + 1), edge(index + 2));
            let first = (low / bin_width).ceil() as usize;
            let inside = (first..).map(|bin| bin as f32 * bin_width).take_while(|hertz| *hertz < high);
            let height = |hertz: f32| ((hertz - low) / (middle - low)).min((high - hertz) / (high - middle));
            (first, inside.map(|hertz| height(hertz) * 2.0 / (high - low)).collect())
        };
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FRAME),
            taper: (0..FRAME).map(|at| 0.5 - 0.5 * (TAU * at as f32 / FRAME as f32).cos()).collect(),
            bands: (0..bands).map(band).collect(),
        }
    }

    /// `frames` rows of one value for each band. Silence follows the samples.
    pub(super) fn of(&self, samples: &[f32], frames: usize) -> candle_core::Result<Vec<f32>> {
        let (mut input, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut scratch = self.fft.make_scratch_vec();
        let mut levels = Vec::with_capacity(frames * self.bands.len());
        for frame in 0..frames.min((samples.len() + FRAME / 2).div_ceil(HOP)) {
            for (at, (slot, taper)) in input.iter_mut().zip(&self.taper).enumerate() {
                // Frames are centred, so the first reach into a mirror image of the start.
                *slot = samples.get((frame * HOP + at).abs_diff(FRAME / 2)).map_or(0.0, |sample| sample * taper);
            }
            self.fft.process_with_scratch(&mut input, &mut spectrum, &mut scratch).map_err(candle_core::Error::msg)?;
            levels.extend(self.bands.iter().map(|(first, weights)| {
                let bins = spectrum.iter().skip(*first).zip(weights);
                bins.map(|(bin, weight)| bin.norm_sqr() * weight).sum::<f32>().log10()
            }));
        }
        levels.resize(frames * self.bands.len(), f32::NEG_INFINITY);
        let gain = (PEAK - levels.iter().copied().fold(f32::MIN, f32::max)).min(MAX_GAIN);
        Ok(levels.into_iter().map(|level| (level + gain).max(PEAK - RANGE) / 4.0 + 1.0).collect())
    }
}
