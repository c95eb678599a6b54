//! A Whisper model's sizes, from its config.json.

use serde_json::Value;

use crate::local::files::CONFIG;

pub(in crate::local) struct Shape {
    pub(super) vocabulary: usize,
    pub(super) width: usize,
    pub(super) mel_bins: usize,
    /// The encoder's positions, each 20 ms.
    pub(super) sound_positions: usize,
    pub(super) text_positions: usize,
    pub(super) encoder: Stack,
    pub(super) decoder: Stack,
}

pub(super) struct Stack {
    pub(super) layers: usize,
    pub(super) heads: usize,
    pub(super) inner: usize,
}

impl Shape {
    pub(in crate::local) fn read(config: &Value) -> Result<Self, String> {
        if config["model_type"] != "whisper" {
            let found = &config["model_type"];
            return Err(format!(
                "its `model_type` is {found}, not \"whisper\"; choose one such as openai/whisper-base"
            ));
        }
        let size = |key: &str, min: u64, max: u64| {
            let value = config[key].as_u64().filter(|it| (min..=max).contains(it));
            value.map(|it| it as usize).ok_or(format!("`{key}` in {CONFIG} must be from {min} to {max}"))
        };
        let width = size("d_model", 1, 1 << 14)?;
        let stack = |side: &str| {
            let heads = size(&format!("{side}_attention_heads"), 1, 256)?;
            if !width.is_multiple_of(heads) {
                return Err(format!("`d_model` in {CONFIG} must be a multiple of `{side}_attention_heads`"));
            }
            let (layers, inner) = (format!("{side}_layers"), format!("{side}_ffn_dim"));
            Ok(Stack { layers: size(&layers, 1, 256)?, heads, inner: size(&inner, 1, 1 << 16)? })
        };
        Ok(Self {
            vocabulary: size("vocab_size", 1, 1 << 20)?,
            width,
            mel_bins: size("num_mel_bins", 1, 200)?,
            sound_positions: size("max_source_positions", 50, 3000)?,
            text_positions: size("max_target_positions", 32, 4096)?,
            encoder: stack("encoder")?,
            decoder: stack("decoder")?,
        })
    }
}
