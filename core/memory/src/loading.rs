//! Builds the catalog from the shelves, and clears away what a crash left half written.

use std::{collections::HashMap, sync::Arc};

use greenroom_domain::ports::StoreResult;

use crate::{
    catalog::Catalog,
    documents::{Document, RULES},
    embedding::{StoredVector, identity},
    entry::{Entry, Passage},
    keys::{self, Spot},
    library::{Library, aside},
    people::Acquaintance,
};

#[derive(Default)]
struct Loading {
    catalog: Catalog,
    /// Entries whose passages are still to come.
    long: HashMap<u64, Entry>,
    litter: Vec<String>,
}

impl Library {
    /// Other nodes write on meanwhile, and what they change is caught up with afterwards.
    pub async fn load(self: &Arc<Self>) -> StoreResult<()> {
        let pen = self.take_pen().await?;
        let mut loading = Loading::default();
        loading.catalog.model = self.backstage.fleet().memory.embeddings.as_ref().map(identity);
        loading.catalog.era = self.catalog.read().era + 1;
        if self.backstage.store().browse(keys::EVERYTHING.into(), None, 1).await?.is_empty() {
            return self.adopt(loading.catalog).await;
        }
        loading.catalog.last_id = self.read(keys::LAST_ID.into()).await?.unwrap_or(0);
        loading.catalog.rules =
            self.read(keys::document(RULES)).await?.map_or_else(String::new, |it: Document| it.text);
        let (loading, entries) = self.scan(keys::ENTRIES, loading, Loading::entry).await?;
        let (loading, passages) = self.scan(keys::PASSAGES, loading, Loading::passage).await?;
        let (loading, _) = self.scan(keys::VECTORS, loading, Loading::vector).await?;
        let (loading, people) = self.scan(keys::PEOPLE, loading, Loading::person).await?;
        self.adopt(loading.catalog).await?;
        drop(pen);

        let unreadable = entries + passages + people;
        let trouble = (unreadable > 0).then(|| format!("{unreadable} of its records cannot be read, and are left out"));
        self.alert("the memory", trouble);
        // What looks like litter may belong to an entry that could not be read.
        if entries == 0 { self.sweep(loading.litter).await } else { Ok(()) }
    }

    /// What was half written may have been another node's work in hand, so it is judged again at the desk.
    async fn sweep(self: &Arc<Self>, suspects: Vec<String>) -> StoreResult<()> {
        if suspects.is_empty() && self.loose_content().await?.is_empty() {
            return Ok(());
        }
        let (desk, mut litter) = (self.desk().await?, Vec::new());
        for key in suspects {
            if !self.is_in_use(&key).await? {
                litter.push(key);
            }
        }
        desk.discard(litter).await?;
        desk.settle_loose_content().await
    }

    /// Of a passage or a vector.
    async fn is_in_use(&self, key: &str) -> StoreResult<bool> {
        let Some(spot) = Spot::read(key).filter(|spot| self.catalog.read().holds(*spot)) else { return Ok(false) };
        Ok(key.starts_with(keys::VECTORS)
            || self.read(keys::entry(spot.id)).await?.is_some_and(|it: Entry| it.parts > 0))
    }

    async fn adopt(&self, catalog: Catalog) -> StoreResult<()> {
        let old = std::mem::replace(&mut *self.catalog.write(), catalog);
        self.unindexed.notify_one();
        self.folder.hints.notify_one();
        if old.entries() > 0 { aside(move || drop(old)).await } else { Ok(()) }
    }
}

impl Loading {
    fn entry(&mut self, _key: String, entry: Entry) {
        self.catalog.replace(None, Some(&entry));
        match entry.parts {
            0 => self.catalog.index(&entry, 0, None),
            _ => drop(self.long.insert(entry.id, Entry { text: String::new(), ..entry })),
        }
    }

    fn passage(&mut self, key: String, passage: Passage) {
        let spot = Spot::read(&key).filter(|spot| self.catalog.holds(*spot));
        match spot.and_then(|spot| Some((self.long.get(&spot.id)?, spot.part))) {
            Some((entry, part)) => self.catalog.index(entry, part, Some(&passage)),
            None => self.litter.push(key),
        }
    }

    fn vector(&mut self, key: String, stored: StoredVector) {
        match Spot::read(&key).filter(|spot| self.catalog.holds(*spot)) {
            None => self.litter.push(key),
            Some(spot) => {
                if let Some(vector) = self.catalog.model.as_deref().and_then(|model| stored.of_model(model)) {
                    self.catalog.set_vector(spot, vector);
                }
            }
        }
    }

    fn person(&mut self, _key: String, person: Acquaintance) {
        self.catalog.people.insert(person.id, person);
    }
}
