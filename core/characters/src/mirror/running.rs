//! When the mirror works: on news, on a save, and now and then.

use std::{convert::Infallible, ffi::OsStr, time::Duration};

use futures::StreamExt;
use greenroom_domain::ports::StoreResult;
use tokio::time::{Instant, sleep, sleep_until};

use super::{Mirror, mirrored_to, watching::Watch};

const SWEEP_EVERY: Duration = Duration::from_secs(5);
const PRUNE_EVERY: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(60 * 60));

impl Mirror {
    pub async fn keep_mirroring(&self) -> StoreResult<Infallible> {
        let backstage = &self.log.backstage;
        let (mut changes, mut watch, mut next_sweep) = (backstage.changes(), None, Instant::now());
        loop {
            let fleet = backstage.fleet();
            self.follow(&fleet).await?;
            let Some(user_dir) = mirrored_to(&fleet) else {
                watch.take().into_iter().for_each(|_: Watch| self.observe(None));
                next(&mut changes).await;
                continue;
            };
            let watch = watch.get_or_insert_with(|| Watch::new(self.wake.clone()));
            if Instant::now() >= next_sweep {
                self.catch_up().await?;
                next_sweep = Instant::now() + SWEEP_EVERY;
            } else {
                let touched = watch.take_touched();
                let trouble = self.pass(&fleet, |view| touched.contains(OsStr::new(&view.name))).await?;
                // Only a sweep looks at every file, and so can tell that all is well.
                trouble.into_iter().for_each(|trouble| self.observe(Some(trouble)));
            }
            if watch.cover(user_dir, &self.log.conversations()) {
                next_sweep = Instant::now();
            }
            tokio::select! {
                () = backstage.store().await_history_news() => {}
                () = self.wake.notified() => {}
                () = sleep_until(next_sweep) => {}
                () = next(&mut changes) => {}
            }
        }
    }

    /// A log that is left from before obeys `retention.history` even when the mirror is off.
    pub async fn keep_pruning(&self) -> StoreResult<Infallible> {
        let backstage = &self.log.backstage;
        let age = || {
            let fleet = backstage.fleet();
            fleet.retention.history.filter(|_| mirrored_to(&fleet).is_some() || !self.log.conversations().is_empty())
        };
        let mut changes = backstage.changes();
        loop {
            let current = age();
            let pruned = async {
                let Some(age) = current else { return std::future::pending().await };
                self.log.prune(backstage.now().saturating_sub(age.as_millis() as i64)).await?;
                sleep((age / 4).clamp(PRUNE_EVERY.0, PRUNE_EVERY.1)).await;
                StoreResult::Ok(())
            };
            let changed = async {
                while age() == current {
                    next(&mut changes).await;
                }
            };
            tokio::select! {
                pruned = pruned => pruned?,
                () = changed => {}
            }
        }
    }
}

/// Never completes once the fleet has stopped.
pub async fn next(changes: &mut futures::stream::BoxStream<'static, ()>) {
    if changes.next().await.is_none() {
        std::future::pending().await
    }
}
