//! Finds the fleet's names and summons in a message, as whole words.

use std::ops::Range;

use crate::text::{Kind, Text, Token};

/// Every name, sorted, so that a search costs about the same for a thousand bots as for three.
pub struct Names<'a> {
    /// The folded names end to end, each with a space after every word.
    keys: String,
    pub entries: Vec<Entry<'a>>,
}

pub struct Entry<'a> {
    pub owner: Owner,
    /// As the operator wrote it.
    pub name: &'a str,
    key: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Candidate(usize),
    OtherBot,
    Summons,
}

/// A name in the text.
pub struct Found {
    pub tokens: Range<usize>,
    /// The first of the entries with this spelling.
    pub entry: usize,
    pub is_summons: bool,
    /// It carries an `'s` or the like.
    pub possessive: bool,
}

impl<'a> Names<'a> {
    pub fn new(names: impl Iterator<Item = (Owner, &'a String)>) -> Self {
        let (mut keys, mut entries) = (String::with_capacity(128), Vec::with_capacity(16));
        let mut text = Text::default();
        for (owner, name) in names {
            text.set_plain(name);
            let start = keys.len();
            let len = text.tokens.iter().rposition(|token| !token.ends_sentence()).map_or(0, |last| last + 1);
            for token in text.tokens[..len].iter().filter(|token| token.kind != Kind::Joiner) {
                keys.push_str(text.spelling(token));
                keys.push(' ');
            }
            if keys.len() > start {
                entries.push(Entry { owner, name, key: start..keys.len() });
            }
        }
        // The position breaks ties, which keeps a bot's names in their order.
        entries.sort_unstable_by_key(|entry| (&keys[entry.key.clone()], entry.key.start));
        Self { keys, entries }
    }

    /// In the order of the text. Where names overlap, the longest wins.
    pub fn find(&self, text: &Text) -> Vec<Found> {
        let (mut found, mut probe, mut at) = (Vec::new(), String::with_capacity(32), 0);
        while at < text.tokens.len() {
            let name = self.longest_at(text, at, &mut probe);
            at = name.as_ref().map_or(at + 1, |name| name.tokens.end);
            found.extend(name);
        }
        // "ada/bram" is a list, but "src/ada" is a path.
        let slashed = |left: &Found, right: &Found| {
            left.tokens.end + 1 == right.tokens.start && text.spelling(&text.tokens[left.tokens.end]) == "/"
        };
        let mut whole = Vec::with_capacity(found.len());
        for chain in found.chunk_by(slashed) {
            let is_whole = stands_alone(text, chain[0].tokens.start..chain[chain.len() - 1].tokens.end);
            whole.extend(chain.iter().map(|_| is_whole));
        }
        let mut whole = whole.into_iter();
        found.retain(|_| whole.next() == Some(true));
        found
    }

    /// The entries spelled as `first` is.
    pub fn namesakes(&self, first: usize) -> impl Iterator<Item = &Entry<'a>> {
        let key = self.key(&self.entries[first]);
        self.entries[first..].iter().take_while(move |entry| self.key(entry) == key)
    }

    fn longest_at(&self, text: &Text, start: usize, probe: &mut String) -> Option<Found> {
        probe.clear();
        let mut longest = None;
        for (index, token) in text.tokens.iter().enumerate().skip(start) {
            if token.kind == Kind::Joiner && index > start {
                continue;
            }
            let spelling = text.spelling(token);
            let stem = ["'s", "'ll", "'d"].iter().find_map(|suffix| spelling.strip_suffix(suffix));
            let len = probe.len();
            let mut goes_on = false;
            for (word, possessive) in stem.map(|stem| (stem, true)).into_iter().chain([(spelling, false)]) {
                probe.truncate(len);
                probe.push_str(word);
                probe.push(' ');
                let entry = self.entries.partition_point(|entry| self.key(entry) < probe.as_str());
                let nearest = self.entries.get(entry).filter(|entry| self.key(entry).starts_with(probe.as_str()));
                goes_on = nearest.is_some();
                if let Some(exact) = nearest.filter(|entry| entry.key.len() == probe.len()) {
                    let is_summons = exact.owner == Owner::Summons;
                    longest = Some(Found { tokens: start..index + 1, entry, is_summons, possessive });
                }
            }
            if !goes_on {
                break;
            }
        }
        longest
    }

    fn key(&self, entry: &Entry) -> &str {
        &self.keys[entry.key.clone()]
    }
}

/// Whether these tokens are no part of a path, an identifier, an e-mail address or the like.
fn stands_alone(text: &Text, name: Range<usize>) -> bool {
    let touching = |token: &Token| !token.spaced;
    let glued_before = touching(&text.tokens[name.start])
        && match &text.tokens[..name.start] {
            [.., sign] if sign.kind == Kind::Joiner => true,
            [.., word, sign] if text.spelling(sign) == "@" => touching(sign) && word.kind == Kind::Word,
            [.., sign] if text.spelling(sign) == ":" && (sign.spaced || name.start == 1) => true,
            [.., sign] => matches!(text.spelling(sign), "/" | "\\" | "#" | "$" | "="),
            [] => false,
        };
    let glued_after = match &text.tokens[name.end..] {
        [sign, next, ..] if touching(sign) && touching(next) => {
            sign.kind == Kind::Joiner
                || matches!((text.spelling(sign), text.spelling(next)), ("@" | "=" | "\\", _) | (":", ":") | ("(", ")"))
        }
        _ => false,
    };
    !glued_before && !glued_after
}
