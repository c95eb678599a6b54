//! The filters of a list that the catalog cannot answer, since it holds no words.

use greenroom_domain::ports::{Record, StoreResult};

use crate::{catalog::Filter, entry::Entry, keys, library::Library, limits::has_label};

/// Roughly how many records a scan passes in the time that it takes to fetch one.
const SCANNED_PER_FETCH: usize = 16;
const FETCHED_AT_ONCE: usize = 256;

#[derive(Default, PartialEq)]
pub struct Wording {
    pub tags: Vec<String>,
    pub about: Vec<String>,
    pub actor: Option<String>,
    /// In lower case.
    pub contains: Option<String>,
}

impl Wording {
    /// Those of `ids` that fit, in their order.
    pub async fn sift(self, library: &Library, mut ids: Vec<u64>, filter: &Filter) -> StoreResult<Vec<u64>> {
        let are_few = ids.len() * SCANNED_PER_FETCH <= library.catalog.read().entries();
        if are_few {
            let mut found = Vec::new();
            for batch in ids.chunks(FETCHED_AT_ONCE) {
                let entries = library.entries(batch, filter).await?;
                found.extend(entries.iter().filter(|entry| self.fits(entry)).map(|entry| entry.id));
            }
            return Ok(found);
        }
        let collect = |(wording, found): &mut (Self, Vec<u64>), key: String, record: Record| {
            if wording.may_fit(record.0.get())
                && let Ok(entry) = record.read::<Entry>(&key)
                && wording.fits(&entry)
            {
                found.push(entry.id);
            }
        };
        let (_, found) = library.scan_records(keys::ENTRIES, (self, Vec::new()), collect).await?;
        ids.retain(|id| found.binary_search(id).is_ok());
        Ok(ids)
    }

    /// Spares most records the parsing. JSON with no escape in it holds each of its texts as it is.
    fn may_fit(&self, json: &str) -> bool {
        self.contains.as_ref().is_none_or(|words| json.contains('\\') || json.to_lowercase().contains(words))
    }

    fn fits(&self, entry: &Entry) -> bool {
        let texts = [&entry.name, &entry.text, &entry.note];
        self.tags.iter().all(|tag| has_label(&entry.tags, tag))
            && self.about.iter().all(|subject| has_label(&entry.about, subject))
            && self.actor.as_ref().is_none_or(|actor| *actor == entry.actor)
            && self.contains.as_ref().is_none_or(|words| texts.iter().any(|text| text.to_lowercase().contains(words)))
    }
}
