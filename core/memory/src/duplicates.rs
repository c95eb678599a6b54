//! Finds memories that are alike, and makes one of several.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use greenroom_domain::{
    Scope,
    ports::{ApiError, StoreResult},
};
use greenroom_recall::overlap;
use tokio::time::Instant;

use crate::{
    catalog::Filter,
    desk::Desk,
    embedding::Meaning,
    entry::{Category, Entry, Kind, State},
    keys::Spot,
    library::Library,
    limits,
    searching::{LONGEST_QUERY, opening},
};

const NEIGHBOURS: usize = 6;
const LOOKS_FOR: Duration = Duration::from_secs(10);
const MOST_MERGED: usize = 20;

pub struct Pair {
    pub score: f32,
    pub older: Entry,
    pub newer: Entry,
}

pub struct Merger {
    pub ids: Vec<u64>,
    pub text: Option<String>,
    pub name: Option<String>,
    pub scope: Option<Scope>,
}

impl Library {
    /// Most alike first, and whether there was time to look at every memory. It starts from the newest.
    pub async fn duplicates(self: &Arc<Self>, threshold: f32, limit: usize) -> StoreResult<(Vec<Pair>, bool)> {
        let (filter, deadline) = (Filter::all(&[Kind::Memory], &[State::Active]), Instant::now() + LOOKS_FOR);
        let mut ids: Vec<u64> = self.catalog.read().cards(&filter).map(|(id, _)| id).collect();
        ids.reverse();
        let mut scores = BTreeMap::new();
        while let Some(id) = ids.pop_if(|_| Instant::now() < deadline) {
            let Some(ours) = self.entries(&[id], &filter).await?.pop() else { continue };
            let meaning = {
                let catalog = self.catalog.read();
                let known = catalog.model.clone().zip(catalog.vector(Spot::of(&ours, 0)));
                known.map(|(model, vector)| Meaning { model, vector })
            };
            for found in self.search(opening(&ours.text, LONGEST_QUERY).into(), meaning, &filter, NEIGHBOURS).await? {
                let (theirs, score) = (found.entry.id, self.likeness(&ours, &found.entry));
                if theirs != id && score >= threshold {
                    scores.insert((id.min(theirs), id.max(theirs)), score);
                }
            }
        }
        let mut scores: Vec<_> = scores.into_iter().collect();
        scores.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        scores.truncate(limit);
        let mut pairs = Vec::new();
        for ((older, newer), score) in scores {
            if let Ok([older, newer]) = <[Entry; 2]>::try_from(self.entries(&[older, newer], &filter).await?) {
                pairs.push(Pair { score, older, newer });
            }
        }
        Ok((pairs, ids.is_empty()))
    }

    fn likeness(&self, ours: &Entry, theirs: &Entry) -> f32 {
        let are_profiles = ours.category == Category::Profile && theirs.category == Category::Profile;
        if are_profiles && !ours.subjects().eq(theirs.subjects()) {
            return 0.0;
        }
        // The vector of a long memory stands only for its first passage.
        let vector = |entry: &Entry| self.catalog.read().vector(Spot::of(entry, 0)).filter(|_| entry.parts == 0);
        let by_meaning = vector(ours).zip(vector(theirs)).map_or(0.0, |(ours, theirs)| ours.similarity(&theirs));
        overlap(&ours.text, &theirs.text).max(by_meaning).min(1.0)
    }
}

impl Desk {
    pub async fn merge(&self, merger: Merger) -> Result<Entry, ApiError> {
        let distinct = merger.ids.iter().collect::<BTreeSet<_>>().len();
        if distinct != merger.ids.len() || !(2..=MOST_MERGED).contains(&distinct) {
            return Err(ApiError::Invalid(format!("`ids` takes from 2 to {MOST_MERGED} different memories")));
        }
        let mut others = Vec::new();
        for id in &merger.ids {
            others.push(self.entry(Kind::Memory, *id).await?);
        }
        if let Some(unfit) = others.iter().find(|memory| memory.state != State::Active) {
            return Err(ApiError::Conflict(format!("memory {} must be restored or accepted first", unfit.id)));
        }
        let first = others.remove(0);
        let mut merged = limits::vet(merged(first.clone(), &others, merger)?, &self.redactor())?;
        let mut staged = vec![self.stage(Some(first), &mut merged, None).await?];
        for other in others {
            let mut trashed = Entry { state: State::Trashed, ..other.clone() };
            staged.push(self.stage(Some(other), &mut trashed, None).await?);
        }
        self.publish(staged).await?;
        Ok(merged)
    }
}

/// Nobody is shown the result who could not be shown every part, unless the merger names a scope.
fn merged(mut kept: Entry, others: &[Entry], merger: Merger) -> Result<Entry, ApiError> {
    for other in others {
        if other.scope != kept.scope && merger.scope.is_none() {
            return Err(ApiError::Conflict(format!(
                "memory {} is in {} and memory {} is in {}; say which `scope` the result should have",
                kept.id, kept.scope, other.id, other.scope
            )));
        }
        if !kept.text.contains(&other.text) {
            kept.text.extend(["\n", &other.text]);
        }
        if kept.name.is_empty() {
            kept.name.clone_from(&other.name);
        }
        kept.bots = match (kept.bots, &other.bots) {
            (Some(ours), Some(theirs)) => Some(ours.into_iter().filter(|bot| theirs.contains(bot)).collect()),
            (ours, theirs) => ours.or_else(|| theirs.clone()),
        };
        kept.tags.extend_from_slice(&other.tags);
        kept.about.extend_from_slice(&other.about);
        kept.also_from.extend(other.from.iter().map(|from| from.user).chain(other.also_from.iter().copied()));
        (kept.pinned, kept.created) = (kept.pinned || other.pinned, kept.created.min(other.created));
    }
    kept.also_from.sort_unstable();
    kept.also_from.dedup();
    let Merger { text, name, scope, .. } = merger;
    Ok(Entry {
        text: text.unwrap_or(kept.text),
        name: name.unwrap_or(kept.name),
        scope: scope.unwrap_or(kept.scope),
        ..kept
    })
}
