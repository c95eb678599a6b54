//! Entries in memory, found by their words and their vectors.
//!
//! Each entry has a slot. A removed entry leaves a gap, and all gaps are closed at once when there are many.

mod keywords;
mod rank;
mod vectors;

use std::collections::HashMap;

use self::{keywords::Keywords, vectors::Vectors};
use crate::Vector;

const MIN_GAPS_TO_CLOSE: usize = 64;

#[derive(Default)]
pub struct Index {
    /// By slot.
    ids: Vec<Option<u64>>,
    slots: HashMap<u64, u32>,
    keywords: Keywords,
    vectors: Vectors,
}

#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// Empty: embeddings alone.
    pub text: &'a str,
    /// Absent: keywords alone.
    pub vector: Option<&'a Vector>,
    pub limit: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub id: u64,
    /// Above 0 and at most 1. It is for ranking: for a cosine, use [`Vector::similarity`].
    pub score: f32,
}

impl Index {
    /// Replaces an entry with the same id, and drops its vector.
    pub fn insert(&mut self, id: u64, text: &str) {
        self.remove(id);
        self.slots.insert(id, self.ids.len() as u32);
        self.ids.push(Some(id));
        self.keywords.push(text);
    }

    /// Does nothing for an unknown id, or a vector whose length differs from that of the others.
    pub fn set_vector(&mut self, id: u64, vector: Vector) {
        if let Some(&slot) = self.slots.get(&id) {
            self.vectors.set(slot, &vector);
        }
    }

    pub fn vector(&self, id: u64) -> Option<Vector> {
        self.vectors.get(*self.slots.get(&id)?)
    }

    pub fn has_vector(&self, id: u64) -> bool {
        self.slots.get(&id).is_some_and(|&slot| self.vectors.row(slot).is_some())
    }

    /// The next vector may have any length.
    pub fn clear_vectors(&mut self) {
        self.vectors = Vectors::default();
    }

    pub fn remove(&mut self, id: u64) {
        let Some(slot) = self.slots.remove(&id) else { return };
        self.ids[slot as usize] = None;
        self.keywords.remove(slot);
        self.vectors.remove(slot);
        if self.ids.len() - self.len() > MIN_GAPS_TO_CLOSE.max(self.len() / 2) {
            self.close_gaps();
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    fn close_gaps(&mut self) {
        let mut free = 0..;
        let moved: Vec<Option<u32>> = self.ids.iter().map(|id| id.and_then(|_| free.next())).collect();
        self.ids.retain(Option::is_some);
        self.slots.values_mut().for_each(|slot| *slot = moved[*slot as usize].unwrap_or(*slot));
        self.keywords.renumber(&moved);
        self.vectors.renumber(&moved);
    }
}
