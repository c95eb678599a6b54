//! Text to tokens and back, and the rule that only a chat template may write the model's control tokens.

use std::collections::HashSet;

use tokenizers::{
    DecodeStream, DecoderWrapper, ModelWrapper, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper, Tokenizer,
};

use super::files::TOKENIZER;

/// Breaking one marker can reveal another that overlapped it, but not many times over.
const MAX_DEFUSE_PASSES: usize = 8;

/// Turns tokens into text one at a time, holding back the bytes of an unfinished character.
pub(super) type Speller<'a> =
    DecodeStream<'a, ModelWrapper, NormalizerWrapper, PreTokenizerWrapper, PostProcessorWrapper, DecoderWrapper>;

pub(super) struct Vocabulary {
    tokenizer: Tokenizer,
    control_tokens: HashSet<u32>,
}

impl Vocabulary {
    pub(super) fn new(tokenizer_json: &[u8]) -> Result<Self, String> {
        let invalid = |error| format!("{TOKENIZER} is invalid: {error}");
        let mut tokenizer = Tokenizer::from_bytes(tokenizer_json).map_err(invalid)?;
        tokenizer.with_padding(None).with_truncation(None).map_err(invalid)?;
        // Markers such as Qwen's <tool_call> steer the model too, though they are not flagged as special.
        let control_tokens = (tokenizer.get_added_tokens_decoder().into_iter())
            .filter(|(_, token)| token.special || token.content.starts_with(['<', '[']))
            .map(|(id, _)| id)
            .collect();
        Ok(Self { tokenizer, control_tokens })
    }

    /// Puts a space inside whatever would be read as a control token. The tokenizer itself does the finding, so
    /// spellings that it would normalize into one are caught too.
    pub(super) fn defuse(&self, text: &str) -> tokenizers::Result<String> {
        Ok(self.defuse_and_count(text)?.0)
    }

    /// The tokens that `text` takes up in a prompt.
    pub(super) fn count(&self, text: &str) -> usize {
        self.defuse_and_count(text).map_or(text.len(), |(_, count)| count)
    }

    /// Control tokens in `prompt` are real ones.
    pub(super) fn encode(&self, prompt: &str) -> tokenizers::Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(prompt, false)?.get_ids().to_vec())
    }

    /// Control tokens are spelled out, because cleanup needs them to tell reasoning from the reply.
    pub(super) fn speller(&self) -> Speller<'_> {
        self.tokenizer.decode_stream(false)
    }

    pub(super) fn id(&self, token: &str) -> Option<u32> {
        self.tokenizer.token_to_id(token)
    }

    fn defuse_and_count(&self, text: &str) -> tokenizers::Result<(String, usize)> {
        let mut text = text.to_owned();
        for _ in 0..MAX_DEFUSE_PASSES {
            let encoding = self.tokenizer.encode(text.as_str(), false)?;
            let tokens = encoding.get_ids().iter().zip(encoding.get_offsets());
            let spans: Vec<_> = tokens.filter(|(id, _)| self.control_tokens.contains(id)).map(|(_, it)| *it).collect();
            if spans.is_empty() {
                return Ok((text, encoding.len()));
            }
            text = break_up(&text, &spans);
        }
        Err("a message keeps forming control tokens".into())
    }
}

/// Adds a space after the first visible character of each span. A span of one character becomes a space.
fn break_up(text: &str, spans: &[(usize, usize)]) -> String {
    let (mut broken, mut copied) = (String::new(), 0);
    for &(start, end) in spans {
        let (Some(before), Some(span)) = (text.get(copied..start), text.get(start..end)) else { continue };
        let (indent, marker) = span.split_at(span.len() - span.trim_start().len());
        let (first, rest) = marker.split_at(marker.ceil_char_boundary(1));
        broken.extend([before, indent, if rest.trim().is_empty() { "" } else { first }, " ", rest]);
        copied = end;
    }
    broken + &text[copied..]
}
