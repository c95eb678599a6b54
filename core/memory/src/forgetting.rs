//! Removes all that is kept from or about one person.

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
        Ok((removed + versions.len()) as u64 + u64::from(self.remove_person(person).await?))
    }
}
