//! Adds, changes and removes entries, with their history, passages and vectors.

use greenroom_domain::ports::{ApiError, StoreResult};
use serde::Serialize;

use crate::{
    desk::{Change, Desk, RECORDS_AT_ONCE, put},
    entry::{Content, Entry, Kind, Passage},
    keys,
    library::aside,
    limits,
};

/// A longer memory is recalled by the passage.
const LONGEST_WHOLE: usize = 1500;
const REMOVALS_AT_ONCE: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Added,
    Updated,
    Unchanged,
}

/// A change of one entry that is ready to commit.
pub struct Staged {
    old: Option<Entry>,
    new: Option<Entry>,
    /// Present when its wording is new.
    passages: Option<Vec<Passage>>,
}

impl Desk {
    /// `passages` are those of a file's new content.
    pub async fn save(
        &self,
        old: Option<Entry>,
        new: Entry,
        passages: Option<Vec<Passage>>,
    ) -> Result<(Entry, Outcome), ApiError> {
        let mut new = limits::vet(new, &self.redactor())?;
        let outcome = match &old {
            Some(old) if *old == new => return Ok((new, Outcome::Unchanged)),
            Some(_) => Outcome::Updated,
            None => Outcome::Added,
        };
        let staged = self.stage(old, &mut new, passages).await?;
        self.publish(vec![staged]).await?;
        Ok((new, outcome))
    }

    /// Numbers a vetted entry, and shelves its passages, which nothing reads until it is published.
    pub async fn stage(
        &self,
        old: Option<Entry>,
        new: &mut Entry,
        passages: Option<Vec<Passage>>,
    ) -> Result<Staged, ApiError> {
        match &old {
            Some(old) => {
                // It tells one version from the next, so it rises even if the clock does not.
                new.updated = self.backstage.now().max(old.updated + 1);
                new.revisions += u32::from(new.kind == Kind::Memory && new.is_edit_of(old));
                new.edition += u32::from(!new.is_worded_as(old));
            }
            None if self.catalog.read().entries() >= limits::ENTRIES => {
                return Err(ApiError::TooLarge(format!("the fleet keeps {} entries at most", limits::ENTRIES)));
            }
            None => new.id = self.catalog.read().last_id + 1,
        }
        let passages = match (&old, passages) {
            (Some(old), _) if old.edition == new.edition => None,
            (_, Some(passages)) => Some(passages),
            (Some(old), None) if old.content.is_some() => Some(self.read_all(keys::passages(old)).await?),
            _ if new.kind == Kind::Fact || new.text.len() <= LONGEST_WHOLE => Some(Vec::new()),
            _ => {
                let text = new.text.clone();
                Some(aside(move || split(&text)).await?)
            }
        };
        if let Some(passages) = &passages {
            new.parts = passages.len() as u32;
            let records = keys::passages(new).into_iter().zip(passages).map(|(key, passage)| put(key, passage));
            let records = records.collect::<StoreResult<Vec<_>>>()?;
            for batch in records.chunks(RECORDS_AT_ONCE) {
                self.shelve(batch.to_vec()).await?;
            }
        }
        Ok(Staged { old, new: Some(new.clone()), passages })
    }

    /// For good.
    pub async fn remove(&self, entries: Vec<Entry>) -> StoreResult<()> {
        for batch in entries.chunks(REMOVALS_AT_ONCE) {
            let removal = |old: &Entry| Staged { old: Some(old.clone()), new: None, passages: None };
            let removals = batch.iter().map(removal).collect();
            self.publish(removals).await?;
        }
        Ok(())
    }

    /// All or nothing.
    pub async fn publish(&self, all: Vec<Staged>) -> StoreResult<()> {
        let (mut changes, mut litter) = (Vec::new(), Vec::new());
        all.iter().try_for_each(|staged| staged.records(&mut changes, &mut litter))?;
        let dropped: Vec<Content> = all.iter().filter_map(Staged::dropped_content).cloned().collect();
        for content in &dropped {
            changes.push(put(keys::loose(&content.sha256), &content.size)?);
        }
        let published = self.commit(changes, litter, move |catalog| {
            for Staged { old, new, passages } in all {
                catalog.write().replace(old.as_ref(), new.as_ref());
                // The lock is taken anew for each passage, so that searches go on beside a large file.
                for (new, passages) in new.iter().zip(&passages) {
                    (0..new.passages()).for_each(|part| catalog.write().index(new, part, passages.get(part as usize)));
                }
            }
        });
        published.await?;
        for content in dropped {
            self.settle_content(&content.sha256, content.size).await?;
        }
        Ok(())
    }
}

impl Staged {
    fn records(&self, changes: &mut Vec<Change>, litter: &mut Vec<String>) -> StoreResult<()> {
        if let Some(new) = &self.new {
            changes.push(put(keys::entry(new.id), new)?);
        }
        match (&self.old, &self.new) {
            (None, Some(new)) => changes.push(put(keys::LAST_ID.into(), &new.id)?),
            (Some(old), None) => {
                changes.extend(keys::revisions(old).into_iter().chain([keys::entry(old.id)]).map(|key| (key, None)));
            }
            (Some(old), Some(new)) if new.revisions > old.revisions => {
                changes.push(put(keys::revision(old.id, old.revisions), old)?);
                let oldest = old.revisions.checked_sub(limits::EARLIER_VERSIONS);
                changes.extend(oldest.map(|number| (keys::revision(old.id, number), None)));
            }
            _ => {}
        }
        if let Some(old) = self.old.as_ref().filter(|_| self.new.is_none() || self.passages.is_some()) {
            litter.extend(keys::passages(old).into_iter().chain(keys::vectors(old)));
        }
        Ok(())
    }

    fn dropped_content(&self) -> Option<&Content> {
        let content = self.old.as_ref().filter(|old| old.kind == Kind::File)?.content.as_ref()?;
        Some(content).filter(|_| self.new.as_ref().is_none_or(|new| new.content.as_ref() != Some(content)))
    }
}

pub fn split(text: &str) -> Vec<Passage> {
    greenroom_recall::chunk(text)
        .into_iter()
        .map(|chunk| Passage { heading: chunk.heading, text: chunk.text })
        .collect()
}
