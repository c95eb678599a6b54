//! The shelves as a feature uses them: typed, under the fleet's epoch, and in steps short enough to hold up no message.

use std::sync::Arc;

use greenroom_domain::ports::{Epoch, Record, Storage, StoreResult};
use serde::{Serialize, de::DeserializeOwned};

/// The records that are read or removed in one step.
const STEP: usize = 100;

#[derive(Clone)]
pub struct Shelf {
    store: Arc<dyn Storage>,
    epoch: Epoch,
}

/// The records under one prefix, in the order of their keys. They may be changed between pages.
pub struct Pages {
    store: Arc<dyn Storage>,
    prefix: String,
    after: Option<String>,
}

impl Shelf {
    pub(crate) fn new(store: Arc<dyn Storage>, epoch: Epoch) -> Self {
        Self { store, epoch }
    }

    pub async fn get<T: DeserializeOwned>(&self, key: &str) -> StoreResult<Option<T>> {
        self.store.shelved(key.into()).await?.map(|record| record.read(key)).transpose()
    }

    pub async fn put(&self, key: &str, value: &(impl Serialize + Sync)) -> StoreResult<()> {
        let record = Record::of(value)?;
        self.change(vec![(key.into(), Some(record))]).await
    }

    /// All or nothing. No record removes the key.
    pub async fn change(&self, changes: Vec<(String, Option<Record>)>) -> StoreResult<()> {
        self.store.shelve(self.epoch, changes).await
    }

    /// Any number of them, so a failure may leave some.
    pub async fn remove(&self, keys: &[String]) -> StoreResult<()> {
        for keys in keys.chunks(STEP) {
            let changes = keys.iter().map(|key| (key.clone(), None)).collect();
            self.change(changes).await?;
        }
        Ok(())
    }

    pub fn pages(&self, prefix: &str) -> Pages {
        Pages { store: self.store.clone(), prefix: prefix.into(), after: None }
    }

    /// By their whole keys. One that is unreadable is an error.
    pub async fn all<T: DeserializeOwned>(&self, prefix: &str) -> StoreResult<Vec<(String, T)>> {
        let (mut pages, mut all) = (self.pages(prefix), Vec::new());
        while let Some(page) = pages.next().await? {
            for (key, record) in page {
                let value = record.read(&key)?;
                all.push((key, value));
            }
        }
        Ok(all)
    }

    /// As [`Self::all`], for records that must not keep the fleet from starting.
    pub async fn readable<T: DeserializeOwned>(&self, prefix: &str) -> StoreResult<Vec<(String, T)>> {
        let (mut pages, mut all) = (self.pages(prefix), Vec::new());
        while let Some(page) = pages.next().await? {
            for (key, record) in page {
                match record.read(&key) {
                    Ok(value) => all.push((key, value)),
                    Err(error) => tracing::warn!(%error, "a record is passed over"),
                }
            }
        }
        Ok(all)
    }
}

impl Pages {
    /// Absent at the end, and never empty.
    pub async fn next(&mut self) -> StoreResult<Option<Vec<(String, Record)>>> {
        let page = self.store.browse(self.prefix.clone(), self.after.clone(), STEP).await?;
        let Some((last, _)) = page.last() else { return Ok(None) };
        self.after = Some(last.clone());
        Ok(Some(page))
    }
}
