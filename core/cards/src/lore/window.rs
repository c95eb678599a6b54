//! The text that one turn can see: the latest messages, and the entries that recursion has added.

use std::{
    collections::{BTreeSet, HashMap},
    rc::Rc,
};

use super::{
    Rule,
    key::{Key, Kind},
    reader::{Reader, Text},
};
use crate::entry::Logic;

const UNSEEN: u16 = u16::MAX;

pub struct Window<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    /// The rules that are worth a look, and not yet settled.
    pub candidates: BTreeSet<usize>,
    /// Newest first.
    messages: Vec<Rc<Text>>,
    recursed: Vec<Rc<Text>>,
    /// For each needle, how many messages back it last was: anyhow, and as a whole word.
    nearest: Vec<[u16; 2]>,
    /// By scan depth.
    joined: HashMap<usize, String>,
}

impl<'r, 'a> Window<'r, 'a> {
    /// When the conversation had `length` messages.
    pub fn new(reader: &'r mut Reader<'a>, length: usize) -> Self {
        let library = reader.library;
        let mut window = Self {
            reader,
            candidates: library.awake.iter().copied().collect(),
            messages: Vec::new(),
            recursed: Vec::new(),
            nearest: vec![[UNSEEN; 2]; library.needles.count],
            joined: HashMap::new(),
        };
        for (back, at) in (0..length).rev().take(library.deepest_scan).enumerate() {
            let message = window.reader.message(at);
            window.see(&message, back as u16);
            window.messages.push(message);
        }
        window
    }

    pub fn recurse_into(&mut self, rule: usize) {
        let content = self.reader.content(rule);
        self.see(&content, 0);
        self.recursed.push(content);
        self.joined.clear();
    }

    fn see(&mut self, text: &Text, back: u16) {
        if !self.reader.work.spend(text.sightings.len()) {
            return;
        }
        for sighting in &text.sightings {
            let [anyhow, whole] = &mut self.nearest[sighting.needle];
            if *anyhow == UNSEEN {
                self.candidates.extend(&self.reader.library.woken_by[sighting.needle]);
            }
            *anyhow = back.min(*anyhow);
            if sighting.is_whole {
                *whole = back.min(*whole);
            }
        }
    }

    pub fn triggers(&mut self, rule: &'a Rule) -> bool {
        if !rule.keys.iter().any(|key| self.has(rule, key)) {
            return false;
        }
        let mut secondary = rule.secondary_keys.iter().map(|key| self.has(rule, key));
        rule.secondary_keys.is_empty()
            || match rule.entry.logic {
                Logic::Any => secondary.any(|has| has),
                Logic::NotAll => !secondary.all(|has| has),
                Logic::None => !secondary.any(|has| has),
                Logic::All => secondary.all(|has| has),
            }
    }

    /// How many of its keys speak for an entry.
    pub fn score(&mut self, rule: &'a Rule) -> usize {
        let [primary, secondary] =
            [&rule.keys, &rule.secondary_keys].map(|keys| keys.iter().filter(|key| self.has(rule, key)).count());
        match rule.entry.logic {
            _ if rule.keys.is_empty() => 0,
            Logic::Any => primary + secondary,
            Logic::All if secondary == rule.secondary_keys.len() => primary + secondary,
            _ => primary,
        }
    }

    fn has(&mut self, rule: &Rule, key: &'a Key) -> bool {
        rule.scan_depth > 0 && (self.has_in_view(rule, key) || self.has_in_card(rule, key))
    }

    fn has_in_view(&mut self, rule: &Rule, key: &'a Key) -> bool {
        let is_near =
            |needle: usize, whole: bool| usize::from(self.nearest[needle][usize::from(whole)]) < rule.scan_depth;
        if let Kind::Words(needle) = key.kind {
            return is_near(needle, key.wants_whole);
        }
        if !key.clues.iter().all(|needles| needles.iter().any(|&needle| is_near(needle, false))) {
            return false;
        }
        let joined = self.joined.entry(rule.scan_depth).or_insert_with(|| {
            // SillyTavern's layout, which regexes rely on to tell where a message starts.
            let texts = || self.messages.iter().take(rule.scan_depth).chain(&self.recursed).map(|it| it.text.as_str());
            let is_paid = self.reader.work.spend(texts().map(|text| 1 + text.len() / 8).sum());
            if is_paid { format!("\x01{}", texts().collect::<Vec<_>>().join("\n\x01")) } else { String::new() }
        });
        !joined.is_empty() && self.reader.search(rule, key, joined)
    }

    fn has_in_card(&mut self, rule: &Rule, key: &'a Key) -> bool {
        rule.card_texts.iter().any(|text| {
            self.reader.work.spend(text.len() / 4) && {
                let text = self.reader.with_names(text);
                self.reader.search(rule, key, &text)
            }
        })
    }
}
