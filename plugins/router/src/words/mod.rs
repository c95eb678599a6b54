//! Word lists, hashed and sorted by the compiler so that a fresh instance has nothing to build.

use crate::text::Token;

/// Declares a [`WordSet`]. Entries are in lower case and apart by white space; `_` joins the words of a phrase.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident = $list:literal) => {
        $(#[$doc])*
        pub static $name: $crate::words::WordSet = $crate::words::WordSet {
            entries: &$crate::words::sorted::<{ $crate::words::measure($list).0 }>($list),
            longest: $crate::words::measure($list).1,
        };
    };
}

pub mod chatter;
pub mod everyday;
pub mod grammar;
pub mod speaking;

/// The hash of a folded word or phrase. Names are compared by their spelling, never by this.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Word(u32);

impl Word {
    pub const NONE: Self = Self(0x811c_9dc5);

    /// FNV-1a. A letter held for three or more counts once, so that `heyyy` is `hey`.
    pub const fn of(bytes: &[u8]) -> Self {
        let (mut hash, mut at) = (Self::NONE.0, 0);
        while at < bytes.len() {
            let byte = bytes[at];
            let mut run = 1;
            while byte.is_ascii_lowercase() && at + run < bytes.len() && bytes[at + run] == byte {
                run += 1;
            }
            hash = (hash ^ byte as u32).wrapping_mul(0x0100_0193);
            at += if run > 2 { run } else { 1 };
        }
        Self(hash)
    }

    const fn then(self, next: Self) -> Self {
        Self(self.0.rotate_left(13).wrapping_mul(0x9e37_79b1) ^ next.0)
    }
}

pub struct WordSet {
    entries: &'static [u32],
    /// Words in its longest phrase.
    longest: usize,
}

impl WordSet {
    pub fn has(&self, word: Word) -> bool {
        self.entries.binary_search(&word.0).is_ok()
    }

    /// The length of the longest entry that `tokens` start with.
    pub fn leads(&self, tokens: &[Token]) -> Option<usize> {
        let mut phrase: Option<Word> = None;
        let mut found = None;
        for (index, token) in tokens.iter().take(self.longest).enumerate() {
            let longer = phrase.map_or(token.word, |phrase| phrase.then(token.word));
            if self.has(longer) {
                found = Some(index + 1);
            }
            phrase = Some(longer);
        }
        found
    }

    /// What is left of `tokens` without the longest entry that they end with.
    pub fn strip_end<'a>(&self, tokens: &'a [Token]) -> Option<&'a [Token]> {
        (1..=self.longest.min(tokens.len())).rev().find_map(|len| {
            let (rest, tail) = tokens.split_at(tokens.len() - len);
            self.has(tail.iter().map(|token| token.word).reduce(Word::then)?).then_some(rest)
        })
    }
}

/// The number of entries in a list, and of words in its longest.
const fn measure(list: &str) -> (usize, usize) {
    let (mut rest, mut entries, mut longest) = (list.as_bytes(), 0, 0);
    while let Some((_, words, after)) = next_entry(rest) {
        (rest, entries) = (after, entries + 1);
        if words > longest {
            longest = words;
        }
    }
    (entries, longest)
}

const fn sorted<const N: usize>(list: &str) -> [u32; N] {
    let (mut rest, mut entries, mut len) = (list.as_bytes(), [0; N], 0);
    while let Some((entry, _, after)) = next_entry(rest) {
        let mut at = len;
        while at > 0 && entries[at - 1] > entry.0 {
            entries[at] = entries[at - 1];
            at -= 1;
        }
        entries[at] = entry.0;
        (rest, len) = (after, len + 1);
    }
    entries
}

/// The first entry of a list, its length in words, and the rest of the list.
const fn next_entry(list: &[u8]) -> Option<(Word, usize, &[u8])> {
    let (mut rest, mut entry, mut words) = (list.trim_ascii_start(), Word::NONE, 0);
    while !rest.is_empty() {
        let mut len = 0;
        while len < rest.len() && !matches!(rest[len], b' ' | b'\n' | b'_') {
            len += 1;
        }
        let (word, after) = rest.split_at(len);
        entry = if words == 0 { Word::of(word) } else { entry.then(Word::of(word)) };
        words += 1;
        match after {
            [b'_', more @ ..] => rest = more,
            _ => return Some((entry, words, after)),
        }
    }
    None
}
