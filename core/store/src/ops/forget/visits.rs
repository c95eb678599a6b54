//! What becomes of each kind of record.

use std::collections::BTreeSet;

use greenroom_conversation::Exchange;
use greenroom_domain::{ports::*, *};
use serde::{Serialize, de::DeserializeOwned};

use super::traces::Traces;
use crate::{
    keys::{self, Key},
    ops::budgets,
    records::MessageRecord,
    txn::{Entry, KEPT, Txn},
};

#[derive(Clone)]
pub struct Forgetting {
    person: UserId,
    traces: Traces,
    /// The person's messages, and the fleet's answers that followed from them.
    theirs: BTreeSet<MessageId>,
    /// Their DMs, where everything is theirs.
    dms: BTreeSet<ChannelId>,
    pub changed: u64,
}

impl Forgetting {
    pub fn new(person: UserId) -> Self {
        Self { person, traces: Traces::of(person), theirs: BTreeSet::new(), dms: BTreeSet::new(), changed: 0 }
    }

    /// In one step, since work passes back and forth between the inbox and the turns.
    pub fn end_open_work(&mut self, txn: &mut Txn) -> StoreResult<()> {
        for entry in txn.scan(&keys::turns()) {
            let entry = entry?;
            let turn = entry.value()?;
            if !self.is_among([&turn.trigger.row.author].into_iter().chain(&turn.on_behalf_of)) {
                self.scrub(txn, entry)?;
                continue;
            }
            if turn.attempts == 0 {
                budgets::square(txn, &turn.held, Usage::default(), turn.key.cause.created_at())?;
            }
            self.theirs.extend(turn.sent.iter().map(|chunk| chunk.id).chain([turn.key.cause]));
            self.remove(txn, entry.key)?;
        }
        for entry in txn.scan(&keys::inboxes()) {
            let entry = entry?;
            let Inbound { message, handoff, .. } = entry.value()?;
            if self.is_among([&message.author].into_iter().chain(handoff.iter().flat_map(|it| &it.on_behalf_of))) {
                // At once, since its channel may be about to decide it.
                MessageRecord::forgotten().save(txn, message.id)?;
                self.theirs.insert(message.id);
                self.dms.extend(message.place.is_dm().then_some(message.place.channel));
                self.remove(txn, entry.key)?;
            } else {
                self.scrub(txn, entry)?;
            }
        }
        Ok(())
    }

    /// An answer is newer than its cause, so one pass finds a whole chain.
    pub fn learn_from_record(&mut self, _: &mut Txn, entry: Entry<MessageRecord>) -> StoreResult<()> {
        let (id, record) = (MessageId(entry.key.last_id()), entry.value()?);
        let written = record.about.filter(|about| about.author == self.person);
        self.dms.extend(written.filter(|about| about.place.is_dm()).map(|about| about.place.channel));
        if written.is_some() || self.theirs.contains(&id) {
            self.theirs.extend(record.turns.into_values().flatten().flat_map(|ending| ending.replies).chain([id]));
        }
        Ok(())
    }

    /// A history outlasts the records of its messages.
    pub fn learn_from_row(&mut self, _: &mut Txn, entry: Entry<HistoryRow>) -> StoreResult<()> {
        let (row, channel) = (entry.value()?, channel_of(&entry.key));
        let is_in_own_lane = entry.key.bytes().starts_with(keys::lane(channel, Lane::User(self.person)).bytes());
        if row.opens_scene.is_empty() && (is_in_own_lane || self.is_theirs(channel, &row)) {
            self.theirs.insert(row.id);
        }
        Ok(())
    }

    pub fn news(&mut self, txn: &mut Txn, entry: Entry<HistoryNews>) -> StoreResult<()> {
        let news = entry.value()?;
        match &news.written {
            Some(WrittenRow { owner, row, .. }) if *owner == self.person || self.is_theirs(news.channel, row) => {
                self.replace(txn, entry, &HistoryNews { written: None, ..news })
            }
            _ => self.scrub(txn, entry),
        }
    }

    pub fn row(&mut self, txn: &mut Txn, entry: Entry<HistoryRow>) -> StoreResult<()> {
        let (row, channel) = (entry.value()?, channel_of(&entry.key));
        let is_marker = !row.opens_scene.is_empty();
        if !is_marker && self.is_theirs(channel, &row) {
            // So that a mirror loses the row too.
            if txn.get(&keys::follows_history())?.is_some() {
                let news = HistoryNews { channel, id: row.id, written: None };
                txn.put(keys::history_news().id(channel.0).id(row.id.0), &news, KEPT)?;
            }
            self.remove(txn, entry.key)
        } else if entry.key.bytes().starts_with(keys::lane(channel, Lane::User(self.person)).bytes()) {
            self.remove(txn, entry.key)
        } else if is_marker && row.author.id() == self.person {
            // Without it, the scene before would come back for everyone else.
            let person = Person { id: FROM_ELSEWHERE, name: String::new(), kind: AccountKind::Human };
            self.replace(txn, entry, &HistoryRow { author: Author { person, roles: Vec::new() }, ..row })
        } else {
            self.scrub(txn, entry)
        }
    }

    pub fn traffic(&mut self, txn: &mut Txn, entry: Entry<Traffic>) -> StoreResult<()> {
        let Traffic { message, on_behalf_of, .. } = entry.value()?;
        match self.theirs.contains(&message.id) || self.is_among([&message.author].into_iter().chain(&on_behalf_of)) {
            true => self.remove(txn, entry.key),
            false => self.scrub(txn, entry),
        }
    }

    /// Nothing can join an exchange that is gone, and its opening message is never decided again.
    pub fn exchange(&mut self, txn: &mut Txn, entry: Entry<Exchange>) -> StoreResult<()> {
        if entry.value()?.opened_by == self.person { self.remove(txn, entry.key) } else { Ok(()) }
    }

    /// For the kinds whose keys end in a person's id.
    pub fn keyed_last(&mut self, txn: &mut Txn, entry: Entry<()>) -> StoreResult<()> {
        if entry.key.last_id() == self.person.0 { self.remove(txn, entry.key) } else { Ok(()) }
    }

    pub fn rate_limit(&mut self, txn: &mut Txn, entry: Entry<Vec<UnixMs>>) -> StoreResult<()> {
        if first_id(&entry.key) == self.person.0 { self.remove(txn, entry.key) } else { Ok(()) }
    }

    pub fn spending(&mut self, txn: &mut Txn, entry: Entry<u64>) -> StoreResult<()> {
        let is_theirs = String::from_utf8_lossy(entry.key.bytes()).contains(&format!("/{} ", self.person));
        if is_theirs { self.remove(txn, entry.key) } else { Ok(()) }
    }

    pub fn plugin_state(&mut self, txn: &mut Txn, entry: Entry<(SpaceKey, Space)>) -> StoreResult<()> {
        let (key, mut space) = entry.value()?;
        match space.extract_if(.., |name, _| self.traces.are_in(name)).count() {
            0 => Ok(()),
            _ if space.is_empty() => self.remove(txn, entry.key),
            _ => self.replace(txn, entry, &(key, space)),
        }
    }

    pub fn memo(&mut self, txn: &mut Txn, entry: Entry<String>) -> StoreResult<()> {
        let name = String::from_utf8_lossy(entry.key.bytes().get(1..).unwrap_or_default()).into_owned();
        match self.traces.memo_without(&name, &entry.value()?) {
            Some(memo) => self.replace(txn, entry, &memo),
            None => Ok(()),
        }
    }

    pub fn record(&mut self, txn: &mut Txn, entry: Entry<MessageRecord>) -> StoreResult<()> {
        if self.theirs.contains(&MessageId(entry.key.last_id())) {
            self.replace(txn, entry, &MessageRecord::forgotten())
        } else {
            self.scrub(txn, entry)
        }
    }

    fn is_among<'a>(&self, mut authors: impl Iterator<Item = &'a Author>) -> bool {
        authors.any(|author| author.id() == self.person)
    }

    fn is_theirs(&self, channel: ChannelId, row: &HistoryRow) -> bool {
        let mut ids = [row.id].into_iter().chain(row.answer.as_ref().map(|answer| answer.cause));
        row.author.id() == self.person || self.dms.contains(&channel) || ids.any(|id| self.theirs.contains(&id))
    }

    /// For a record that is someone else's, and may name the person.
    fn scrub<T: Serialize + DeserializeOwned>(&mut self, txn: &mut Txn, entry: Entry<T>) -> StoreResult<()> {
        match self.traces.record_without(&entry.value()?)? {
            Some(record) => self.replace(txn, entry, &record),
            None => Ok(()),
        }
    }

    fn replace<T: Serialize + DeserializeOwned>(&mut self, txn: &mut Txn, entry: Entry<T>, by: &T) -> StoreResult<()> {
        self.changed += 1;
        let time = entry.time();
        txn.put(entry.key, by, time)
    }

    fn remove<T>(&mut self, txn: &mut Txn, key: Key<T>) -> StoreResult<()> {
        self.changed += 1;
        txn.remove(key);
        Ok(())
    }
}

fn first_id<T>(key: &Key<T>) -> u64 {
    key.bytes().get(1..).and_then(|ids| ids.first_chunk()).map_or(0, |id| u64::from_be_bytes(*id))
}

fn channel_of(key: &Key<HistoryRow>) -> ChannelId {
    ChannelId(first_id(key))
}
