//! Lorebooks, compiled once and then searched at each turn.
//!
//! A [`Reader`] lasts for one scan and pays for its work. A `Window` is the text that one turn can see, and
//! [`turn`] holds SillyTavern's rules. Sticky and cooldown need earlier turns, which are played again.

mod dice;
mod groups;
mod key;
mod needles;
mod reader;
mod timers;
mod turn;
mod window;

use std::{collections::HashMap, fmt, sync::Arc};

use greenroom_domain::spec::{Activated, Card, Lore, LoreScan, LoreSettings, Passage, Position};
use sha2::{Digest, Sha256};

use self::{
    key::Key,
    needles::{NeedleList, Needles},
    reader::Reader,
    timers::Timers,
};
use crate::{Book, entry::Entry};

const MAX_SCAN_DEPTH: usize = 1_000;
const MAX_REPLAYED_TURNS: usize = 64;
/// Proving that a regex runs away takes a while, so a book full of them is not read to its end.
const MAX_ERRORS: usize = 10;

struct Library {
    /// Highest order first, in which they get the budget.
    rules: Vec<Rule>,
    needles: Needles,
    /// For each needle, the rules that are worth a look where it is.
    woken_by: Vec<Vec<usize>>,
    /// The rules that are always worth one.
    awake: Vec<usize>,
    /// The levels that entries wait for, lowest first.
    recursion_levels: Vec<usize>,
    deepest_scan: usize,
    has_timers: bool,
    settings: LoreSettings,
    digest: [u8; 32],
}

struct Rule {
    file: Arc<str>,
    entry: Entry,
    keys: Vec<Key>,
    secondary_keys: Vec<Key>,
    scan_depth: usize,
    /// The parts of the card that it scans besides the messages.
    card_texts: Vec<Arc<str>>,
}

/// Joins one bot's books, each with the name of its file. Each error names a file and an entry.
pub fn compile_lore(books: Vec<(String, Book)>, settings: LoreSettings) -> Result<Arc<dyn Lore>, Vec<String>> {
    let files = books.iter().map(|(file, _)| file.as_str()).collect::<Vec<_>>().join(", ");
    let card_texts = card_texts(books.iter().find_map(|(_, book)| book.card.as_deref()));
    let mut digest = Sha256::new_with_prefix(format!("{settings:?}"));
    let (mut needles, mut rules, mut errors) = (NeedleList::default(), Vec::new(), Vec::new());
    for (file, entry) in distinct_entries(books) {
        let minds_case = entry.case_sensitive.unwrap_or(settings.case_sensitive);
        let whole_words = entry.whole_words.unwrap_or(settings.whole_words);
        let [keys, secondary_keys] = [&entry.keys, &entry.secondary_keys].map(|texts| {
            let mut keys = Vec::new();
            for text in texts {
                match Key::compile(text, minds_case, whole_words, &mut needles) {
                    Ok(key) => keys.push(key),
                    Err(cause) => errors.push(format!("{file}: {}: {cause}", entry.label)),
                }
                if errors.len() >= MAX_ERRORS {
                    break;
                }
            }
            keys
        });
        if errors.len() >= MAX_ERRORS {
            break;
        }
        let scanned = card_texts.iter().zip(entry.scans_card).filter(|(text, scans)| *scans && !text.is_empty());
        let card_texts: Vec<_> = scanned.map(|(text, _)| text.clone()).collect();
        digest.update(format!("{file:?}{entry:?}{card_texts:?}"));
        let scan_depth = entry.scan_depth.unwrap_or(settings.scan_depth).min(MAX_SCAN_DEPTH);
        rules.push(Rule { file, entry, keys, secondary_keys, scan_depth, card_texts });
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let needles = needles.build().map_err(|cause| vec![format!("{files}: there are too many keys: {cause}")])?;
    Ok(Arc::new(Library::new(rules, needles, settings, digest.finalize().into())))
}

fn card_texts(card: Option<&Card>) -> Vec<Arc<str>> {
    let texts = card.into_iter().flat_map(|card| {
        [&*card.description, &card.personality, &card.scenario, card.note.as_ref().map_or("", |note| &note.text)]
    });
    texts.map(Arc::from).collect()
}

/// SillyTavern embeds a copy of the linked book in the card, so an entry that an earlier book has is left out.
fn distinct_entries(books: Vec<(String, Book)>) -> Vec<(Arc<str>, Entry)> {
    let mut first_book = HashMap::new();
    let mut entries = Vec::new();
    for (at, (file, book)) in books.into_iter().enumerate() {
        let file = Arc::<str>::from(file);
        for entry in book.entries {
            let identity = (entry.keys.clone(), entry.secondary_keys.clone(), entry.is_constant, entry.content.clone());
            if *first_book.entry(identity).or_insert(at) == at {
                entries.push((file.clone(), entry));
            }
        }
    }
    entries
}

impl Library {
    fn new(mut rules: Vec<Rule>, needles: Needles, settings: LoreSettings, digest: [u8; 32]) -> Self {
        rules.sort_by(|left, right| right.entry.order.total_cmp(&left.entry.order));
        let (mut woken_by, mut awake) = (vec![Vec::new(); needles.count], Vec::new());
        for (id, rule) in rules.iter().enumerate() {
            if rule.entry.is_constant || !rule.card_texts.is_empty() || rule.keys.iter().any(|key| key.clues.is_empty())
            {
                awake.push(id);
            } else {
                let wakers = rule.keys.iter().filter_map(|key| key.clues.first()).flatten();
                wakers.for_each(|&needle| woken_by[needle].push(id));
            }
        }
        let mut recursion_levels: Vec<_> = rules.iter().map(|rule| rule.entry.recursion_level).collect();
        recursion_levels.retain(|&level| level > 0);
        recursion_levels.sort_unstable();
        recursion_levels.dedup();
        let deepest_scan = rules.iter().map(|rule| rule.scan_depth).max().unwrap_or(0);
        let has_timers = rules.iter().any(|rule| rule.entry.is_timed());
        Self { rules, needles, woken_by, awake, recursion_levels, deepest_scan, has_timers, settings, digest }
    }

    /// Lowest order first, except that SillyTavern fills an outlet from the highest.
    fn print(&self, mut activated: Vec<usize>) -> Vec<Passage> {
        activated.sort_by(|&left, &right| self.rules[right].entry.order.total_cmp(&self.rules[left].entry.order));
        let entries = activated.iter().map(|&id| &self.rules[id].entry).filter(|it| !it.content.trim().is_empty());
        let (outlets, others): (Vec<_>, Vec<_>) = entries.partition(|it| matches!(it.position, Position::Outlet(_)));
        let passage = |entry: &Entry| Passage { text: entry.content.clone(), position: entry.position.clone() };
        others.into_iter().rev().chain(outlets).map(passage).collect()
    }
}

impl Lore for Library {
    fn digest(&self) -> [u8; 32] {
        self.digest
    }

    fn activate(&self, scan: &LoreScan) -> Activated {
        let mut reader = Reader::new(self, scan);
        let mut timers = Timers::default();
        if self.has_timers {
            let turns: Vec<_> = (1..scan.messages.len()).filter(|&at| scan.messages[at].is_own).collect();
            for &length in &turns[turns.len().saturating_sub(MAX_REPLAYED_TURNS)..] {
                if reader.work.is_short {
                    break;
                }
                turn::play(&mut reader, &mut timers, length);
            }
            // However much the past took, the present is searched in full.
            reader.settle();
        }
        let activated = turn::play(&mut reader, &mut timers, scan.messages.len());
        reader.settle();
        Activated { passages: self.print(activated), troubles: reader.troubles }
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Lore({} entries)", self.rules.len())
    }
}
