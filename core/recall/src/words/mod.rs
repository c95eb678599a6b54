//! From text to the terms by which it is found.

mod common;
mod fold;

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;

use self::{common::Common, fold::fold};

/// Longer words are data, such as hashes, and have no stem.
const MAX_STEMMED_BYTES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Term {
    /// A hash, so that the index holds no text.
    pub(crate) key: u64,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// Such as `INC-4821`, `v2.3.1` or `max_retries`: whoever writes one means exactly that.
    Identifier,
    /// It has a capital, and does not open a sentence.
    Name,
    Word,
    /// It says little about the subject: "know", "thing", or one Chinese character of several.
    Weak,
}

/// The share of their words that two texts have in common, from 0 to 1, whatever the order, case and inflection.
///
/// Unlike a search, this counts small words too: "likes tea" is not "does not like tea".
pub fn overlap(one: &str, other: &str) -> f32 {
    let [one, other] = [one, other].map(|text| read(text, true).iter().map(|term| term.key).collect::<HashSet<_>>());
    let shared = one.intersection(&other).count();
    shared as f32 / (one.len() + other.len() - shared).max(1) as f32
}

pub(crate) fn terms(text: &str) -> Vec<Term> {
    read(text, false)
}

fn read(text: &str, keeps_stop_words: bool) -> Vec<Term> {
    let mut reader = Reader { terms: Vec::new(), stemmer: Stemmer::create(Algorithm::English), keeps_stop_words };
    let text = fold(text);
    let mut rest = &*text;
    let mut opens_sentence = true;
    while let Some(first) = rest.chars().next() {
        let length = if is_unspaced(first) {
            let length = rest.find(|next| !is_unspaced(next)).unwrap_or(rest.len());
            reader.unspaced(&rest[..length]);
            length
        } else if first.is_alphanumeric() {
            let length = token_length(rest);
            reader.token(&rest[..length], first.is_uppercase() && !opens_sentence);
            opens_sentence = false;
            length
        } else {
            opens_sentence |= matches!(first, '.' | '!' | '?' | '\n');
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    reader.terms
}

struct Reader {
    terms: Vec<Term>,
    stemmer: Stemmer,
    keeps_stop_words: bool,
}

impl Reader {
    /// A compound counts whole and in its parts, so `INC-4821` is found by `inc4821` and by `4821`.
    fn token(&mut self, token: &str, is_name: bool) {
        let token = token.to_lowercase().replace('ς', "σ");
        let token = match token.rsplit_once('\'') {
            Some((_, "t")) => "not",
            Some((word, "s" | "d" | "m" | "ll" | "re" | "ve")) => word,
            _ => &token,
        };
        let token = token.replace(',', "");
        let has_digit = token.contains(|it: char| it.is_ascii_digit());
        if token.contains(is_joiner) {
            token.split(is_joiner).for_each(|part| self.part(part, false));
            match has_digit || token.contains(['_', '.', '@']) {
                true => self.push(&joined(&token), Kind::Identifier),
                false => self.word(&joined(&token), false),
            }
        } else if has_digit && token.len() >= 5 {
            self.push(&token, Kind::Identifier);
            self.halves(&token);
        } else {
            self.part(&token, is_name);
        }
    }

    fn part(&mut self, part: &str, is_name: bool) {
        self.word(part, is_name);
        self.halves(part);
    }

    /// `7pm` is also `7 pm`. A hash, which changes between letters and digits many times, has no parts.
    fn halves(&mut self, word: &str) {
        let opens_with_digit = word.starts_with(|it: char| it.is_ascii_digit());
        let is_like_first = |it: char| it.is_ascii_digit() == opens_with_digit;
        if let Some((first, second)) = word.find(|it| !is_like_first(it)).map(|at| word.split_at(at))
            && !second.contains(is_like_first)
        {
            self.word(first, false);
            self.word(second, false);
        }
    }

    /// A capital within a sentence tells Will from "will".
    fn word(&mut self, word: &str, is_name: bool) {
        let kind = match Common::of(word) {
            Some(Common::Stop) if !self.keeps_stop_words => return,
            _ if is_name => Kind::Name,
            Some(_) => Kind::Weak,
            None => Kind::Word,
        };
        if word.len() <= MAX_STEMMED_BYTES && word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            let stem = self.stemmer.stem(word);
            self.push(&stem, kind);
        } else {
            self.push(word, kind);
        }
    }

    /// Where no spaces show the words, each pair of neighbours stands for one. A Chinese character may be a word too.
    fn unspaced(&mut self, run: &str) {
        let mut previous = None;
        for (at, character) in run.char_indices() {
            let end = at + character.len_utf8();
            if let Some(start) = previous.replace(at) {
                self.push(&run[start..end], Kind::Word);
            }
            if end - at == run.len() {
                self.push(run, Kind::Word);
            } else if is_han(character) {
                self.push(&run[at..end], Kind::Weak);
            }
        }
    }

    fn push(&mut self, term: &str, kind: Kind) {
        let mut hasher = DefaultHasher::new();
        term.hash(&mut hasher);
        self.terms.push(Term { key: hasher.finish(), kind });
    }
}

/// Letters and digits, with the single signs that join them, and the signs that end `C++` and `C#`.
fn token_length(text: &str) -> usize {
    let is_part = |it: char| (it.is_alphanumeric() || is_combining_mark(it)) && !is_unspaced(it);
    let mut length = 0;
    loop {
        length += text[length..].find(|it| !is_part(it)).unwrap_or(text.len() - length);
        let (token, rest) = text.split_at(length);
        let digits_next = || rest.bytes().skip(1).take_while(u8::is_ascii_digit).count();
        match rest.chars().next() {
            Some(sign) if is_joiner(sign) && rest[1..].starts_with(is_part) => length += 1,
            Some(',') if token.ends_with(|it: char| it.is_ascii_digit()) && digits_next() == 3 => length += 1,
            Some('+') if length == 1 && rest.starts_with("++") => return length + 2,
            Some('#') if length == 1 => return length + 1,
            _ => return length,
        }
    }
}

/// Without its signs, but for a mark between digits, where 1.23 is not 12.3. And v1.2 is 1.2.
fn joined(compound: &str) -> String {
    let version = compound.strip_prefix('v').filter(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
    let mut whole = String::new();
    for part in version.unwrap_or(compound).split(is_joiner) {
        if whole.ends_with(|it: char| it.is_ascii_digit()) && part.starts_with(|it: char| it.is_ascii_digit()) {
            whole.push('.');
        }
        whole.push_str(part);
    }
    whole
}

fn is_joiner(sign: char) -> bool {
    matches!(sign, '-' | '_' | '.' | '/' | ':' | '@' | '\'')
}

fn is_han(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// Chinese, Japanese, Thai, Lao, Burmese and Khmer; and Korean, which writes its particles on to its words.
fn is_unspaced(character: char) -> bool {
    is_han(character)
        || matches!(character, '\u{3041}'..='\u{30fa}' | 'ー' | '々' | '\u{ac00}'..='\u{d7a3}')
        || matches!(character, '\u{e01}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17d3}')
}
