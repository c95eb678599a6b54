//! What an operator can set in `fleet.yaml`.

use serde::Deserialize;

use crate::text::{Text, Token};
use crate::words::Word;

/// The router, which is its settings.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a map with `closures` or `ordinary_names`")]
pub struct BuiltinRouter {
    /// Further phrases that end a conversation.
    pub(crate) closures: Vec<Phrase>,
    /// Further names that are also everyday words, and so need clearer signs of an address.
    pub(crate) ordinary_names: Vec<Phrase>,
}

/// One or more words or emoji, without punctuation.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Phrase(Vec<Word>);

impl Phrase {
    /// Its length, if `tokens` start with it.
    pub(crate) fn leads(&self, tokens: &[Token]) -> Option<usize> {
        let head = tokens.get(..self.0.len())?;
        head.iter().map(|token| token.word).eq(self.0.iter().copied()).then_some(head.len())
    }
}

impl TryFrom<String> for Phrase {
    type Error = String;

    fn try_from(phrase: String) -> Result<Self, String> {
        let text = Text::plain(&phrase);
        let words: Vec<_> = text.tokens.iter().filter(|token| token.has_meaning()).map(|token| token.word).collect();
        if words.is_empty() {
            return Err(format!("`{phrase}` has no word or emoji, so it would never match; remove it"));
        }
        Ok(Self(words))
    }
}
