//! Reads a reply from its start, line by line. A sentence joins the script only when no later text can change it.

use greenroom_plugin::Shaped;

use crate::{
    Settings,
    glyph::{ends_with_stop, is_closer, is_wide_stop, listed},
    line::{self, Line},
    piece::{self, Piece},
    script::Script,
    sentence::{self, Sentence},
};

/// The dot after these does not end a sentence.
const ABBREVIATIONS: &str = "approx bzw ca cf dr e.g fig i.e jr mme mr mrs ms mt nr prof sr sra st u.k u.s vs z.b";

pub fn read(settings: &Settings, text: &str, is_complete: bool) -> Shaped {
    let mut reader = Reader { settings, script: Script::new(settings), rest: text, is_complete, in_list: false };
    while !reader.rest.is_empty() && !reader.script.is_cut && reader.line().is_some() {}
    reader.script.finish(is_complete)
}

struct Reader<'a> {
    settings: &'a Settings,
    script: Script<'a>,
    rest: &'a str,
    is_complete: bool,
    in_list: bool,
}

impl Reader<'_> {
    /// Reads one line, and any block that opens on it. `None` means that it must wait for more text.
    fn line(&mut self) -> Option<()> {
        let line = self.rest.split('\n').next()?;
        let Line::Prose { text, is_item, is_heading } = line::classify(line, self.in_list) else {
            self.skip_line();
            return Some(());
        };
        if line::is_item_number(text.trim_end()) && line.len() == self.rest.len() && !self.is_complete {
            return None;
        }
        if !text.is_empty() {
            self.in_list = is_item || self.in_list && line.starts_with([' ', '\t']);
        }
        self.rest = &self.rest[line.len() - text.len()..];
        self.prose(is_item || is_heading)
    }

    fn prose(&mut self, is_marked: bool) -> Option<()> {
        let mut sentence = Sentence::new(&self.settings.stand_in);
        while !self.rest.is_empty() && !self.rest.starts_with('\n') && !self.script.is_cut {
            let (piece, length) = piece::next(self.rest, self.is_complete)?;
            self.rest = &self.rest[length..];
            // A row of a table that has no outer bars, or a shell pipeline.
            if matches!(piece, Piece::Word("|")) {
                self.skip_line();
                return Some(());
            }
            sentence.push(&piece);
            if matches!(piece, Piece::Word(word) if ends_sentence(word, self.rest)) {
                self.script.add(sentence.finish());
            }
        }
        let next_line = self.rest.strip_prefix('\n');
        if next_line.is_none() && !self.is_complete {
            return None;
        }
        let mut said = sentence.finish();
        if is_marked || next_line.is_some() || said.left_out || self.script.left_out {
            sentence::close(&mut said.text);
        }
        self.script.add(said);
        self.rest = next_line.unwrap_or_default();
        Some(())
    }

    fn skip_line(&mut self) {
        self.script.left_out = true;
        self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
    }
}

fn ends_sentence(word: &str, rest: &str) -> bool {
    let is_abbreviation = word.strip_suffix('.').is_some_and(|stem| {
        let stem = stem.trim_start_matches(|c: char| !c.is_alphanumeric());
        listed(ABBREVIATIONS, stem) || stem.chars().count() == 1 && stem.starts_with(char::is_uppercase)
    });
    word.trim_end_matches(is_closer).ends_with(is_wide_stop)
        || ends_with_stop(word) && !is_abbreviation && rest.chars().next().is_none_or(char::is_whitespace)
}
