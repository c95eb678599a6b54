//! What one scan remembers from turn to turn: texts already read, work left, and what went wrong.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    rc::Rc,
};

use greenroom_domain::spec::LoreScan;

use super::{
    Library, Rule,
    key::{Key, Kind},
    needles::{Sighting, fold, is_whole},
};
use crate::{
    fields::excerpt,
    names::{escaped, with_names},
    pattern::{Literal, Pattern, Stopped},
    work::Work,
};

/// Each is some tens of milliseconds. Regexes have their own, so that they cannot starve plain keys.
const WORK: usize = 8 << 20;
const PATTERN_WORK: usize = 6 << 20;
const COMPILING_WORK: usize = 1 << 14;
const MAX_MESSAGE_BYTES: usize = 64 << 10;

pub struct Text {
    pub text: String,
    pub sightings: Vec<Sighting>,
}

pub struct Reader<'a> {
    pub library: &'a Library,
    pub scan: &'a LoreScan<'a>,
    pub work: Work,
    pub troubles: Vec<String>,
    pattern_work: Work,
    messages: HashMap<usize, Rc<Text>>,
    contents: HashMap<usize, Rc<Text>>,
    named_patterns: HashMap<&'a str, Option<Pattern>>,
    runaways: HashSet<&'a str>,
}

impl<'a> Reader<'a> {
    pub fn new(library: &'a Library, scan: &'a LoreScan<'a>) -> Self {
        Self {
            library,
            scan,
            work: Work::new(WORK),
            troubles: Vec::new(),
            pattern_work: Work::new(PATTERN_WORK),
            messages: HashMap::new(),
            contents: HashMap::new(),
            named_patterns: HashMap::new(),
            runaways: HashSet::new(),
        }
    }

    pub fn message(&mut self, at: usize) -> Rc<Text> {
        let read = self.messages.entry(at).or_insert_with(|| {
            let message = self.scan.messages[at];
            let text = message.text[..message.text.floor_char_boundary(MAX_MESSAGE_BYTES)].trim_end();
            let text = format!("{}: {text}", message.speaker);
            Rc::new(Text { sightings: self.library.needles.find(&text, &mut self.work), text })
        });
        read.clone()
    }

    pub fn content(&mut self, rule: usize) -> Rc<Text> {
        let read = self.contents.entry(rule).or_insert_with(|| {
            let text = with_names(&self.library.rules[rule].entry.content, self.scan.character, self.scan.user);
            Rc::new(Text { sightings: self.library.needles.find(&text, &mut self.work), text })
        });
        read.clone()
    }

    pub fn with_names(&self, text: &str) -> String {
        with_names(text, self.scan.character, self.scan.user)
    }

    /// Looks for a key without the help of its needles.
    pub fn search(&mut self, rule: &Rule, key: &'a Key, text: &str) -> bool {
        let outcome = match &key.kind {
            Kind::Words(_) | Kind::NamedWords => return self.has_words(key, text),
            _ if self.runaways.contains(key.text.as_str()) => return false,
            Kind::Pattern(pattern) => pattern.is_match(text, &mut self.pattern_work),
            Kind::NamedPattern => self.match_named(key, text),
        };
        if outcome == Err(Stopped::RanAway) {
            self.runaways.insert(&key.text);
            let (file, entry, key) = (&rule.file, &rule.entry.label, excerpt(&key.text));
            self.troubles.push(format!("{file}: {entry}: the regex `{key}` ran away, and counts as not matching"));
        }
        outcome.unwrap_or(false)
    }

    fn has_words(&mut self, key: &Key, text: &str) -> bool {
        let words = self.with_names(&key.text);
        let words = words.trim();
        if words.is_empty() || !self.work.spend(text.len() / 4) {
            return false;
        }
        let (words, text) = if key.minds_case { (words.into(), text.into()) } else { (fold(words), fold(text)) };
        let wants_whole = key.wants_whole && !words.contains(char::is_whitespace);
        text.match_indices(&words).any(|(at, _)| !wants_whole || is_whole(&text, at, at + words.len()))
    }

    fn match_named(&mut self, key: &'a Key, text: &str) -> Result<bool, Stopped> {
        if !self.named_patterns.contains_key(key.text.as_str()) && !self.pattern_work.spend(COMPILING_WORK) {
            return Err(Stopped::OutOfWork);
        }
        let pattern = self.named_patterns.entry(&key.text).or_insert_with(|| {
            let named = with_names(&key.text, &escaped(self.scan.character), &escaped(self.scan.user));
            Pattern::compile_again(Literal::parse(&named)?)
        });
        pattern.as_ref().map_or(Ok(false), |pattern| pattern.is_match(text, &mut self.pattern_work))
    }

    /// Reports work that ran out, and grants it afresh.
    pub fn settle(&mut self) {
        if self.work.is_short || self.pattern_work.is_short {
            let files: BTreeSet<_> = self.library.rules.iter().map(|rule| &*rule.file).collect();
            let cause = if self.work.is_short { "there was too much text" } else { "regex keys took too many steps" };
            let files = Vec::from_iter(files).join(", ");
            let trouble = format!("{files}: the search for lore was cut short because {cause}; entries may be missing");
            if !self.troubles.contains(&trouble) {
                self.troubles.push(trouble);
            }
        }
        if self.work.is_short {
            self.messages.clear();
            self.contents.clear();
        }
        (self.work, self.pattern_work) = (Work::new(WORK), Work::new(PATTERN_WORK));
    }
}
