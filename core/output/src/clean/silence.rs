//! Holds back the first segments for as long as the reply may be nothing but a silence token.

use std::{mem, sync::LazyLock};

use regex::Regex;

use super::Ending;
use crate::text::pattern;

/// In bytes.
const MOST_HELD: usize = 1024;

/// Markdown, brackets, quotes, punctuation, emoji and a fence's language.
const DRESS: &str = r"(?:```[a-z]+\r?(?:\n|$)|[^\p{L}\p{N}])*";
/// A speaker's name or a JSON key.
const LABEL: &str = r#"[\p{L}\p{N}]+[*_"\]]*:"#;
const NO_REPLY: &str = r"(?i:no\\?_reply)";
/// Words that could be an answer, as in "No reply." or "Empty.", count only in capitals or brackets.
const OTHER_TOKENS: &str = concat!(
    r"(?i:heartbeat\\?_ok)|NO[ -]?REPLY|HEARTBEAT[ -]OK",
    r"|[(\[<] ?(?i:empty(?: reply| response| message)?|no reply|no response|silent) ?[)\]>]"
);

static SILENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!("^{DRESS}(?:{LABEL}{DRESS}{NO_REPLY}{DRESS}|(?:(?:{NO_REPLY}|{OTHER_TOKENS}){DRESS})+)$"))
});
static BEFORE_TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{DRESS}(?:{LABEL}{DRESS})?$")));

#[derive(Default)]
pub struct SilenceGate {
    held: Vec<String>,
    open: bool,
}

impl SilenceGate {
    /// Whether any segment has passed.
    pub fn is_open(&self) -> bool {
        self.open
    }

    /// The segments that may pass now.
    pub fn push(&mut self, segment: String) -> Vec<String> {
        if self.open {
            return vec![segment];
        }
        let text = self.held.concat() + &segment;
        let (silent, has_room) = (SILENCE.is_match(&text), text.len() <= MOST_HELD);
        // A model that repeats its token without end stays silent, and the repeats need not be kept.
        if has_room || !silent || !SILENCE.is_match(&self.held.concat()) {
            self.held.push(segment);
        }
        self.open = !(silent || (has_room && BEFORE_TOKEN.is_match(&text)));
        if self.open { mem::take(&mut self.held) } else { Vec::new() }
    }

    /// The segments still to release, and how the reply ended.
    pub fn finish(self) -> (Vec<String>, Ending) {
        if SILENCE.is_match(&self.held.concat()) {
            (Vec::new(), Ending::ChoseSilence)
        } else if self.open || !self.held.is_empty() {
            (self.held, Ending::Reply)
        } else {
            (Vec::new(), Ending::Empty)
        }
    }
}
