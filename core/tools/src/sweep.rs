//! Removes the journals of turns that have ended, and closes the audit's account of the calls that they left open.

use greenroom_domain::{Reason, UserId, ports::StoreResult};
use greenroom_turn::{AuditEvent, Brief};

use crate::{
    Tools,
    journal::{self, Entry, State},
};

impl Tools {
    /// Takes on the journals that are on the shelves, whoever wrote them. A sweep spares those of open turns.
    pub(crate) async fn inherit(&self) -> StoreResult<()> {
        let entries = journal::read(&*self.backstage, "").await?;
        self.journaled.lock().extend(entries.into_iter().map(|(_, entry)| entry.turn));
        self.sweep_due.notify_one();
        Ok(())
    }

    /// It looks at every journal, so one whose turn's end was never heard goes too.
    pub(crate) async fn sweep(&self) -> StoreResult<()> {
        let turns = self.journaled.lock().clone();
        for turn in turns {
            // The store says `Expired` of a turn that it no longer has.
            if self.backstage.store().cancellation(turn.clone()).await? == Some(Reason::Expired) {
                self.remove(&journal::read(&*self.backstage, &Brief::prefix_of(&turn)).await?).await?;
                self.journaled.lock().remove(&turn);
            }
        }
        Ok(())
    }

    /// A turn that goes on keeps its journal until it ends, or a crash would have it do something twice.
    pub(crate) async fn sweep_for(&self, person: UserId) -> StoreResult<u64> {
        let mut theirs = Vec::new();
        for (key, entry) in journal::read(&*self.backstage, "").await? {
            if entry.user == Some(person) && self.backstage.store().cancellation(entry.turn.clone()).await?.is_some() {
                theirs.push((key, entry));
            }
        }
        self.remove(&theirs).await?;
        Ok(theirs.len() as u64)
    }

    async fn remove(&self, entries: &[(String, Entry)]) -> StoreResult<()> {
        let shelf = self.backstage.shelf();
        for (key, entry) in entries {
            let (event, reason) = match entry.state {
                State::Asked => (AuditEvent::Blocked, "the turn ended while it awaited approval"),
                State::Begun { .. } => (AuditEvent::Failed, "the turn ended while it ran, and its outcome is unknown"),
                State::Pending | State::Ended { .. } => continue,
            };
            // Another node may be sweeping the same journal, and only one is to close the account.
            let _lock = self.backstage.lock("tools/sweep").await?;
            if shelf.get::<Entry>(key).await?.is_some() {
                let _ = self.audit.record(entry.audited(event, reason)).await;
                shelf.remove(std::slice::from_ref(key)).await?;
            }
        }
        let keys: Vec<_> = entries.iter().map(|(key, _)| key.clone()).collect();
        shelf.remove(&keys).await
    }
}
