//! How far one bot has heard, so that what it misses can be read later.

use std::{collections::VecDeque, time::Duration};

use greenroom_domain::{MessageId, UnixMs, UserId, ports::StoreResult};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use crate::shared::{Shared, now};

/// Events of different channels are not delivered in the exact order of their ids.
const DISORDER_MS: i64 = 5_000;
const MOST_CORRESPONDENTS: usize = 100;
/// A stale cursor costs only a longer read, which the store dedupes.
const SAVE_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Hearing {
    /// Absent until the bot's account is known.
    mark: Mutex<Option<(UserId, Mark)>>,
    changed: Notify,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    /// When the bot first connected. Nothing older is ever read.
    began: UnixMs,
    /// Every message up to here is stored.
    pub cursor: MessageId,
    /// A read of what was missed has not finished, so the cursor stands still.
    pub has_gap: bool,
    /// Who has written to it directly, latest first. Discord does not list a bot's DMs.
    pub correspondents: VecDeque<UserId>,
}

impl Mark {
    pub fn unheard_since(&self) -> UnixMs {
        self.began.max(self.cursor.created_at() - DISORDER_MS)
    }
}

impl Hearing {
    /// Returns whether the bot has connected before.
    pub async fn load(&self, shared: &Shared, account: UserId) -> StoreResult<bool> {
        if self.mark.lock().is_some() {
            return Ok(true);
        }
        let stored = shared.recall::<Mark>(memo(account)).await?;
        let (is_known, began) = (stored.is_some(), now());
        let first =
            || Mark { began, cursor: MessageId::first_at(began), has_gap: false, correspondents: VecDeque::new() };
        let mark = stored.unwrap_or_else(first);
        if !is_known {
            shared.remember(memo(account), &mark).await?;
        }
        *self.mark.lock() = Some((account, mark));
        Ok(is_known)
    }

    pub fn unload(&self) {
        *self.mark.lock() = None;
    }

    pub fn mark(&self) -> Option<Mark> {
        self.mark.lock().as_ref().map(|(_, mark)| mark.clone())
    }

    pub fn advance(&self, message: MessageId) {
        self.update(|mark| mark.cursor = if mark.has_gap { mark.cursor } else { mark.cursor.max(message) });
    }

    pub async fn open_gap(&self, shared: &Shared) -> StoreResult<()> {
        self.update(|mark| mark.has_gap = true);
        self.save(shared).await
    }

    pub async fn close_gap(&self, shared: &Shared, read_through: MessageId) -> StoreResult<()> {
        self.update(|mark| (mark.has_gap, mark.cursor) = (false, mark.cursor.max(read_through)));
        self.save(shared).await
    }

    /// Stored at once if new, since nothing else could lead back to this conversation.
    pub async fn note_correspondent(&self, shared: &Shared, user: UserId) -> StoreResult<()> {
        let mut is_new = false;
        self.update(|Mark { correspondents, .. }| {
            is_new = !correspondents.contains(&user);
            correspondents.retain(|known| *known != user);
            correspondents.push_front(user);
            correspondents.truncate(MOST_CORRESPONDENTS);
        });
        if is_new { self.save(shared).await } else { Ok(()) }
    }

    pub fn is_correspondent(&self, user: UserId) -> bool {
        self.mark.lock().as_ref().is_some_and(|(_, mark)| mark.correspondents.contains(&user))
    }

    pub fn forget(&self, user: UserId) {
        self.update(|mark| mark.correspondents.retain(|known| *known != user));
    }

    pub async fn keep_saving(&self, shared: &Shared) -> ! {
        loop {
            self.changed.notified().await;
            tokio::time::sleep(SAVE_EVERY).await;
            shared.watchdogs.observe_store(&self.save(shared).await);
        }
    }

    pub async fn save(&self, shared: &Shared) -> StoreResult<()> {
        let Some((account, mark)) = self.mark.lock().clone() else { return Ok(()) };
        shared.remember(memo(account), &mark).await
    }

    fn update(&self, change: impl FnOnce(&mut Mark)) {
        if let Some((_, mark)) = self.mark.lock().as_mut() {
            change(mark);
            self.changed.notify_one();
        }
    }
}

/// By account, so that it outlasts a new token or name.
fn memo(account: UserId) -> String {
    format!("hearing/{account}")
}
