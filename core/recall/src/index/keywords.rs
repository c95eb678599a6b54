//! BM25 over an inverted index, as a share of what the query asks for.

use std::collections::HashMap;

use crate::words::{Kind, terms};

/// BM25's k1 and b. Entries are short, so neither repetition nor length says much.
const SATURATION: f32 = 0.9;
const LENGTH_EFFECT: f32 = 0.3;
/// Rarity is reckoned as if there were this many more entries. Among three, every word would look common.
const UNSEEN_ENTRIES: f32 = 200.0;
/// However much else a message says, this many rare words of it are a full match.
const FULL_MATCH_WORDS: f32 = 4.0;
/// A word that no entry has counts this much against the entries that have the other words.
const UNKNOWN_WORD: f32 = 0.7;
/// Of a long message, only the rarest terms are looked up.
const MAX_QUERY_TERMS: usize = 48;

#[derive(Default)]
pub(super) struct Keywords {
    /// For each term, its slots in order, once for each time that it occurs. Removed slots stay until `renumber`.
    postings: HashMap<u64, Vec<u32>>,
    /// The number of terms by slot, and 0 for a gap.
    lengths: Vec<u32>,
    total_length: u64,
    entries: u32,
}

impl Keywords {
    /// Fills the next slot.
    pub(super) fn push(&mut self, text: &str) {
        let (slot, terms) = (self.lengths.len() as u32, terms(text));
        for term in &terms {
            self.postings.entry(term.key).or_default().push(slot);
        }
        let length = terms.len().max(1) as u32;
        self.lengths.push(length);
        self.total_length += u64::from(length);
        self.entries += 1;
    }

    pub(super) fn remove(&mut self, slot: u32) {
        self.total_length -= u64::from(std::mem::take(&mut self.lengths[slot as usize]));
        self.entries -= 1;
    }

    pub(super) fn renumber(&mut self, moved: &[Option<u32>]) {
        self.lengths.retain(|&length| length > 0);
        self.postings.retain(|_, slots| {
            slots.retain_mut(|slot| moved[*slot as usize].map(|new| *slot = new).is_some());
            !slots.is_empty()
        });
    }

    /// By slot, where about 1 is a full match. Empty if no entry has any of the terms.
    pub(super) fn scores(&self, text: &str) -> Vec<f32> {
        let mut terms = terms(text);
        terms.sort_unstable();
        terms.dedup_by_key(|term| term.key);

        let rarest = self.rarity(1);
        let (mut known, mut asked) = (Vec::new(), 0.0);
        for term in terms {
            let weight = match term.kind {
                Kind::Identifier => 2.0,
                Kind::Name => 1.5,
                Kind::Word => 1.0,
                Kind::Weak => 0.2,
            };
            let slots = self.postings.get(&term.key).map_or(&[][..], Vec::as_slice);
            match self.occurrences(slots).count() {
                // It may only say who is addressed.
                0 if term.kind == Kind::Name => asked += rarest * UNKNOWN_WORD,
                0 => asked += weight * rarest * UNKNOWN_WORD,
                entries => known.push((weight * self.rarity(entries), weight, slots)),
            }
        }
        // Weak words alone are no match, even if they are all that was asked.
        let substance = known.iter().map(|(_, weight, _)| weight).sum::<f32>().min(1.0);
        asked += known.iter().map(|(worth, ..)| worth).sum::<f32>();
        let full_match = asked.min(FULL_MATCH_WORDS * rarest) / substance.powi(2);
        known.sort_by(|one, other| other.0.total_cmp(&one.0));

        let mut scores = vec![0.0; if known.is_empty() { 0 } else { self.lengths.len() }];
        let per_term = SATURATION * LENGTH_EFFECT * self.entries as f32 / self.total_length as f32;
        for (worth, _, slots) in known.into_iter().take(MAX_QUERY_TERMS) {
            let share = worth / full_match * (SATURATION + 1.0);
            for (slot, count) in self.occurrences(slots) {
                let damping = SATURATION * (1.0 - LENGTH_EFFECT) + per_term * self.lengths[slot] as f32;
                scores[slot] += share * count / (count + damping);
            }
        }
        scores
    }

    /// Each slot that is still in use, and how often it is listed.
    fn occurrences(&self, slots: &[u32]) -> impl Iterator<Item = (usize, f32)> {
        let runs = slots.chunk_by(u32::eq).map(|run| (run[0] as usize, run.len() as f32));
        runs.filter(|&(slot, _)| self.lengths[slot] > 0)
    }

    /// The inverse document frequency.
    fn rarity(&self, entries_with_term: usize) -> f32 {
        ((self.entries as f32 + UNSEEN_ENTRIES) / (entries_with_term as f32 + 0.5)).ln()
    }
}
