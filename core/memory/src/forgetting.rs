//! Removes all that is kept from or about one person.

use std::collections::HashSet;

use greenroom_domain::{UserId, ports::StoreResult};

use crate::{desk::Desk, entry::Entry, keys};

impl Desk {
    /// Returns how many entries and earlier versions that was, the person's place in the map included.
    pub async fn forget(&self, person: UserId) -> StoreResult<u64> {
        let theirs = |(person, found): &mut (UserId, Vec<Entry>), _: String, entry: Entry| {
            if entry.concerns(*person) {
                found.push(entry);
            }
        };
        let ((_, entries), _) = self.scan(keys::ENTRIES, (person, Vec::new()), theirs).await?;
        let removed = entries.len();
        self.remove(entries).await?;
        // An edit may have taken them out of a memory, and left them in its history.
        let ((_, versions), _) = self.scan(keys::REVISIONS, (person, Vec::new()), theirs).await?;
        let keys = versions.iter().map(|version| keys::revision(version.id, version.revisions)).collect();
        self.discard(keys).await?;
        // One machine has done this as it started after its crash.
        if self.backstage.node().is_some() {
            self.clear_litter().await?;
        }
        Ok((removed + versions.len()) as u64 + u64::from(self.remove_person(person).await?))
    }

    /// Removes all that a node left half written or half removed when it died, since nothing says whose that is.
    async fn clear_litter(&self) -> StoreResult<()> {
        let note = |in_use: &mut HashSet<String>, _: String, entry: Entry| {
            in_use.extend(keys::passages(&entry).into_iter().chain(keys::vectors(&entry)));
        };
        let (in_use, unreadable) = self.scan(keys::ENTRIES, HashSet::new(), note).await?;
        // What looks like litter may belong to an entry that could not be read.
        if unreadable > 0 {
            return Ok(());
        }
        for prefix in [keys::PASSAGES, keys::VECTORS] {
            let mut litter = self.scan_records(prefix, Vec::<String>::new(), |keys, key, _| keys.push(key)).await?;
            litter.retain(|key| !in_use.contains(key));
            self.discard(litter).await?;
        }
        self.settle_loose_content().await
    }
}
