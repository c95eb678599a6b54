//! What plugins remember: a small key-value space for each entry of a chain and each bot.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::StoreResult;
use crate::BotKey;

pub type Space = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SpaceKey {
    /// The world and the plugin's name, as in `router/cooldown`. A second of that name in a chain ends in `#2`.
    pub plugin: String,
    pub bot: BotKey,
}

/// What a call found in a space, and what it left there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpaceChange {
    pub key: SpaceKey,
    pub before: Space,
    pub after: Space,
}

/// No space is locked during a call, so a plugin that spins in one channel holds up no other.
#[async_trait]
pub trait PluginState: Send + Sync {
    /// One for each key, in their order.
    async fn read(&self, keys: Vec<SpaceKey>) -> StoreResult<Vec<Space>>;

    /// Writes nothing, and returns false, if any space no longer is as `before`. The call is then made again.
    async fn write(&self, changes: Vec<SpaceChange>) -> StoreResult<bool>;
}

/// State that is stored nowhere, for trying plugins out.
#[derive(Debug, Default)]
pub struct ScratchState(Mutex<BTreeMap<SpaceKey, Space>>);

impl ScratchState {
    pub fn spaces(&self) -> MutexGuard<'_, BTreeMap<SpaceKey, Space>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl PluginState for ScratchState {
    async fn read(&self, keys: Vec<SpaceKey>) -> StoreResult<Vec<Space>> {
        let spaces = self.spaces();
        Ok(keys.iter().map(|key| spaces.get(key).cloned().unwrap_or_default()).collect())
    }

    async fn write(&self, changes: Vec<SpaceChange>) -> StoreResult<bool> {
        let (mut spaces, empty) = (self.spaces(), Space::new());
        let is_current = changes.iter().all(|change| *spaces.get(&change.key).unwrap_or(&empty) == change.before);
        if is_current {
            spaces.extend(changes.into_iter().map(|change| (change.key, change.after)));
        }
        Ok(is_current)
    }
}
