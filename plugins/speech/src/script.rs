//! All that is said of one reply: its sentences up to the limit, then at most one closing phrase.

use greenroom_plugin::Shaped;

use crate::{
    Settings,
    glyph::{is_closer, is_wide_stop},
    sentence::{self, Said},
};

pub struct Script<'a> {
    settings: &'a Settings,
    text: String,
    chars: usize,
    pub left_out: bool,
    pub is_cut: bool,
}

impl<'a> Script<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, text: String::new(), chars: 0, left_out: false, is_cut: false }
    }

    pub fn add(&mut self, said: Said) {
        self.left_out |= said.left_out;
        if said.text.is_empty() || self.is_cut {
            return;
        }
        let chars = self.chars + self.separator().len() + said.text.chars().count();
        self.is_cut = chars > self.settings.max_chars;
        if !self.is_cut {
            self.append(&said.text);
            self.chars = chars;
        } else if self.text.is_empty() {
            // One character is kept for the full stop.
            self.text = opening(&said.text, self.settings.max_chars.saturating_sub(1)).to_owned();
            sentence::close(&mut self.text);
        }
    }

    pub fn finish(mut self, is_complete: bool) -> Shaped {
        let phrase = match (self.is_cut, self.left_out && is_complete) {
            (true, _) => self.settings.rest_phrase.as_str(),
            (false, true) => &self.settings.detail_phrase,
            (false, false) => "",
        };
        if !phrase.is_empty() {
            self.append(phrase);
        }
        Shaped { text: self.text, end: self.is_cut }
    }

    fn append(&mut self, sentence: &str) {
        self.text.extend([self.separator(), sentence]);
    }

    fn separator(&self) -> &'static str {
        if self.text.is_empty() || self.text.trim_end_matches(is_closer).ends_with(is_wide_stop) { "" } else { " " }
    }
}

/// As much of an overlong sentence as fits: up to a comma in its later half, or else a whole word.
fn opening(sentence: &str, max_chars: usize) -> &str {
    let fits = sentence.char_indices().nth(max_chars).map_or(sentence.len(), |(at, _)| at);
    let head = &sentence[..fits];
    let clause = [", ", "; ", "，", "、"].iter().filter_map(|mark| head.rfind(mark)).max().filter(|&at| at > fits / 2);
    let word = if sentence[fits..].starts_with(' ') { None } else { head.rfind(' ') };
    head[..clause.or(word).unwrap_or(fits)].trim_end_matches([',', ';'])
}
