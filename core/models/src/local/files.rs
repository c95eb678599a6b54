//! The files of a model in the Transformers layout.

use std::{collections::BTreeSet, fs, io::ErrorKind, path::Path};

use serde_json::Value;

pub(super) const CONFIG: &str = "config.json";
pub(super) const GENERATION_CONFIG: &str = "generation_config.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub(super) const CHAT_TEMPLATE: &str = "chat_template.jinja";
pub(super) const WEIGHTS: &str = "model.safetensors";
pub(super) const WEIGHTS_INDEX: &str = "model.safetensors.index.json";

const EXPECTED: &str = "a local model is a folder with config.json, tokenizer.json and .safetensors weights; \
                        to use GGUF, serve it with llama.cpp or Ollama and set `provider: openai`";

pub(super) struct ModelFolder<'a>(pub(super) &'a Path);

impl ModelFolder<'_> {
    /// Every file that loading needs is there, apart from a chat template.
    pub(super) fn is_complete(&self) -> bool {
        self.check_complete().is_ok()
    }

    pub(super) fn check_complete(&self) -> Result<(), String> {
        let weights = self.weight_files()?;
        let mut needed = [CONFIG, TOKENIZER].into_iter().chain(weights.iter().map(String::as_str));
        needed.find(|name| !self.has(name)).map_or(Ok(()), |name| Err(missing(name)))
    }

    pub(super) fn weight_files(&self) -> Result<BTreeSet<String>, String> {
        if self.has(WEIGHTS) {
            return Ok([WEIGHTS.into()].into());
        }
        if !self.has(WEIGHTS_INDEX) {
            return Err(missing(WEIGHTS));
        }
        let index = self.json(WEIGHTS_INDEX)?;
        let shards = index["weight_map"].as_object().filter(|shards| !shards.is_empty()).and_then(|shards| {
            shards.values().map(|name| name.as_str().filter(|name| is_plain_name(name)).map(str::to_owned)).collect()
        });
        shards.ok_or_else(|| format!("{WEIGHTS_INDEX} must have a `weight_map` that names files beside it"))
    }

    pub(super) fn chat_template(&self) -> Result<String, String> {
        if self.has(CHAT_TEMPLATE) {
            return Ok(String::from_utf8_lossy(&self.bytes(CHAT_TEMPLATE)?).into_owned());
        }
        let config = self.json_if_present(TOKENIZER_CONFIG)?;
        let field = &config["chat_template"];
        let default = field.as_array().and_then(|named| named.iter().find(|template| template["name"] == "default"));
        let template = default.map_or(field, |named| &named["template"]).as_str();
        template.map(str::to_owned).ok_or_else(|| {
            format!("it has no chat template in {TOKENIZER_CONFIG} or {CHAT_TEMPLATE}; choose its Instruct version")
        })
    }

    pub(super) fn json(&self, name: &str) -> Result<Value, String> {
        serde_json::from_slice(&self.bytes(name)?).map_err(|error| format!("{name} is not valid JSON: {error}"))
    }

    pub(super) fn json_if_present(&self, name: &str) -> Result<Value, String> {
        if self.has(name) { self.json(name) } else { Ok(Value::Null) }
    }

    /// Without a byte order mark, which an editor may have added.
    pub(super) fn bytes(&self, name: &str) -> Result<Vec<u8>, String> {
        match fs::read(self.0.join(name)) {
            Ok(bytes) => Ok(bytes.strip_prefix("\u{feff}".as_bytes()).map(<[u8]>::to_vec).unwrap_or(bytes)),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Err(missing(name)),
            Err(error) => Err(format!("cannot read {name}: {error}")),
        }
    }

    fn has(&self, name: &str) -> bool {
        self.0.join(name).is_file()
    }
}

/// A token such as `eos_token`, which tokenizer_config.json gives as text or as an object.
pub(super) fn named_token<'a>(tokenizer_config: &'a Value, name: &str) -> Option<&'a str> {
    tokenizer_config[name].as_str().or_else(|| tokenizer_config[name]["content"].as_str())
}

/// One path component, which cannot lead out of its folder.
pub(super) fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first| first != '.') && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
}

fn missing(name: &str) -> String {
    format!("{name} is missing; {EXPECTED}")
}
