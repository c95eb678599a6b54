//! Named locks across the cluster. Each is taken and given back by a task of its own, so a caller that is dropped
//! halfway leaves none behind.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use greenroom_domain::ports::{Epoch, StoreError, StoreResult};
use parking_lot::Mutex;
use tokio::{
    sync::{oneshot, watch},
    time::{Instant, sleep, timeout},
};

use crate::Node;

/// Beyond a lease, for which a dead node may keep a lock.
const WAIT_AT_MOST: Duration = Duration::from_secs(30);
const UNWIND_WITHIN: Duration = Duration::from_secs(10);
const POLL_BETWEEN: (Duration, Duration) = (Duration::from_millis(2), Duration::from_millis(200));

#[derive(Default)]
pub struct Locks {
    /// To the database a node is one holder, so its own callers queue here.
    queues: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
    /// Each task subscribes for as long as it runs.
    tasks: watch::Sender<()>,
}

/// Dropping it gives the lock back.
pub struct Held {
    _release: oneshot::Sender<()>,
}

impl Locks {
    /// Whoever held a lock under an old epoch must be gone before there is a new one to write under.
    pub async fn unwind(&self) -> StoreResult<()> {
        let unwound = timeout(UNWIND_WITHIN, self.tasks.closed()).await;
        unwound.map_err(|_| StoreError::Unavailable("work under the old lease has yet to end".into()))
    }

    fn queue(&self, name: &str) -> Arc<tokio::sync::Mutex<()>> {
        let mut queues = self.queues.lock();
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues.get(name).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(name.into(), Arc::downgrade(&queue));
        queue
    }
}

impl Node {
    pub async fn lock(self: &Arc<Self>, name: &str) -> StoreResult<Held> {
        let (alive, (grant, granted)) = (self.locks.tasks.subscribe(), oneshot::channel());
        if !self.has_lease() {
            return Err(StoreError::Fenced);
        }
        let (node, epoch, owned_name) = (self.clone(), self.epoch(), name.to_owned());
        tokio::spawn(async move {
            node.hold(epoch, owned_name, grant).await;
            drop(alive);
        });
        let busy = || StoreError::Unavailable(format!("another node has kept `{name}` locked for too long"));
        timeout(self.lease + WAIT_AT_MOST, granted).await.ok().and_then(Result::ok).ok_or_else(busy)?
    }

    async fn hold(&self, epoch: Epoch, name: String, mut grant: oneshot::Sender<StoreResult<Held>>) {
        let queue = self.locks.queue(&name);
        let _turn = tokio::select! {
            turn = queue.lock() => turn,
            () = grant.closed() => return,
        };
        let began = Instant::now();
        loop {
            match self.commons.try_lock(epoch, name.clone()).await {
                Ok(false) if grant.is_closed() => return,
                Ok(false) => sleep((began.elapsed() / 8).clamp(POLL_BETWEEN.0, POLL_BETWEEN.1)).await,
                taken => {
                    let (release, released) = oneshot::channel();
                    drop(grant.send(taken.map(|_| Held { _release: release })));
                    let _ = released.await;
                    break;
                }
            }
        }
        while self.commons.unlock(epoch, name.clone()).await.is_err() && self.has_lease() && self.epoch() == epoch {
            sleep(POLL_BETWEEN.1).await;
        }
    }
}
