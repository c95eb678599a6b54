//! Whisper's encoder and decoder. candle's own decoder reads the whole text again for each token.
//!
//! Whisper expects 30 s, and repeats itself if it is shown less. Encoding the padding would be most of the work, so
//! pure silence is encoded once, at loading, and stands in for the padding in every layer's attention.

use candle_core::{Device, Result, Tensor, bail};

use super::{
    layers::{Attention, Convolution, FeedForward, Linear, Memory, Norm, Scope},
    shape::Shape,
};
use crate::local::weights::Weights;

/// Asked between steps: whether anyone still waits for the result.
pub(super) type Wanted<'a> = &'a (dyn Fn() -> bool + Sync);

pub(super) struct Network {
    convolutions: [Convolution; 2],
    sound_positions: Tensor,
    encoder: Vec<(Attention, FeedForward)>,
    encoder_norm: Norm,
    embeddings: Tensor,
    text_positions: Tensor,
    /// Attention to the text so far, attention to the sound, and the rest.
    decoder: Vec<(Attention, Attention, FeedForward)>,
    decoder_norm: Norm,
    head: Linear,
    silence: Sound,
}

/// An encoded sound, as each layer's attention sees it.
#[derive(Default)]
pub(super) struct Sound {
    for_encoder: Vec<Memory>,
    for_decoder: Vec<Memory>,
}

/// The tokens that the decoder has read, as each layer's attention sees them.
#[derive(Default)]
pub(super) struct Text {
    length: usize,
    layers: Vec<Memory>,
}

impl Network {
    /// `silence` is the spectrogram of a whole window of it.
    pub(super) fn load(shape: &Shape, weights: &Weights, silence: Vec<f32>) -> Result<Self> {
        let model = Scope { weights, prefix: "model.".into(), width: shape.width };
        let (encoder, decoder) = (model.within("encoder"), model.within("decoder"));
        let encoder_layer = |index| {
            let (layer, stack) = (encoder.within(&format!("layers.{index}")), &shape.encoder);
            Ok((Attention::load(&layer, "self_attn", stack.heads)?, FeedForward::load(&layer, stack.inner)?))
        };
        let decoder_layer = |index| {
            let (layer, stack) = (decoder.within(&format!("layers.{index}")), &shape.decoder);
            let attention = |name| Attention::load(&layer, name, stack.heads);
            Ok((attention("self_attn")?, attention("encoder_attn")?, FeedForward::load(&layer, stack.inner)?))
        };
        let embeddings = decoder.get("embed_tokens.weight", &[shape.vocabulary, shape.width])?;
        let mut network = Self {
            convolutions: [
                Convolution::load(&encoder.within("conv1"), shape.mel_bins, 1)?,
                Convolution::load(&encoder.within("conv2"), shape.width, 2)?,
            ],
            sound_positions: encoder.get("embed_positions.weight", &[shape.sound_positions, shape.width])?,
            encoder: (0..shape.encoder.layers).map(encoder_layer).collect::<Result<_>>()?,
            encoder_norm: Norm::load(&encoder.within("layer_norm"))?,
            text_positions: decoder.get("embed_positions.weight", &[shape.text_positions, shape.width])?,
            decoder: (0..shape.decoder.layers).map(decoder_layer).collect::<Result<_>>()?,
            decoder_norm: Norm::load(&decoder.within("layer_norm"))?,
            head: Linear::without_bias(embeddings.clone()),
            embeddings,
            silence: Sound::default(),
        };
        network.silence = network.encode(silence, shape.sound_positions, &|| true)?;
        Ok(network)
    }

    /// `mel` has two frames for each of the `positions`.
    pub(super) fn encode(&self, mel: Vec<f32>, positions: usize, is_wanted: Wanted) -> Result<Sound> {
        let mut state = Tensor::from_vec(mel, (2 * positions, ()), &Device::Cpu)?;
        for convolution in &self.convolutions {
            state = convolution.apply(&state)?;
        }
        state = (state + self.sound_positions.narrow(0, 0, positions)?)?;
        let mut sound = Sound::default();
        for (index, (attention, feed_forward)) in self.encoder.iter().enumerate() {
            if !is_wanted() {
                bail!("cancelled")
            }
            let normal = attention.norm.apply(&state)?;
            let memory = attention.remember(&normal)?.completed_from(self.silence.for_encoder.get(index))?;
            state = (attention.attend(&normal, &memory, None)? + state)?;
            state = (feed_forward.apply(&state)? + state)?;
            sound.for_encoder.push(memory);
        }
        let state = self.encoder_norm.apply(&state)?;
        for (index, (_, attention, _)) in self.decoder.iter().enumerate() {
            sound.for_decoder.push(attention.remember(&state)?.completed_from(self.silence.for_decoder.get(index))?);
        }
        Ok(sound)
    }

    /// Adds `tokens` to the text, and gives the logits of the token after them.
    pub(super) fn read(&self, sound: &Sound, text: &mut Text, tokens: &[u32]) -> Result<Vec<f32>> {
        let (start, count) = (text.length, tokens.len());
        let embedded = self.embeddings.embedding(&Tensor::new(tokens, &Device::Cpu)?)?;
        let mut state = (embedded + self.text_positions.narrow(0, start, count)?)?;
        let end = start + count;
        let row = |position| (0..end).map(move |other| if other > position { f32::NEG_INFINITY } else { 0.0 });
        let mask = Tensor::from_vec((start..end).flat_map(row).collect(), (count, end), &Device::Cpu)?;
        let mut layers = Vec::new();
        for ((to_text, to_sound, feed_forward), heard) in self.decoder.iter().zip(&sound.for_decoder) {
            let normal = to_text.norm.apply(&state)?;
            let memory = match (text.layers.get(layers.len()), to_text.remember(&normal)?) {
                (Some(earlier), new) => earlier.followed_by(&new)?,
                (None, new) => new,
            };
            state = (to_text.attend(&normal, &memory, Some(&mask))? + state)?;
            state = (to_sound.attend(&to_sound.norm.apply(&state)?, heard, None)? + state)?;
            state = (feed_forward.apply(&state)? + state)?;
            layers.push(memory);
        }
        *text = Text { length: end, layers };
        let last = state.narrow(0, count.saturating_sub(1), 1)?;
        self.head.apply(&self.decoder_norm.apply(&last)?)?.flatten_all()?.to_vec1()
    }
}
