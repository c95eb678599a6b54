//! Turns one window of sound into words.

use std::path::Path;

use candle_core::{Device, Result, bail};
use greenroom_domain::ports::Transcript;

use super::{
    mel::{HOP, Mel},
    network::{Network, Sound, Text, Wanted},
    rules,
    shape::Shape,
    tokens::Tokens,
};
use crate::{
    local::{
        files::{CONFIG, ModelFolder},
        weights::Weights,
    },
    speech::hint,
};

/// Samples to one of the encoder's positions.
const POSITION: usize = 2 * HOP;
/// Positions of silence that are encoded along with a sound.
const MARGIN: usize = 25;
/// With fewer positions, a single word is too readily taken for silence.
const SHORTEST: usize = 100;
/// Fast speech, in a script that takes several tokens to a letter, comes to about 20 a second.
const POSITIONS_TO_A_TOKEN: usize = 2;
/// Below one step of 16-bit sound.
const INAUDIBLE: f32 = 3e-5;

pub(super) struct Engine {
    shape: Shape,
    pub(super) mel: Mel,
    pub(super) network: Network,
    pub(super) tokens: Tokens,
}

impl Engine {
    pub(super) fn load(folder: &Path) -> std::result::Result<Self, String> {
        let files = ModelFolder(folder);
        let shape = Shape::read(&files.json(CONFIG)?)?;
        let tokens = Tokens::load(&files, &shape)?;
        let (weights, mel) = (Weights::open(folder, &files.weight_files()?)?, Mel::new(shape.mel_bins));
        let load = || Network::load(&shape, &weights, mel.of(&[], 2 * shape.sound_positions)?);
        let network = Device::Cpu.with_context(load).map_err(|error| error.to_string())?;
        Ok(Self { shape, mel, network, tokens })
    }

    /// In samples.
    pub(super) fn window(&self) -> usize {
        self.shape.sound_positions * POSITION
    }

    /// With no `language`, the likeliest is taken.
    pub(super) fn hear(
        &self,
        samples: &[f32],
        names: &[String],
        language: Option<u32>,
        is_wanted: Wanted,
    ) -> Result<Transcript> {
        if !samples.iter().any(|sample| sample.abs() > INAUDIBLE) {
            return Ok(Transcript { text: String::new(), no_speech: Some(1.0) });
        }
        Device::Cpu.with_context(|| {
            let positions = (samples.len().div_ceil(POSITION) + MARGIN).max(SHORTEST).min(self.shape.sound_positions);
            let sound = self.network.encode(self.mel.of(samples, 2 * positions)?, positions, is_wanted)?;
            // Asked without the names, which would sway both answers.
            let first = self.network.read(&sound, &mut Text::default(), &[self.tokens.start])?;
            let no_speech = probability(&first, self.tokens.no_speech);
            let language = language.or_else(|| likeliest(&first, self.tokens.languages.iter().copied()));

            let most = positions / POSITIONS_TO_A_TOKEN;
            let write = |names| self.write(&sound, &self.tokens.opening(names, language), most, is_wanted);
            let mut text = write(names)?;
            if !names.is_empty() && (text.is_empty() || hint::is_echo(&text, names, Some(no_speech))) {
                text = write(&[])?;
            }
            Ok(Transcript { text, no_speech: Some(no_speech) })
        })
    }

    /// Takes the likeliest token each time, up to `most` of them.
    fn write(&self, sound: &Sound, opening: &[u32], most: usize, is_wanted: Wanted) -> Result<String> {
        let (mut text, mut written) = (Text::default(), Vec::new());
        while written.len() < most.min(self.shape.text_positions - opening.len()) {
            if !is_wanted() {
                bail!("cancelled")
            }
            let unread = written.last().map_or(opening, std::slice::from_ref);
            let mut logits = self.network.read(sound, &mut text, unread)?;
            for token in self.tokens.unspoken.iter().filter(|token| **token < self.tokens.end) {
                logits[*token as usize] = f32::NEG_INFINITY;
            }
            match likeliest(&logits, 0..=self.tokens.end) {
                Some(token) if token != self.tokens.end => written.push(token),
                _ => break,
            }
            if let Some(length) = rules::before_loop(&written) {
                written.truncate(length);
                break;
            }
        }
        Ok(self.tokens.text(&written))
    }
}

fn likeliest(logits: &[f32], among: impl Iterator<Item = u32>) -> Option<u32> {
    among.max_by(|a, b| logits[*a as usize].total_cmp(&logits[*b as usize]))
}

fn probability(logits: &[f32], token: u32) -> f32 {
    1.0 / logits.iter().map(|logit| (logit - logits[token as usize]).exp()).sum::<f32>()
}
