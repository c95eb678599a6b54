//! What is held in RAM: the index, and a few bytes for each entry. Texts stay on the shelves.

mod audience;
mod registers;

use std::collections::{BTreeMap, BTreeSet};

use audience::Audiences;
pub use audience::Filter;
use greenroom_domain::UserId;
use greenroom_recall::{Index, Query, Vector};
pub use registers::Known;
use registers::Registers;

use crate::{
    entry::{Category, Entry, Passage},
    keys::Spot,
    people::Acquaintance,
};

#[derive(Default)]
pub struct Catalog {
    /// Its ids are positions in `slots`, so that filtering costs two array reads.
    index: Index,
    slots: Vec<Slot>,
    vacant: Vec<u32>,
    cards: BTreeMap<u64, Card>,
    audiences: Audiences,
    pub registers: Registers,
    pub unembedded: BTreeSet<Spot>,
    /// Whose vectors the index holds.
    pub model: Option<String>,
    /// Rises when the vectors are replaced, so that a batch from before is dropped.
    pub era: u64,
    /// The bytes in each vector that it holds.
    width: Option<usize>,
    pub last_id: u64,
    pub people: BTreeMap<UserId, Acquaintance>,
    pub rules: String,
}

pub struct Card {
    pub category: Category,
    pub from: Option<UserId>,
    audience: u32,
    edition: u32,
    /// By part.
    slots: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Slot {
    spot: Spot,
    audience: u32,
}

impl Catalog {
    /// A new wording is found by searches once [`Self::index`] has been given its passages.
    pub fn replace(&mut self, old: Option<&Entry>, new: Option<&Entry>) {
        old.into_iter().for_each(|old| self.registers.remove(old));
        old.or(new).into_iter().for_each(|entry| self.place(entry.id, new));
    }

    /// As [`Self::replace`], by id, for entries of which only the present state is known.
    pub fn refresh(&mut self, entries: &BTreeMap<u64, Option<Entry>>) {
        if entries.keys().any(|id| self.cards.contains_key(id)) {
            self.registers.retain(|id| !entries.contains_key(&id));
        }
        entries.iter().for_each(|(id, entry)| self.place(*id, entry.as_ref()));
    }

    fn place(&mut self, id: u64, new: Option<&Entry>) {
        let mut slots = Vec::new();
        if let Some(old) = self.cards.remove(&id) {
            slots = old.slots;
            if new.is_none_or(|new| new.edition != old.edition) {
                for slot in slots.drain(..) {
                    self.index.remove(slot.into());
                    self.unembedded.remove(&self.slots[slot as usize].spot);
                    self.vacant.push(slot);
                }
            }
        }
        let Some(new) = new else { return };
        let audience = self.audiences.number(new);
        while slots.len() < new.passages() as usize {
            let slot = Slot { spot: Spot::of(new, slots.len() as u32), audience };
            let position = self.vacant.pop().unwrap_or_else(|| {
                self.slots.push(slot);
                self.slots.len() as u32 - 1
            });
            self.slots[position as usize] = slot;
            slots.push(position);
        }
        slots.iter().for_each(|slot| self.slots[*slot as usize].audience = audience);
        let from = new.from.as_ref().map(|from| from.user);
        self.cards.insert(new.id, Card { category: new.category, from, audience, edition: new.edition, slots });
        self.registers.add(new);
        self.last_id = self.last_id.max(new.id);
    }

    pub fn index(&mut self, entry: &Entry, part: u32, passage: Option<&Passage>) {
        let spot = Spot::of(entry, part);
        if let Some(slot) = self.slot(spot) {
            self.index.insert(slot, &entry.keywords(passage));
            self.unembedded.insert(spot);
        }
    }

    /// Absent once its entry has gone or been reworded.
    fn slot(&self, spot: Spot) -> Option<u64> {
        let card = self.cards.get(&spot.id).filter(|card| card.edition == spot.edition)?;
        card.slots.get(spot.part as usize).map(|slot| u64::from(*slot))
    }

    pub fn holds(&self, spot: Spot) -> bool {
        self.slot(spot).is_some()
    }

    pub fn vector(&self, spot: Spot) -> Option<Vector> {
        self.index.vector(self.slot(spot)?)
    }

    pub fn set_vector(&mut self, spot: Spot, vector: Vector) {
        let Some(slot) = self.slot(spot) else { return };
        self.width.get_or_insert_with(|| vector.to_bytes().len());
        self.index.set_vector(slot, vector);
        if self.index.has_vector(slot) {
            self.unembedded.remove(&spot);
        }
    }

    /// A new vector of another length means that a server now has another model under the same name.
    pub fn is_outdated_by(&self, fresh: &Vector) -> bool {
        self.width.is_some_and(|width| width != fresh.to_bytes().len())
    }

    pub fn drop_vectors(&mut self) {
        self.index.clear_vectors();
        let slots = self.cards.values().flat_map(|card| &card.slots);
        self.unembedded = slots.map(|slot| self.slots[*slot as usize].spot).collect();
        (self.width, self.era) = (None, self.era + 1);
    }

    pub fn search(&self, query: Query<'_>, filter: &Filter) -> Vec<(Spot, f32)> {
        let verdicts = self.audiences.verdicts(filter);
        let admits = |slot: u64| verdicts[self.slots[slot as usize].audience as usize];
        let hits = self.index.search(query, &admits);
        hits.into_iter().map(|hit| (self.slots[hit.id as usize].spot, hit.score)).collect()
    }

    pub fn admits(&self, id: u64, filter: &Filter) -> bool {
        self.cards.get(&id).is_some_and(|card| filter.covers(self.audiences.get(card.audience)))
    }

    /// Newest first.
    pub fn cards(&self, filter: &Filter) -> impl Iterator<Item = (u64, &Card)> + use<'_> {
        let verdicts = self.audiences.verdicts(filter);
        self.cards.iter().rev().filter(move |(_, card)| verdicts[card.audience as usize]).map(|(id, card)| (*id, card))
    }

    /// Whether a search could find anything at all.
    pub fn may_find(&self, filter: &Filter) -> bool {
        !self.index.is_empty() && self.audiences.verdicts(filter).contains(&true)
    }

    pub fn entries(&self) -> usize {
        self.cards.len()
    }

    pub fn passages(&self) -> usize {
        self.index.len()
    }

    pub fn embedded(&self) -> usize {
        (0..self.slots.len() as u64).filter(|slot| self.index.has_vector(*slot)).count()
    }
}
