//! The blend of the two scores, the floor under it, and the choice of the best.
//!
//! No score is relative to the best hit, so an entry that is not admitted cannot push another under the floor.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{Hit, Index, Query};

/// The part of the blend that keywords decide.
const KEYWORD_SHARE: f32 = 0.3;
/// One ordinary word of a long message stays under this, and a name or two words do not.
const KEYWORD_FLOOR: f32 = 0.28;
/// For the meaning, or for the blend.
const FLOOR: f32 = 0.3;
/// A match of keywords that is relevant even if the model sees no likeness, as with an identifier.
const SURE_KEYWORDS: f32 = 0.5;

const BACKGROUND_SAMPLES: usize = 256;
const MIN_BACKGROUND_SAMPLES: usize = 20;
const MAX_BACKGROUND: f32 = 0.75;

impl Index {
    /// The relevant entries among those that are admitted, best first. Of equals, the higher id comes first.
    pub fn search(&self, query: Query<'_>, admits: &dyn Fn(u64) -> bool) -> Vec<Hit> {
        let keywords = self.keywords.scores(query.text);
        let cosines = query.vector.and_then(|vector| self.vectors.similarities(vector));
        if keywords.is_empty() && cosines.is_none() {
            return Vec::new();
        }
        let cosine = |slot: usize| Some(cosines.as_ref()?[self.vectors.row(slot as u32)?]);
        let background = self.background(cosine, admits);

        // The bits of a positive float are in the same order as the floats.
        let mut best = BinaryHeap::new();
        // From the newest, which wins a tie, so that `admits` is not asked about each of many equals.
        for (slot, id) in self.ids.iter().enumerate().rev() {
            let meaning = cosine(slot).map(|cosine| (cosine - background) / (1.0 - background));
            let keywords = keywords.get(slot).copied().unwrap_or_default();
            let (Some(id), Some(score)) = (*id, relevance(keywords, meaning, !query.text.is_empty())) else { continue };
            let candidate = Reverse((score.to_bits(), id));
            if (best.len() < query.limit || best.peek().is_some_and(|worst| candidate < *worst)) && admits(id) {
                best.push(candidate);
                if best.len() > query.limit {
                    best.pop();
                }
            }
        }
        best.into_sorted_vec().into_iter().map(|Reverse((bits, id))| Hit { id, score: f32::from_bits(bits) }).collect()
    }

    /// The cosine that this model gives to unrelated texts: about 0 for MiniLM, and 0.7 for E5. It is taken to be
    /// what nine in ten admitted entries exceed.
    fn background(&self, cosine: impl Fn(usize) -> Option<f32>, admits: &dyn Fn(u64) -> bool) -> f32 {
        let sample = self.ids.iter().enumerate().step_by(self.ids.len().div_ceil(BACKGROUND_SAMPLES).max(1));
        let mut cosines: Vec<_> =
            sample.filter_map(|(slot, id)| cosine(slot).filter(|_| id.is_some_and(admits))).collect();
        if cosines.len() < MIN_BACKGROUND_SAMPLES {
            return 0.0;
        }
        cosines.sort_unstable_by(f32::total_cmp);
        cosines[cosines.len() / 10].clamp(0.0, MAX_BACKGROUND)
    }
}

/// `None` is under the floor. An entry that still lacks its vector competes by its keywords.
fn relevance(keywords: f32, meaning: Option<f32>, has_text: bool) -> Option<f32> {
    match meaning.map(|meaning| meaning.clamp(0.0, 1.0)) {
        None => (keywords >= KEYWORD_FLOOR).then(|| bounded(keywords)),
        Some(meaning) if !has_text => (meaning >= FLOOR).then_some(meaning),
        Some(meaning) => {
            let blend = KEYWORD_SHARE * bounded(keywords) + (1.0 - KEYWORD_SHARE) * meaning;
            (blend.max(meaning) >= FLOOR || keywords >= SURE_KEYWORDS).then_some(blend)
        }
    }
}

/// Keeps the order of the scores that exceed a full match, and keeps them under 1.
fn bounded(keywords: f32) -> f32 {
    if keywords <= 0.8 { keywords } else { 1.0 - 0.04 / (keywords - 0.6) }
}
