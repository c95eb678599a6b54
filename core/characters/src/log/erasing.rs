//! What leaves the log: by age, and by `forget`.

use std::{collections::BTreeMap, sync::Arc};

use greenroom_domain::{MessageId, UnixMs, UserId, ports::StoreResult, without_id};
use greenroom_output::Redactor;

use super::{Conversation, Log, Said, keys};
use crate::{chat::Tag, pseudonym};

/// For the pseudonym of each forgotten person, the id up to which their rows are void. It covers the rows that are in
/// a file or a tab but no longer in the log.
#[derive(Clone, Debug, Default)]
pub struct Forgotten(pub(super) BTreeMap<String, MessageId>);

impl Forgotten {
    pub fn covers(&self, id: MessageId, people: impl IntoIterator<Item = UserId>) -> bool {
        !self.0.is_empty() && people.into_iter().any(|person| self.0.get(&pseudonym(person)) >= Some(&id))
    }

    pub fn covers_row(&self, tag: Option<&Tag>) -> bool {
        tag.is_some_and(|tag| self.covers(tag.id, tag.for_user_id.into_iter().chain([tag.user_id])))
    }
}

impl Log {
    pub async fn prune(&self, before: UnixMs) -> StoreResult<()> {
        for conversation in self.conversations() {
            loop {
                let mut draft = self.draft().await?;
                let mut old = self.entries_after(&conversation.key, MessageId(0)).await?;
                old.retain(|entry| entry.id.created_at() < before);
                if old.is_empty() {
                    break;
                }
                old.into_iter().for_each(|entry| draft.drop_entry(&conversation.key, entry));
                draft.commit().await?;
            }
        }
        Ok(())
    }

    /// Returns how many rows it removed.
    pub async fn forget(&self, person: UserId) -> StoreResult<u64> {
        let mut draft = self.draft().await?;
        let until = MessageId::first_at(self.backstage.now().saturating_add(1));
        draft.set(format!("{}{}", keys::FORGOTTEN, pseudonym(person)), &until)?;
        // In force before it is stored, so that a commit which is dropped halfway cannot leave it unknown.
        Arc::make_mut(&mut self.known.lock().forgotten).0.insert(pseudonym(person), until);
        draft.commit().await?;
        let mut removed = 0;
        for conversation in self.conversations() {
            removed += self.forget_in(&conversation, person).await?;
        }
        Ok(removed)
    }

    async fn forget_in(&self, conversation: &Conversation, person: UserId) -> StoreResult<u64> {
        let (Conversation { key, place, .. }, mut after, mut removed) = (conversation, MessageId(0), 0);
        loop {
            let mut draft = self.draft().await?;
            let page = self.entries_after(key, after).await?;
            let Some(last) = page.last() else {
                if conversation.owner == Some(person) {
                    draft.revise(key, *place).owner = None;
                }
                return draft.commit().await.map(|()| removed);
            };
            after = last.id;
            for before in &page {
                let mut entry = before.clone();
                removed += u64::from(entry.said.take_if(|it| [it.owner, it.author.id()].contains(&person)).is_some());
                entry.said.iter_mut().for_each(|said| unname(said, person));
                draft.put((key, *place), Some(before), entry)?;
            }
            draft.commit().await?;
        }
    }
}

/// Takes a person out of what someone else said.
fn unname(said: &mut Said, person: UserId) {
    let id = person.to_string();
    said.mentions.retain(|mentioned| mentioned.id != person);
    said.former.iter_mut().for_each(|text| *text = without_id(text, &id));
    for (_, text) in &mut said.chunks {
        *text = Redactor::default().history_text(&without_id(text.as_str(), &id));
    }
}
