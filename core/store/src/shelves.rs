//! The features' records, and the news of the history that one of them follows.

use std::ops::Bound;

use async_trait::async_trait;
use greenroom_domain::{ports::*, *};

use crate::{
    StoreOn,
    engine::Engine,
    keys,
    ops::history,
    txn::{KEPT, Txn},
};

const PAGE_BYTES: usize = 4 << 20;

#[async_trait]
impl<E: Engine> Shelves for StoreOn<E> {
    async fn shelved(&self, key: String) -> StoreResult<Option<Record>> {
        self.engine.read(move |txn| Ok(txn.get(&keys::shelf(&key))?.map(Record))).await
    }

    async fn browse(&self, prefix: String, after: Option<String>, limit: usize) -> StoreResult<Vec<(String, Record)>> {
        self.engine.read(move |txn| browse(txn, &prefix, after, limit)).await
    }

    async fn shelve(&self, epoch: Epoch, changes: Vec<(String, Option<Record>)>) -> StoreResult<()> {
        self.write(epoch, |txn| shelve(txn, changes)).await
    }

    async fn follow_history(&self, epoch: Epoch, follows: bool) -> StoreResult<()> {
        self.write(epoch, move |txn| match (txn.get(&keys::follows_history())?.is_some(), follows) {
            (false, true) => txn.put(keys::follows_history(), &true, KEPT),
            (true, false) => {
                txn.remove(keys::follows_history());
                txn.scan(&keys::history_news()).try_for_each(|entry| entry.map(|entry| txn.remove(entry.key)))
            }
            _ => Ok(()),
        })
        .await
    }

    async fn history_news(&self, limit: usize) -> StoreResult<Vec<HistoryNews>> {
        self.engine.read(move |txn| txn.scan(&keys::history_news()).take(limit).map(|it| it?.value()).collect()).await
    }

    async fn await_history_news(&self) {
        self.news.notified().await;
    }

    async fn reconcile(
        &self,
        epoch: Epoch,
        taken: Vec<HistoryNews>,
        amendments: Vec<Amendment>,
        changes: Vec<(String, Option<Record>)>,
    ) -> StoreResult<()> {
        self.write(epoch, |txn| {
            for news in taken {
                let key = keys::history_news().id(news.channel.0).id(news.id.0);
                if txn.get(&key)? == Some(news) {
                    txn.remove(key);
                }
            }
            amendments.into_iter().try_for_each(|amendment| history::amend(txn, amendment))?;
            shelve(txn, changes)
        })
        .await
    }

    async fn forget(&self, epoch: Epoch, person: UserId) -> StoreResult<u64> {
        self.forget_person(epoch, person).await
    }
}

fn browse(txn: &Txn, prefix: &str, after: Option<String>, limit: usize) -> StoreResult<Vec<(String, Record)>> {
    let from = match after.filter(|after| after.as_str() >= prefix) {
        Some(after) => Bound::Excluded(keys::shelf(&after).into_bytes()),
        None => Bound::Included(keys::shelf(prefix).into_bytes()),
    };
    let (mut page, mut bytes) = (Vec::new(), 0);
    for entry in txn.range(from, keys::shelf(prefix).end()).take(limit) {
        let entry = entry?;
        let record = Record(entry.value()?);
        bytes += record.0.get().len();
        page.push((String::from_utf8_lossy(&entry.key.bytes()[1..]).into_owned(), record));
        if bytes >= PAGE_BYTES {
            break;
        }
    }
    Ok(page)
}

pub(crate) fn shelve(txn: &mut Txn, changes: Vec<(String, Option<Record>)>) -> StoreResult<()> {
    for (key, record) in changes {
        match record {
            None => txn.remove(keys::shelf(&key)),
            Some(record) if record.0.get().len() > LARGEST_RECORD => {
                return Err(StoreError::Refused(format!("the record {key} is over {} MiB", LARGEST_RECORD >> 20)));
            }
            Some(record) => txn.put(keys::shelf(&key), &record.0, KEPT)?,
        }
    }
    Ok(())
}
