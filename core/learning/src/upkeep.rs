//! Removes summaries: those past `retention.history`, and those that a person is in.

use std::time::Duration;

use futures::StreamExt;
use greenroom_domain::{
    UserId,
    ports::{StoreError, StoreResult},
};
use greenroom_turn::Peer;

use crate::{
    Learning, backlog,
    queue::{Job, Task},
    summary::{PREFIX, Summary, horizon},
};

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

impl Learning {
    /// It needs no timer while nothing can age.
    pub(crate) async fn age_summaries(&self) -> StoreError {
        let mut changes = self.backstage.changes();
        let settings = || {
            let fleet = self.backstage.fleet();
            let age = fleet.retention.history.filter(|_| self.backstage.is(&Peer::Lead));
            (age, fleet.bots.iter().any(|bot| bot.history.summarize))
        };
        loop {
            let (age, summarizes) = settings();
            let mut pause = None;
            if let Some(age) = age {
                let horizon = horizon(&self.backstage.fleet(), self.backstage.now());
                let aged = async {
                    let _writing = self.write().await?;
                    self.remove(|summary| !summary.stands(None, horizon)).await
                };
                match aged.await {
                    Ok((_, 0)) if !summarizes => {}
                    Ok(_) => pause = Some(age.clamp(SHORTEST_PAUSE, LONGEST_PAUSE)),
                    Err(error) => return error,
                }
            }
            let changed = async {
                while settings() == (age, summarizes) {
                    if changes.next().await.is_none() {
                        std::future::pending::<()>().await;
                    }
                }
            };
            match pause {
                Some(pause) => drop(tokio::time::timeout(pause, changed).await),
                None => changed.await,
            }
        }
    }

    pub(crate) async fn forget_person(&self, person: UserId) -> StoreResult<u64> {
        let writing = self.write().await?;
        self.queue.lock().withdraw(|Job { task, aftermath, .. }, is_running| match task {
            Task::Learn => backlog::concerns(&aftermath.turn, person),
            // It may hold their rows. The next answer makes up for it.
            Task::Summarize { .. } => is_running,
            Task::EndScene { .. } => false,
        });
        let lessons = self.forget_lessons(person).await?;
        let (summaries, _) = self.remove(|summary| summary.people.contains(&person)).await?;
        self.count_forgetting(&writing).await?;
        Ok(lessons + summaries)
    }

    /// How many were removed, and how many stay. A damaged one goes too, since nobody can tell who is in it.
    async fn remove(&self, is_unwanted: impl Fn(&Summary) -> bool) -> StoreResult<(u64, u64)> {
        let shelf = self.backstage.shelf();
        let (mut pages, mut removed, mut seen) = (shelf.pages(PREFIX), 0, 0);
        while let Some(page) = pages.next().await? {
            let unwanted = page.iter().filter(|(key, record)| record.read(key).map_or(true, |it| is_unwanted(&it)));
            let keys: Vec<_> = unwanted.map(|(key, _)| key.clone()).collect();
            (removed, seen) = (removed + keys.len() as u64, seen + page.len() as u64);
            shelf.remove(&keys).await?;
        }
        Ok((removed, seen - removed))
    }
}
