//! Where plugins' state comes from, and when their writes reach the store.

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_domain::ports::{Epoch, PluginState, Space, SpaceChange, SpaceKey, Storage, StoreResult};
use parking_lot::Mutex;

/// For a turn, whose calls cannot all be made again: each one's writes are stored as it ends.
pub struct Immediate(pub Arc<dyn Storage>, pub Epoch);

/// For a decision. Its writes are stored with its verdicts, or else a cooldown could begin, the process die, and the
/// very message that began it be silenced.
pub struct Deferred {
    store: Arc<dyn Storage>,
    changes: Mutex<Vec<SpaceChange>>,
}

impl Deferred {
    pub fn new(store: Arc<dyn Storage>) -> Self {
        Self { store, changes: Mutex::default() }
    }

    pub fn take(&self) -> Vec<SpaceChange> {
        std::mem::take(&mut self.changes.lock())
    }
}

#[async_trait]
impl PluginState for Immediate {
    async fn read(&self, keys: Vec<SpaceKey>) -> StoreResult<Vec<Space>> {
        self.0.spaces(keys).await
    }

    async fn write(&self, changes: Vec<SpaceChange>) -> StoreResult<bool> {
        self.0.write_spaces(self.1, changes).await
    }
}

#[async_trait]
impl PluginState for Deferred {
    /// No space is read after it is written, since a decision calls each entry once for each bot.
    async fn read(&self, keys: Vec<SpaceKey>) -> StoreResult<Vec<Space>> {
        self.store.spaces(keys).await
    }

    async fn write(&self, changes: Vec<SpaceChange>) -> StoreResult<bool> {
        self.changes.lock().extend(changes);
        Ok(true)
    }
}
