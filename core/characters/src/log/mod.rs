//! The authoritative log of each conversation, on the shelves. Chat files are views of it.

mod conversation;
mod draft;
mod entry;
mod erasing;
mod keys;
mod news;
mod view;

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

pub use conversation::{Conversation, Key};
pub use draft::Draft;
pub use entry::{Entry, Said, Touch};
pub use erasing::Forgotten;
use greenroom_domain::{ChannelId, MessageId, ports::StoreResult};
use greenroom_turn::Backstage;
pub use keys::{KNOWN, alias, avatar, card, claim};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
pub use view::View;

const PAGE: usize = 256;

pub struct Log {
    pub backstage: Arc<dyn Backstage>,
    known: Mutex<Known>,
    /// Held by the one draft. It is false while `known` may differ from the store, as after a commit that was dropped.
    is_current: tokio::sync::Mutex<bool>,
    /// Another node has changed what `known` holds.
    is_overtaken: AtomicBool,
}

/// All of the log but its entries.
#[derive(Default)]
struct Known {
    conversations: BTreeMap<Key, Arc<Conversation>>,
    forgotten: Arc<Forgotten>,
    revision: u64,
}

impl Log {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self { backstage, known: Mutex::default(), is_current: false.into(), is_overtaken: false.into() }
    }

    pub async fn load(&self) -> StoreResult<()> {
        *self.is_current.lock().await = false;
        self.refresh().await
    }

    /// Reads it again if it is not as the store has it.
    pub async fn refresh(&self) -> StoreResult<()> {
        self.draft().await.map(drop)
    }

    /// A seed needs only who is forgotten. The rest is read when this node next drafts a change.
    pub async fn catch_up(&self) -> StoreResult<()> {
        let changed = self.backstage.changed_elsewhere(KNOWN).await?;
        if changed.keys.is_empty() {
            return Ok(());
        }
        self.is_overtaken.store(true, Ordering::SeqCst);
        for key in &changed.keys {
            let Some(person) = key.strip_prefix(keys::FORGOTTEN) else { continue };
            let Some(until) = self.read::<MessageId>(key).await? else { continue };
            let mut known = self.known.lock();
            let kept = Arc::make_mut(&mut known.forgotten).0.entry(person.into()).or_insert(until);
            *kept = until.max(*kept);
        }
        self.backstage.caught_up(KNOWN, &changed);
        Ok(())
    }

    pub async fn draft(&self) -> StoreResult<Draft<'_>> {
        let mut is_current = self.is_current.lock().await;
        self.catch_up().await?;
        *is_current &= !self.is_overtaken.swap(false, Ordering::SeqCst);
        if !*is_current {
            let known = self.read_known().await?;
            (*self.known.lock(), *is_current) = (known, true);
        }
        // By the clock, so that it is above every mark in the files even after an older store is restored.
        let revision = (self.known.lock().revision + 1).max(self.backstage.now().max(0) as u64);
        Ok(Draft::new(self, is_current, revision))
    }

    pub fn conversations(&self) -> Vec<Arc<Conversation>> {
        self.known.lock().conversations.values().cloned().collect()
    }

    pub fn conversations_in(&self, channel: ChannelId) -> Vec<Arc<Conversation>> {
        let known = self.known.lock();
        let here = known.conversations.range(Key::new(channel, None)..).take_while(|(key, _)| key.channel == channel);
        here.map(|(_, conversation)| conversation.clone()).collect()
    }

    pub fn conversation(&self, key: &Key) -> Option<Arc<Conversation>> {
        self.known.lock().conversations.get(key).cloned()
    }

    pub fn forgotten(&self) -> Arc<Forgotten> {
        self.known.lock().forgotten.clone()
    }

    pub async fn entry(&self, key: &Key, id: MessageId) -> StoreResult<Option<Entry>> {
        self.read(&keys::entry(key, id)).await
    }

    /// The next few, oldest first. Empty at the end.
    pub async fn entries_after(&self, key: &Key, id: MessageId) -> StoreResult<Vec<Entry>> {
        let page = self.backstage.store().browse(keys::entries(key), Some(keys::entry(key, id)), PAGE).await?;
        page.iter().map(|(key, record)| record.read(key)).collect()
    }

    pub async fn read<T: DeserializeOwned>(&self, key: &str) -> StoreResult<Option<T>> {
        self.backstage.shelf().get(key).await
    }

    async fn read_known(&self) -> StoreResult<Known> {
        let (mut known, mut forgotten) = (Known::default(), Forgotten::default());
        let mut pages = self.backstage.shelf().pages(KNOWN);
        while let Some(page) = pages.next().await? {
            for (key, record) in &page {
                if let Some(person) = key.strip_prefix(keys::FORGOTTEN) {
                    forgotten.0.insert(person.into(), record.read(key)?);
                } else if key.starts_with(keys::VIEWS) {
                    let view: View = record.read(key)?;
                    let conversation = known.conversations.get_mut(&view.conversation).map(Arc::make_mut);
                    conversation.into_iter().for_each(|conversation| conversation.views.push(view.clone()));
                } else {
                    let conversation: Conversation = record.read(key)?;
                    known.revision = known.revision.max(conversation.revision);
                    known.conversations.insert(conversation.key.clone(), Arc::new(conversation));
                }
            }
        }
        Ok(Known { forgotten: Arc::new(forgotten), ..known })
    }
}
