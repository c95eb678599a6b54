//! Turns one text into one vector, as sentence-transformers does.

use std::path::Path;

use candle_core::{DType, Device, Shape, Tensor, bail};
use candle_nn::{Init, VarBuilder, var_builder::SimpleBackend};
use candle_transformers::models::bert::{BertModel, Config};
use serde::Deserialize;
use serde_json::Value;
use tokenizers::{Tokenizer, TruncationParams};

use crate::{
    embeddings::normalised,
    local::{
        files::{CONFIG, ModelFolder, TOKENIZER},
        weights::Weights,
    },
};

pub(in crate::local) const SENTENCE_CONFIG: &str = "sentence_bert_config.json";
pub(in crate::local) const POOLING_CONFIG: &str = "1_Pooling/config.json";

/// A text is cut to this many bytes for each token of the window, before any time is spent on it.
const MAX_BYTES_TO_A_TOKEN: usize = 32;
/// Room for the two markers and some text.
const MIN_WINDOW: usize = 4;

pub(super) struct Encoder {
    tokenizer: Tokenizer,
    network: BertModel,
    window: usize,
    /// Some models, such as BGE, are trained to put the meaning in the first token, and not in the mean of all.
    pools_first_token: bool,
}

impl Encoder {
    pub(super) fn load(folder: &Path) -> Result<Self, String> {
        let files = ModelFolder(folder);
        let config = read_config(&files.json(CONFIG)?)?;
        let trained_window = files.json_if_present(SENTENCE_CONFIG)?["max_seq_length"].as_u64();
        let window =
            trained_window.map_or(usize::MAX, |it| it as usize).clamp(MIN_WINDOW, config.max_position_embeddings);
        let pools_first_token = files.json_if_present(POOLING_CONFIG)?["pooling_mode_cls_token"] == true;

        let invalid = |error| format!("{TOKENIZER} is not valid: {error}");
        let mut tokenizer = Tokenizer::from_bytes(files.bytes(TOKENIZER)?).map_err(invalid)?;
        let truncation = TruncationParams { max_length: window, ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(invalid)?;

        let weights = Weights::open(folder, &files.weight_files()?)?;
        let weights = VarBuilder::from_backend(Box::new(weights), DType::F32, Device::Cpu);
        let network = BertModel::load(weights, &config).map_err(|error| error.to_string())?;
        Ok(Self { tokenizer, network, window, pools_first_token })
    }

    pub(super) fn encode(&self, text: &str) -> tokenizers::Result<Vec<f32>> {
        let text = &text[..text.floor_char_boundary(self.window.saturating_mul(MAX_BYTES_TO_A_TOKEN))];
        let tokens = Tensor::new(self.tokenizer.encode_fast(text, true)?.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        let states = self.network.forward(&tokens, &tokens.zeros_like()?, None)?.squeeze(0)?;
        let pooled = if self.pools_first_token { states.get(0)? } else { states.mean(0)? };
        Ok(normalised(pooled.to_vec1()?).ok_or("its weights are damaged; download them again")?)
    }
}

pub(in crate::local) fn read_config(config: &Value) -> Result<Config, String> {
    let family = config["model_type"].as_str().unwrap_or("missing");
    if family != "bert" {
        return Err(format!(
            "its `model_type` is {family}, and `local` embeddings need bert, such as \
             sentence-transformers/all-MiniLM-L6-v2; serve any other, and set `provider: openai`"
        ));
    }
    let config = Config::deserialize(config).map_err(|error| format!("{CONFIG} cannot be used: {error}"))?;
    if config.hidden_size.checked_rem(config.num_attention_heads) != Some(0) {
        return Err(format!("`hidden_size` in {CONFIG} is no multiple of `num_attention_heads`"));
    }
    if config.max_position_embeddings < MIN_WINDOW {
        return Err(format!("`max_position_embeddings` in {CONFIG} leaves no room for text"));
    }
    Ok(config)
}

impl SimpleBackend for Weights {
    fn get(&self, shape: Shape, name: &str, _: Init, dtype: DType, _: &Device) -> candle_core::Result<Tensor> {
        Weights::get(self, name, shape.dims())?.to_dtype(dtype)
    }

    fn get_unchecked(&self, name: &str, _: DType, _: &Device) -> candle_core::Result<Tensor> {
        bail!("{name} was asked for with no shape")
    }

    fn contains_tensor(&self, name: &str) -> bool {
        self.has(name)
    }
}
