//! From a question to the passages that answer it.

use std::sync::Arc;

use greenroom_domain::ports::StoreResult;
use greenroom_recall::Query;

use crate::{
    catalog::Filter,
    embedding::{Asker, Meaning},
    entry::{Entry, Passage},
    keys::{self, Spot},
    library::{Library, aside},
};

/// The rest of a longer question is not searched for.
pub const LONGEST_QUERY: usize = 1000;

#[derive(Clone, Debug)]
pub struct Found {
    pub entry: Entry,
    /// Absent: the entry as a whole.
    pub passage: Option<Passage>,
    pub score: f32,
}

impl Found {
    pub fn whole(entry: Entry) -> Self {
        Self { entry, passage: None, score: 0.0 }
    }

    pub fn text(&self) -> &str {
        self.passage.as_ref().map_or(&self.entry.text, |passage| &passage.text)
    }
}

impl Library {
    /// Best first, and whether embeddings took part.
    pub async fn recall(
        self: &Arc<Self>,
        text: &str,
        filter: &Filter,
        limit: usize,
        asker: Asker,
    ) -> StoreResult<(Vec<Found>, bool)> {
        let text = opening(text.trim(), LONGEST_QUERY);
        if text.is_empty() || !self.catalog.read().may_find(filter) {
            return Ok((Vec::new(), false));
        }
        // The question may go to a server.
        let text = self.redactor().mask(text);
        let meaning = self.meaning(&text, asker).await;
        let has_meaning = meaning.is_some();
        Ok((self.search(text, meaning, filter, limit).await?, has_meaning))
    }

    pub async fn search(
        self: &Arc<Self>,
        text: String,
        meaning: Option<Meaning>,
        filter: &Filter,
        limit: usize,
    ) -> StoreResult<Vec<Found>> {
        let (library, admitted) = (self.clone(), filter.clone());
        let search = move || {
            let meaning = meaning.filter(|meaning| library.catalog.read().model.as_ref() == Some(&meaning.model));
            let vector = meaning.as_ref().map(|meaning| &meaning.vector);
            if vector.is_some_and(|vector| library.catalog.read().is_outdated_by(vector)) {
                library.catalog.write().drop_vectors();
                library.unindexed.notify_one();
            }
            library.catalog.read().search(Query { text: &text, vector, limit }, &admitted)
        };
        let mut all = Vec::new();
        for (spot, score) in aside(search).await? {
            // Its scope may have been narrowed since the search.
            let found = self.found_at(spot).await?.filter(|found| filter.admits(&found.entry));
            all.extend(found.map(|found| Found { score, ..found }));
        }
        Ok(all)
    }

    /// Absent once its entry has gone or been reworded.
    pub async fn found_at(&self, spot: Spot) -> StoreResult<Option<Found>> {
        let entry = self.read::<Entry>(keys::entry(spot.id)).await?.filter(|entry| entry.edition == spot.edition);
        match entry {
            Some(entry) if entry.parts > 0 => {
                let passage = self.read(spot.key(keys::PASSAGES)).await?;
                Ok(passage.map(|passage| Found { entry, passage: Some(passage), score: 0.0 }))
            }
            entry => Ok(entry.map(Found::whole)),
        }
    }
}

/// At most so many bytes.
pub fn opening(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
