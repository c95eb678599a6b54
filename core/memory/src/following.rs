//! Brings the catalog up to what other nodes have shelved. It reads only the records that they changed, as those now
//! are, so the same change may be taken twice.

use std::{collections::BTreeMap, sync::Arc};

use futures::future::try_join_all;
use greenroom_domain::{
    UserId,
    ports::{StoreError, StoreResult},
};
use serde::de::DeserializeOwned;

use crate::{
    documents::{Document, RULES},
    embedding::StoredVector,
    entry::{Entry, Passage},
    keys::{self, Spot},
    library::{Library, aside, broke_off},
};

/// The records that are read side by side. Turns share the database with this.
const AT_ONCE: usize = 16;

impl Library {
    /// Once it has the pen, dropping this does not stop it, so that no entry is left half indexed.
    pub async fn keep_up(self: &Arc<Self>) -> StoreResult<()> {
        let changed = self.backstage.changed_elsewhere(keys::EVERYTHING).await?;
        if changed.keys.is_empty() {
            return Ok(());
        }
        let (pen, library) = (self.take_pen().await?, self.clone());
        let work = async move {
            library.take_in(&changed.keys).await?;
            library.backstage.caught_up(keys::EVERYTHING, &changed);
            library.unindexed.notify_one();
            drop(pen);
            Ok(())
        };
        tokio::spawn(work).await.map_err(broke_off)?
    }

    /// Entries come first, since a vector needs its passage's place.
    async fn take_in(self: &Arc<Self>, changed: &[String]) -> StoreResult<()> {
        let numbers = |prefix: &str| -> Vec<u64> {
            changed.iter().filter_map(|key| key.strip_prefix(prefix)?.parse().ok()).collect()
        };
        for ids in numbers(keys::ENTRIES).chunks(AT_ONCE) {
            self.take_entries(ids).await?;
        }
        let vectors: Vec<String> = changed.iter().filter(|key| key.starts_with(keys::VECTORS)).cloned().collect();
        for keys in vectors.chunks(AT_ONCE) {
            self.take_vectors(keys).await?;
        }
        for id in numbers(keys::PEOPLE).into_iter().map(UserId) {
            let person = self.legible(keys::person(id)).await?;
            let people = &mut self.catalog.write().people;
            people.remove(&id);
            people.extend(person.map(|person| (id, person)));
        }
        if changed.contains(&keys::document(RULES)) {
            let rules: Option<Document> = self.legible(keys::document(RULES)).await?;
            self.catalog.write().rules = rules.map(|rules| rules.text).unwrap_or_default();
        }
        // The entry that had the id may be gone already.
        if changed.iter().any(|key| key == keys::LAST_ID) {
            let last_id = self.legible(keys::LAST_ID.into()).await?.unwrap_or(0);
            let mut catalog = self.catalog.write();
            catalog.last_id = catalog.last_id.max(last_id);
        }
        Ok(())
    }

    async fn take_entries(self: &Arc<Self>, ids: &[u64]) -> StoreResult<()> {
        let entries = try_join_all(ids.iter().map(|id| self.legible::<Entry>(keys::entry(*id)))).await?;
        let mut reworded = Vec::new();
        for entry in entries.iter().flatten() {
            let is_indexed = self.catalog.read().holds(Spot::of(entry, 0));
            if !is_indexed {
                reworded.push((entry.clone(), self.passages_of(entry).await?));
            }
        }
        let (library, entries) = (self.clone(), ids.iter().copied().zip(entries).collect());
        aside(move || {
            library.catalog.write().refresh(&entries);
            for (entry, passages) in reworded {
                (0..entry.passages()).for_each(|part| library.catalog.write().index(&entry, part, passages.get(&part)));
            }
        })
        .await
    }

    /// By part.
    async fn passages_of(&self, entry: &Entry) -> StoreResult<BTreeMap<u32, Passage>> {
        if entry.parts == 0 {
            return Ok(BTreeMap::new());
        }
        let keep = |all: &mut BTreeMap<u32, Passage>, key: String, passage: Passage| {
            all.extend(Spot::read(&key).map(|spot| (spot.part, passage)));
        };
        Ok(self.scan(&keys::passages_prefix(entry), BTreeMap::new(), keep).await?.0)
    }

    /// Another model's vector displaces none, or nodes whose models differ would embed in turn for ever.
    async fn take_vectors(&self, changed: &[String]) -> StoreResult<()> {
        let spots: Vec<Spot> = {
            let catalog = self.catalog.read();
            changed.iter().filter_map(|key| Spot::read(key)).filter(|spot| catalog.holds(*spot)).collect()
        };
        let stored =
            try_join_all(spots.iter().map(|spot| self.legible::<StoredVector>(spot.key(keys::VECTORS)))).await?;
        let mut catalog = self.catalog.write();
        for (spot, stored) in spots.into_iter().zip(stored) {
            let vector = stored.zip(catalog.model.as_deref()).and_then(|(stored, model)| stored.of_model(model));
            if let Some(vector) = vector.filter(|vector| !catalog.is_outdated_by(vector)) {
                catalog.set_vector(spot, vector);
            }
        }
        Ok(())
    }

    /// A damaged record is left out, as it is at the start.
    async fn legible<T: DeserializeOwned>(&self, key: String) -> StoreResult<Option<T>> {
        match self.read(key).await {
            Err(StoreError::Damaged(_)) => Ok(None),
            read => read,
        }
    }
}
