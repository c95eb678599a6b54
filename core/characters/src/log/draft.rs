//! A change to the log, which is stored whole or not at all. There is one at a time.

use std::{collections::BTreeMap, sync::Arc};

use greenroom_domain::{
    Amendment, HistoryNews, MessageId, Place,
    ports::{Record, StoreResult},
};
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::MutexGuard;

use super::{Conversation, Entry, Key, Log, View, keys};

pub struct Draft<'a> {
    pub log: &'a Log,
    pub revision: u64,
    pub taken: Vec<HistoryNews>,
    pub amendments: Vec<Amendment>,
    is_current: MutexGuard<'a, bool>,
    conversations: BTreeMap<Key, Conversation>,
    records: BTreeMap<String, Option<Record>>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(log: &'a Log, is_current: MutexGuard<'a, bool>, revision: u64) -> Self {
        let (taken, amendments, conversations, records) = Default::default();
        Self { log, revision, taken, amendments, is_current, conversations, records }
    }

    /// Begins it if it is new, and counts as a change to it.
    pub fn revise(&mut self, key: &Key, place: Place) -> &mut Conversation {
        let stored = || self.log.conversation(key).map(Arc::unwrap_or_clone);
        let begun = || stored().unwrap_or_else(|| Conversation::new(key.clone(), place));
        let conversation = self.conversations.entry(key.clone()).or_insert_with(begun);
        conversation.revision = self.revision;
        conversation
    }

    /// For bookkeeping, which is no change to the conversation.
    pub fn view(&mut self, of: &View) -> Option<&mut View> {
        if !self.conversations.contains_key(&of.conversation) {
            let stored = self.log.conversation(&of.conversation)?;
            self.conversations.insert(of.conversation.clone(), Arc::unwrap_or_clone(stored));
        }
        self.conversations.get_mut(&of.conversation)?.views.get_mut(of.number).filter(|view| view.name == of.name)
    }

    pub async fn get<T: DeserializeOwned>(&self, key: &str) -> StoreResult<Option<T>> {
        match self.records.get(key) {
            Some(record) => record.as_ref().map(|record| record.read(key)).transpose(),
            None => self.log.read(key).await,
        }
    }

    pub fn set(&mut self, key: String, value: &impl Serialize) -> StoreResult<()> {
        self.records.insert(key, Some(Record::of(value)?));
        Ok(())
    }

    pub async fn entry(&self, key: &Key, id: MessageId) -> StoreResult<Option<Entry>> {
        self.get(&keys::entry(key, id)).await
    }

    pub async fn entry_called(&self, key: &Key, alias: &str) -> StoreResult<Option<Entry>> {
        match self.get(alias).await? {
            Some(id) => self.entry(key, id).await,
            None => Ok(None),
        }
    }

    /// Also tells the views that show it, or showed it `before`.
    pub fn put(&mut self, (key, place): (&Key, Place), before: Option<&Entry>, mut entry: Entry) -> StoreResult<()> {
        if before == Some(&entry) {
            return Ok(());
        }
        entry.revision = self.revision;
        self.revise(key, place).views.iter_mut().for_each(|view| view.note(before, &entry));
        for alias in entry.aliases.iter().filter(|alias| before.is_none_or(|it| !it.aliases.contains(alias))) {
            self.set(alias.clone(), &entry.id)?;
        }
        self.set(keys::entry(key, entry.id), &entry)
    }

    /// Leaves no trace, and does not touch the files.
    pub fn drop_entry(&mut self, key: &Key, entry: Entry) {
        self.records.extend(entry.aliases.into_iter().chain([keys::entry(key, entry.id)]).map(|key| (key, None)));
    }

    pub async fn commit(mut self) -> StoreResult<()> {
        let conversations = std::mem::take(&mut self.conversations);
        for (key, conversation) in &conversations {
            let stored = self.log.conversation(key);
            let stored_views = stored.as_ref().map_or(&[][..], |stored| &stored.views);
            for view in conversation.views.iter().filter(|view| stored_views.get(view.number) != Some(view)) {
                self.set(keys::view(key, view.number), view)?;
            }
            if stored.is_none_or(|stored| stored.revision != conversation.revision) {
                self.set(keys::conversation(key), conversation)?;
            }
        }
        let Self { log, revision, taken, amendments, mut is_current, records, .. } = self;
        if taken.is_empty() && amendments.is_empty() && records.is_empty() {
            return Ok(());
        }
        *is_current = false;
        let (store, epoch) = (log.backstage.store(), log.backstage.epoch());
        store.reconcile(epoch, taken, amendments, records.into_iter().collect()).await?;
        let mut known = log.known.lock();
        known.conversations.extend(conversations.into_iter().map(|(key, it)| (key, Arc::new(it))));
        (known.revision, *is_current) = (revision, true);
        Ok(())
    }
}
