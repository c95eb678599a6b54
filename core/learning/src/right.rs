//! Whether a job may go on, and store what it has made. In a cluster its bot may have moved, and a `forget` on another
//! node leaves no sign but in the store.

use std::sync::atomic::Ordering;

use greenroom_domain::ports::StoreResult;
use greenroom_turn::Lock;
use tokio::sync::MutexGuard;

use crate::{Learning, queue::Job};

/// How many times a `forget` has ended in a cluster.
const FORGETTINGS: &str = "learning/forgettings";

pub type Writing<'a> = (MutexGuard<'a, ()>, Lock);

impl Learning {
    pub(crate) async fn write(&self) -> StoreResult<Writing<'_>> {
        let own = self.writing.lock().await;
        Ok((own, self.backstage.lock("learning").await?))
    }

    /// Called before the job reads anything.
    pub(crate) async fn begin(&self, job: &Job) -> StoreResult<bool> {
        if self.backstage.node().is_none() {
            return Ok(true);
        }
        if self.gives_up(job) {
            return Ok(false);
        }
        match job.stored_as() {
            Some(lesson) => self.is_shelved(lesson).await,
            None => {
                job.forgettings.store(self.forgettings().await?, Ordering::SeqCst);
                Ok(true)
            }
        }
    }

    pub(crate) async fn unless_withdrawn(&self, job: &Job) -> StoreResult<Option<Writing<'_>>> {
        let writing = self.write().await?;
        let is_void = job.is_withdrawn() || self.gives_up(job) || self.was_forgotten_elsewhere(job).await?;
        Ok((!is_void).then_some(writing))
    }

    /// Withdraws a job whose bot has moved, so that its stored lesson stays for the next holder.
    pub(crate) fn gives_up(&self, job: &Job) -> bool {
        let has_moved = job.is_the_holders() && !self.holds(job.bot());
        if has_moved {
            job.withdraw();
        }
        has_moved
    }

    /// It comes last, so that a summary which began at any point before the end is not stored.
    pub(crate) async fn count_forgetting(&self, _: &Writing<'_>) -> StoreResult<()> {
        if self.backstage.node().is_none() {
            return Ok(());
        }
        let count = self.forgettings().await?.wrapping_add(1);
        self.backstage.shelf().put(FORGETTINGS, &count).await
    }

    async fn was_forgotten_elsewhere(&self, job: &Job) -> StoreResult<bool> {
        match job.stored_as() {
            _ if self.backstage.node().is_none() => Ok(false),
            Some(lesson) => Ok(!self.is_shelved(lesson).await?),
            None => Ok(self.forgettings().await? != job.forgettings.load(Ordering::SeqCst)),
        }
    }

    async fn is_shelved(&self, key: String) -> StoreResult<bool> {
        Ok(self.backstage.store().shelved(key).await?.is_some())
    }

    async fn forgettings(&self) -> StoreResult<u64> {
        Ok(self.backstage.shelf().get(FORGETTINGS).await?.unwrap_or(0))
    }
}
