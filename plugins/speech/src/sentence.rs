//! One spoken sentence, built from pieces, with the punctuation mended around what was left out.

use crate::{
    glyph::{ends_with_stop, is_closer, is_full_stop, is_invisible, is_unspaced, listed},
    piece::{self, Piece},
    technical,
};

/// English words that cannot be left hanging, so that a gap after one takes the stand-in.
const NEEDS_OBJECT: &str = "about add and are at by call check contact copy delete download edit email from in install into is \
    like of on open or read run see set to try type under use using via visit was with";
const EMOTICONS: &str = ":D ;D :P ;P :O :3 :-D :-P xD o_o T_T";
const ENTITIES: [(&str, &str); 6] =
    [("&amp;", "&"), ("&nbsp;", " "), ("&quot;", "\""), ("&#39;", "'"), ("&lt;", ""), ("&gt;", "")];

pub struct Sentence<'a> {
    stand_in: &'a str,
    spoken: String,
    /// The words as written, from which a line of code is recognised.
    bare: String,
    /// A space is due before the next word.
    is_spaced: bool,
    /// Something was taken out since the last word.
    after_gap: bool,
    left_out: bool,
}

pub struct Said {
    /// Empty when nothing in it can be spoken.
    pub text: String,
    pub left_out: bool,
}

impl<'a> Sentence<'a> {
    pub fn new(stand_in: &'a str) -> Self {
        Self {
            stand_in,
            spoken: String::new(),
            bare: String::new(),
            is_spaced: false,
            after_gap: false,
            left_out: false,
        }
    }

    pub fn push(&mut self, piece: &Piece) {
        match *piece {
            Piece::Space => {
                self.is_spaced = true;
                self.bare.push(' ');
            }
            Piece::Word(word) => {
                self.bare.push_str(word);
                self.word(word);
            }
            Piece::InlineCode(code) if is_plain(code) => self.say(code),
            Piece::Link(mut text) => {
                // A link's text has no `]`, so this goes one level deep.
                while let Some((piece, length)) = piece::next(text, true) {
                    self.push(&piece);
                    text = &text[length..];
                }
                self.left_out = true;
            }
            Piece::Syntax => {
                self.bare.push('{');
                self.gap();
            }
            Piece::InlineCode(_) | Piece::Detail => self.gap(),
            Piece::Decoration => self.after_gap = true,
        }
    }

    /// Takes the sentence, leaving an empty one.
    pub fn finish(&mut self) -> Said {
        let Self { spoken, bare, left_out, .. } = std::mem::replace(self, Self::new(self.stand_in));
        let is_code = technical::is_statement(bare.trim());
        let has_words = spoken.contains(char::is_alphanumeric);
        Said { text: if has_words && !is_code { spoken } else { String::new() }, left_out: left_out || is_code }
    }

    fn word(&mut self, written: &str) {
        let word = unescape(written);
        let body = word.trim_start_matches(|c| "\"'(“‘«„¿¡*_~".contains(c));
        // `~/notes` keeps its slash, and so is still a path.
        let core = body.trim_end_matches(|c| is_closer(c) || is_full_stop(c) || ",;:".contains(c));
        let (opening, closing) = (&word[..word.len() - body.len()], &body[core.len()..]);
        let is_shortcode = closing.starts_with(':')
            && core
                .strip_prefix(':')
                .is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || "_+-:".contains(c)));
        let is_face = word.starts_with([':', ';']) && word.contains([')', '(', '/']) && word.len() <= 3;

        if is_shortcode || is_face || listed(EMOTICONS, core) {
            self.after_gap = true;
            self.say(&closing.replace(|c| !is_full_stop(c) && c != ',', ""));
        } else if technical::is_word(core.strip_prefix('@').unwrap_or(core)) {
            self.say(&without_marks(opening));
            self.gap();
            // The bracket that closes a call goes with the call.
            let calls = core.matches('(').count().saturating_sub(core.matches(')').count());
            self.say(&without_marks(&closing.replacen(')', "", calls)));
        } else if word == "*" && self.spoken.ends_with(|c: char| c.is_ascii_digit()) {
            self.say("×");
        } else if core.contains(char::is_alphanumeric) || is_sign(core) {
            let is_tag = core.starts_with(['@', '#']) && core[1..].starts_with(char::is_alphabetic);
            let is_arithmetic = !core.contains(char::is_alphabetic) && !core.contains("**");
            let core = if is_arithmetic { core.replace('*', "×") } else { core[usize::from(is_tag)..].to_owned() };
            self.say(&without_marks(&[opening, &core, closing].concat()));
        } else {
            self.after_gap |= !core.is_empty();
            self.say(&without_marks(&[opening, closing].concat()));
        }
    }

    fn gap(&mut self) {
        let previous = self.spoken.rsplit(' ').next().unwrap_or_default();
        if self.is_spaced && listed(NEEDS_OBJECT, previous) {
            self.say(self.stand_in);
        }
        self.left_out = true;
        self.after_gap = true;
    }

    fn say(&mut self, mut text: &str) {
        if self.after_gap {
            text = self.mend(text);
        }
        if text.is_empty() {
            return;
        }
        let joins_words = self.after_gap && text.starts_with(|c: char| c.is_alphanumeric() && !is_unspaced(c));
        if (self.is_spaced || joins_words && !self.spoken.ends_with(['(', '"', '“'])) && !self.spoken.is_empty() {
            self.spoken.push(' ');
        }
        self.spoken.push_str(text);
        self.after_gap &= !text.contains(char::is_alphanumeric);
        self.is_spaced = false;
    }

    /// Closes up the punctuation on both sides of a gap, and returns what is left of `text`.
    fn mend<'t>(&mut self, mut text: &'t str) -> &'t str {
        for (open, close) in [('(', ')'), ('"', '"'), ('“', '”'), ('\'', '\'')] {
            if self.spoken.ends_with(open)
                && !self.is_spaced
                && let Some(rest) = text.strip_prefix(close)
            {
                self.spoken.pop();
                self.spoken.truncate(self.spoken.trim_end().len());
                text = rest;
            }
        }
        let is_mark = |c| is_full_stop(c) || ",;:)，、".contains(c);
        if self.spoken.is_empty() {
            return text.trim_start_matches(is_mark);
        }
        if text.starts_with(is_mark) && !text.contains(char::is_alphanumeric) {
            self.spoken.truncate(self.spoken.trim_end_matches([',', ';', ':', ' ', '，', '：']).len());
            self.is_spaced = false;
        }
        text
    }
}

/// Gives a line the full stop that makes a speech engine pause after it.
pub fn close(text: &mut String) {
    text.truncate(text.trim_end_matches([':', '：', ' ', '-', '–', '—']).len());
    if !text.is_empty() && !ends_with_stop(text) && !text.ends_with([',', ';', '，']) {
        text.push(if text.ends_with(|c| matches!(c, '\u{3040}'..='\u{9fff}')) { '。' } else { '.' });
    }
}

/// Inline code that is only a word or a number, such as `timeout` or `8080`.
fn is_plain(code: &str) -> bool {
    let is_word = code.chars().all(char::is_alphabetic) && code.contains(|c| "aeiouyAEIOUY".contains(c));
    (is_word || code.parse::<u32>().is_ok()) && !technical::is_word(code)
}

/// A lone symbol that is read as a word or a pause. Longer runs of symbols are rules, arrows and operators.
fn is_sign(core: &str) -> bool {
    let mut chars = core.chars();
    chars.next().is_some_and(|c| !c.is_ascii() || "+-=<>&%$/".contains(c)) && chars.all(|c| !c.is_ascii())
}

fn without_marks(text: &str) -> String {
    text.replace(['*', '_', '~', '`', '[', ']', '\\'], "")
}

fn unescape(written: &str) -> String {
    let mut word = String::with_capacity(written.len());
    let mut chars = written.chars().filter(|&c| !is_invisible(c)).peekable();
    while let Some(c) = chars.next() {
        if c != '\\' || !chars.peek().is_some_and(|next| "*_~.#-!>$".contains(*next)) {
            word.push(c);
        }
    }
    if word.contains('&') {
        ENTITIES.iter().fold(word, |word, (entity, meaning)| word.replace(entity, meaning))
    } else {
        word
    }
}
