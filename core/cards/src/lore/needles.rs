//! Every word that any key looks for, found in one pass over a text.

use std::collections::HashMap;

use aho_corasick::AhoCorasick;

use crate::work::Work;

pub type Needle = usize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sighting {
    pub needle: Needle,
    pub is_whole: bool,
}

#[derive(Default)]
pub struct NeedleList(HashMap<(String, bool), Needle>);

pub struct Needles {
    /// Each with whether it minds case, and the needle of each of its words.
    searchers: Vec<(AhoCorasick, bool, Vec<Needle>)>,
    pub count: usize,
}

impl NeedleList {
    pub fn add(&mut self, word: &str, minds_case: bool) -> Needle {
        let next = self.0.len();
        *self.0.entry((if minds_case { word.into() } else { fold(word) }, minds_case)).or_insert(next)
    }

    pub fn build(self) -> Result<Needles, String> {
        let mut searchers = Vec::new();
        for minds_case in [false, true] {
            let chosen = self.0.iter().filter(|((_, minds), _)| *minds == minds_case);
            let mut chosen: Vec<_> = chosen.map(|((word, _), &needle)| (needle, word)).collect();
            chosen.sort_unstable();
            let (needles, words): (Vec<_>, Vec<_>) = chosen.into_iter().unzip();
            if !words.is_empty() {
                searchers.push((AhoCorasick::new(words).map_err(|error| error.to_string())?, minds_case, needles));
            }
        }
        Ok(Needles { searchers, count: self.0.len() })
    }
}

impl Needles {
    pub fn find(&self, text: &str, work: &mut Work) -> Vec<Sighting> {
        let mut sightings = Vec::new();
        for (searcher, minds_case, needles) in &self.searchers {
            if !work.spend(text.len()) {
                break;
            }
            let folded = (!minds_case).then(|| fold(text));
            let text = folded.as_deref().unwrap_or(text);
            let found = searcher.find_overlapping_iter(text).take_while(|_| work.spend(4));
            sightings.extend(found.map(|found| Sighting {
                needle: needles[found.pattern().as_usize()],
                is_whole: is_whole(text, found.start(), found.end()),
            }));
        }
        sightings.sort_unstable();
        sightings.dedup();
        sightings
    }
}

/// Only ASCII makes a word longer, as in SillyTavern, so keys work in scripts without spaces.
pub fn is_whole(text: &str, start: usize, end: usize) -> bool {
    let is_word = |byte: Option<&u8>| byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    !is_word(text.as_bytes()[..start].last()) && !is_word(text.as_bytes().get(end))
}

/// Lower case, by way of upper case so that letters with two lower forms, such as sigma, become one.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_ascii() {
            folded.push(letter.to_ascii_lowercase());
            continue;
        }
        let mut upper = letter.to_uppercase();
        // Turkish dotless i is a letter of its own.
        let upper = upper.next().filter(|_| upper.len() == 0 && letter != 'ı');
        folded.extend(upper.unwrap_or(letter).to_lowercase());
    }
    folded
}
