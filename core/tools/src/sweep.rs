//! Removes the journals of turns that have ended, and closes the audit's account of the calls that they left open.

use greenroom_domain::{Reason, UserId, ports::StoreResult};
use greenroom_turn::{AuditEvent, Brief};

use crate::{
    Tools,
    journal::{self, Entry, State},
};

impl Tools {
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
        for (_, entry) in entries {
            let (event, reason) = match entry.state {
                State::Asked => (AuditEvent::Blocked, "the turn ended while it awaited approval"),
                State::Begun { .. } => (AuditEvent::Failed, "the turn ended while it ran, and its outcome is unknown"),
                State::Pending | State::Ended { .. } => continue,
            };
            let _ = self.audit.record(entry.audited(event, reason)).await;
        }
        let keys: Vec<_> = entries.iter().map(|(key, _)| key.clone()).collect();
        self.backstage.shelf().remove(&keys).await
    }
}
