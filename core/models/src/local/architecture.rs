//! A model's shape, from its config.json, and the refusal of shapes that `network` cannot run.

use std::f64::consts::TAU;

use serde_json::Value;

use super::files::CONFIG;

/// Above any real model's sizes, and low enough that products of sizes cannot overflow.
const MAX_SIZE: usize = 1 << 24;
const MAX_HEAD_SIZE: usize = 1024;
const MAX_LAYERS: usize = 1024;

pub(super) struct Architecture {
    pub(super) vocabulary: usize,
    pub(super) hidden: usize,
    pub(super) intermediate: usize,
    pub(super) layers: usize,
    pub(super) heads: usize,
    pub(super) key_value_heads: usize,
    pub(super) head_size: usize,
    /// The most tokens that it can attend to.
    pub(super) window: usize,
    pub(super) norm_epsilon: f32,
    /// The rotation of each pair of a head's values, in radians per token.
    pub(super) frequencies: Vec<f64>,
}

impl Architecture {
    pub(super) fn read(config: &Value) -> Result<Self, String> {
        check_supported(config)?;
        let size = |key: &str, default: Option<usize>, max: usize| {
            let value =
                if config[key].is_null() { default } else { config[key].as_u64().and_then(|it| it.try_into().ok()) };
            value.filter(|it| (1..=max).contains(it)).ok_or(format!("`{key}` in {CONFIG} must be from 1 to {max}"))
        };
        let hidden = size("hidden_size", None, MAX_SIZE)?;
        let heads = size("num_attention_heads", None, MAX_SIZE)?;
        let key_value_heads = size("num_key_value_heads", Some(heads), MAX_SIZE)?;
        let head_size = size("head_dim", Some(hidden / heads), MAX_HEAD_SIZE)?;
        if !heads.is_multiple_of(key_value_heads) || !head_size.is_multiple_of(2) {
            return Err(format!("the numbers and size of attention heads in {CONFIG} do not fit together"));
        }
        Ok(Self {
            vocabulary: size("vocab_size", None, MAX_SIZE)?,
            hidden,
            intermediate: size("intermediate_size", None, MAX_SIZE)?,
            layers: size("num_hidden_layers", None, MAX_LAYERS)?,
            heads,
            key_value_heads,
            head_size,
            window: size("max_position_embeddings", Some(2048), MAX_SIZE)?,
            norm_epsilon: config["rms_norm_eps"].as_f64().unwrap_or(1e-6) as f32,
            frequencies: frequencies(config, head_size)?,
        })
    }

    pub(super) fn cache_bytes_per_token(&self) -> usize {
        2 * self.layers * self.key_value_heads * self.head_size * size_of::<f32>()
    }
}

fn check_supported(config: &Value) -> Result<(), String> {
    let family = config["model_type"].as_str().unwrap_or("unnamed");
    let activation = config["hidden_act"].as_str().unwrap_or("silu");
    if !matches!(family, "llama" | "qwen2") {
        Err(unsupported(&format!("the `{family}` architecture")))
    } else if activation != "silu" {
        Err(unsupported(&format!("the `{activation}` activation")))
    } else if config["quantization_config"].is_object() {
        Err(unsupported("weights that are already quantized"))
    } else if config["use_sliding_window"] == true {
        Err(unsupported("sliding-window attention"))
    } else {
        Ok(())
    }
}

fn frequencies(config: &Value, head_size: usize) -> Result<Vec<f64>, String> {
    // Transformers 5 moved these settings.
    let rope = if config["rope_parameters"].is_object() { &config["rope_parameters"] } else { &config["rope_scaling"] };
    let theta = rope["rope_theta"].as_f64().or(config["rope_theta"].as_f64()).unwrap_or(10_000.0);
    let plain = (0..head_size).step_by(2).map(|index| theta.powf(-(index as f64) / head_size as f64));
    let number = |key: &str| rope[key].as_f64().ok_or(format!("the rope settings in {CONFIG} lack `{key}`"));
    match rope["rope_type"].as_str().or(rope["type"].as_str()).unwrap_or("default") {
        "default" => Ok(plain.collect()),
        // Slow rotations are slowed further by `factor`, fast ones are kept, and those between are blended.
        "llama3" => {
            let (factor, low, high) = (number("factor")?, number("low_freq_factor")?, number("high_freq_factor")?);
            let trained_window = number("original_max_position_embeddings")?;
            let scale = |frequency: f64| {
                let kept = ((trained_window * frequency / TAU - low) / (high - low)).clamp(0.0, 1.0);
                frequency * (kept + (1.0 - kept) / factor)
            };
            Ok(plain.map(scale).collect())
        }
        other => Err(unsupported(&format!("`{other}` rope scaling"))),
    }
}

fn unsupported(what: &str) -> String {
    format!(
        "it uses {what}, and `provider: local` runs only plain llama and qwen2 models; \
         choose another `model`, or serve this one with llama.cpp or Ollama and set `provider: openai`"
    )
}
