//! Whisper's tokenizer, and the control tokens that set its task.

use serde_json::Value;
use tokenizers::Tokenizer;

use super::shape::Shape;
use crate::{
    local::files::{self, ModelFolder},
    speech::hint,
};

/// English-only models have one token fewer.
const MULTILINGUAL_VOCABULARY: usize = 51_865;

pub(super) struct Tokens {
    tokenizer: Tokenizer,
    /// Every token of text is below this one, and every control token above.
    pub(super) end: u32,
    pub(super) start: u32,
    pub(super) no_speech: u32,
    previous: u32,
    transcribe: u32,
    no_timestamps: u32,
    /// Empty if the model knows only English.
    pub(super) languages: Vec<u32>,
    /// Such as brackets and musical notes, which nobody says.
    pub(super) unspoken: Vec<u32>,
    longest_prompt: usize,
}

impl Tokens {
    pub(super) fn load(folder: &ModelFolder, shape: &Shape) -> Result<Self, String> {
        let tokenizer = Tokenizer::from_bytes(folder.bytes(files::TOKENIZER)?)
            .map_err(|error| format!("cannot read {}: {error}", files::TOKENIZER))?;
        let id = |name: &str| {
            let id = tokenizer.token_to_id(&format!("<|{name}|>")).filter(|id| (*id as usize) < shape.vocabulary);
            id.ok_or(format!("{} lacks Whisper's token <|{name}|>", files::TOKENIZER))
        };
        let (generation, config) = (folder.json_if_present(files::GENERATION_CONFIG)?, folder.json(files::CONFIG)?);
        let unspoken = [&generation, &config].into_iter().find_map(|file| file["suppress_tokens"].as_array());
        let is_multilingual =
            generation["is_multilingual"].as_bool().unwrap_or(shape.vocabulary >= MULTILINGUAL_VOCABULARY);
        let start = id("startoftranscript")?;
        Ok(Self {
            end: id("endoftext")?,
            start,
            no_speech: id("nospeech").or_else(|_| id("nocaptions"))?,
            previous: id("startofprev")?,
            transcribe: id("transcribe")?,
            no_timestamps: id("notimestamps")?,
            languages: (start + 1..id("translate")?).filter(|_| is_multilingual).collect(),
            unspoken: unspoken.into_iter().flatten().filter_map(Value::as_u64).flat_map(u32::try_from).collect(),
            longest_prompt: shape.text_positions / 2 - 8,
            tokenizer,
        })
    }

    /// `None` for a model that knows only English, which takes no such token.
    pub(super) fn language(&self, code: &str) -> Result<Option<u32>, String> {
        match self.tokenizer.token_to_id(&format!("<|{code}|>")).filter(|id| self.languages.contains(id)) {
            None if !self.languages.is_empty() => Err(format!("does not know the language `{code}`")),
            None if code != "en" => Err(format!("knows only English, not `{code}`")),
            token => Ok(token),
        }
    }

    /// What the decoder reads before it writes. It leaves at least half of the decoder's positions free.
    pub(super) fn opening(&self, names: &[String], language: Option<u32>) -> Vec<u32> {
        let prompt = hint::prompt(names).and_then(|prompt| self.tokenizer.encode(format!(" {prompt}"), false).ok());
        let mut opening = Vec::new();
        if let Some(prompt) = prompt {
            opening.push(self.previous);
            opening.extend(prompt.get_ids().iter().filter(|id| **id < self.end).take(self.longest_prompt));
        }
        opening.push(self.start);
        opening.extend(language.into_iter().flat_map(|language| [language, self.transcribe]));
        opening.push(self.no_timestamps);
        opening
    }

    pub(super) fn text(&self, tokens: &[u32]) -> String {
        self.tokenizer.decode(tokens, true).unwrap_or_default().replace(char::REPLACEMENT_CHARACTER, "").trim().into()
    }
}
