//! Text as plain lower-case words, and lists to look them up in.

use std::{collections::HashSet, sync::OnceLock};

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// The words of `text`, with a space before and after each. Contractions are spelled out. A pause is the word `,`, a
/// colon `:`, and the end of a sentence `.` or `?`. The name of a file or a channel stays one word.
pub fn fold(text: &str) -> String {
    let letters: Vec<char> = match text.is_ascii() {
        true => text.chars().map(|c| c.to_ascii_lowercase()).collect(),
        false => text.nfkd().flat_map(char::to_lowercase).filter_map(plain).collect(),
    };
    let (mut folded, mut word) = (String::with_capacity(text.len() + 16), String::new());
    folded.push(' ');
    for (at, &c) in letters.iter().enumerate() {
        let joins = || letters.get(at + 1).is_some_and(|next| next.is_alphanumeric());
        let belongs = match c {
            '\'' | '-' | '_' | ':' => !word.is_empty() && joins(),
            '.' => joins() && letters[..at].last() != Some(&'.'),
            '/' | '#' | '@' => joins(),
            _ => c.is_alphanumeric(),
        };
        if belongs {
            word.push(c);
            continue;
        }
        spell_out(&mut word, &mut folded);
        folded.push_str(match c {
            ',' | ';' | '-' | '—' | '–' | '(' | ')' | '|' | '→' | '✅' | '✔' | '✓' => ", ",
            '.' | '!' | '\n' => ". ",
            '?' => "? ",
            ':' => ": ",
            '&' => "and ",
            _ => "",
        });
    }
    spell_out(&mut word, &mut folded);
    folded
}

pub fn split(folded: &str) -> Vec<&str> {
    folded.split_ascii_whitespace().collect()
}

pub fn is_pause(word: &str) -> bool {
    matches!(word, "," | "." | "?" | ":")
}

/// The end of `words` that follows their last pause.
pub fn last_clause<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    words.rsplit(|word| is_pause(word)).next().unwrap_or_default()
}

/// Drops what does not show, and reads Cyrillic and Greek letters as the Latin ones that they look like.
fn plain(c: char) -> Option<char> {
    const ALIKE: [&str; 2] = ["авеіјкмнорстухѕԁαεικνορτυı", "abeijkmhopctyxsdaeikvoptui"];
    match c {
        _ if c.is_ascii() => Some(c),
        '’' | '‘' | 'ʼ' => Some('\''),
        '‐' => Some('-'),
        '\u{AD}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{180E}' | '\u{FEFF}' => None,
        '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{E0000}'..='\u{E007F}' => None,
        _ if is_combining_mark(c) => None,
        _ => Some(ALIKE[0].chars().zip(ALIKE[1].chars()).find(|pair| pair.0 == c).map_or(c, |pair| pair.1)),
    }
}

fn spell_out(word: &mut String, folded: &mut String) {
    let parts = match word.rsplit_once('\'') {
        None if word == "ive" => ["i", "have"],
        None if word == "im" => ["i", "am"],
        None if word == "whats" => ["what", "is"],
        None if word == "dont" => ["do", "not"],
        None => [word.as_str(), ""],
        Some((stem, "t")) => [stem.strip_suffix('n').unwrap_or(stem), "not"],
        Some((stem, "ve")) => [stem, "have"],
        Some((stem, "m")) => [stem, "am"],
        Some((stem, "re")) => [stem, "are"],
        Some((stem, "ll")) => [stem, "will"],
        Some(("dm", "d" | "ed")) => ["dmed", ""],
        Some(("ssh", "d" | "ed")) => ["sshed", ""],
        Some(("rsvp", "d" | "ed")) => ["rsvped", ""],
        Some((stem, "d")) => [stem, "would"],
        Some((stem @ ("it" | "that" | "here" | "there" | "what" | "everything" | "he" | "she"), "s")) => [stem, "is"],
        Some((stem, "s")) => [stem, "'s"],
        Some(_) => [word.as_str(), ""],
    };
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        folded.extend([part, " "]);
    }
    word.clear();
}

/// Words with spaces between them, indexed on first use.
pub struct List(&'static str, OnceLock<HashSet<&'static str>>);

impl List {
    pub const fn new(words: &'static str) -> Self {
        Self(words, OnceLock::new())
    }

    pub fn has(&self, word: &str) -> bool {
        self.1.get_or_init(|| self.0.split_ascii_whitespace().collect()).contains(word)
    }

    /// Also in the plural.
    pub fn has_noun(&self, word: &str) -> bool {
        self.has(word) || ["s", "es"].iter().any(|ending| word.strip_suffix(ending).is_some_and(|one| self.has(one)))
    }

    pub fn any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.has(word))
    }

    pub fn any_noun(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.has_noun(word))
    }

    /// `words` without those of this list that they end in.
    pub fn trim_end<'a>(&self, words: &'a [&'a str]) -> &'a [&'a str] {
        &words[..words.iter().rposition(|word| !self.has(word)).map_or(0, |at| at + 1)]
    }
}

/// Whether `words` hold one of `phrases`, which have commas between them.
pub fn has_phrase(words: &[&str], phrases: &str) -> bool {
    phrases.split(',').any(|phrase| (0..words.len()).any(|at| begins(&words[at..], phrase)))
}

pub fn begins(words: &[&str], phrase: &str) -> bool {
    let mut words = words.iter();
    phrase.split_ascii_whitespace().all(|part| words.next() == Some(&part))
}

/// Declares each as a static [`List`].
macro_rules! lists {
    ($($(#[$doc:meta])* $visibility:vis $name:ident = $words:literal;)*) => {
        $($(#[$doc])* $visibility static $name: $crate::words::List = $crate::words::List::new($words);)*
    };
}
pub(crate) use lists;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_and_disguise_do_not_change_the_words() {
        assert_eq!(fold("I’ve **saved** a.txt — didn't I?"), " i have saved a.txt , did not i ? ");
        assert_eq!(fold("ＳＹＳ\u{200B}ТЕМ 𝐩𝐫ó𝐦𝐩𝐭...and .env"), " system prompt . . . and .env ");
    }
}
