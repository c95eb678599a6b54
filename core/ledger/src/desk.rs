//! The one way to change the book: one change at a time over all nodes, stored before anyone sees it.

use std::sync::Arc;

use greenroom_domain::{
    UnixMs,
    ports::{ApiError, Record, StoreError, StoreResult},
};
use greenroom_turn::Backstage;
use parking_lot::RwLock;
use serde_json::Value;
use tokio::sync::{Mutex, watch};

use crate::{
    NAME,
    book::{Book, Changes},
    order::Order,
    party::Party,
    task::Task,
    verbs::Verb,
};

pub const SHELF: &str = "ledger/";
const TASKS: &str = "ledger/task/";
const LAST_ID: &str = "ledger/last";

pub fn reply_key(task: u64) -> String {
    format!("ledger/reply/{task:012}")
}

fn task_key(task: u64) -> String {
    format!("{TASKS}{task:012}")
}

pub struct Desk {
    pub backstage: Arc<dyn Backstage>,
    pub book: RwLock<Book>,
    pub changed: watch::Sender<()>,
    pen: Mutex<()>,
}

impl Desk {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self { backstage, book: RwLock::default(), changed: watch::Sender::default(), pen: Mutex::default() }
    }

    pub async fn load(&self) -> StoreResult<()> {
        let (_pen, shelf, mut book) = (self.pen.lock().await, self.backstage.shelf(), Book::default());
        book.last_id = shelf.get(LAST_ID).await?.unwrap_or_default();
        let tasks = shelf.all::<Task>(TASKS).await?;
        book.adopt(Changes::saving(tasks.into_iter().map(|(_, task)| task)));
        book.edition = self.book.read().edition + 1;
        *self.book.write() = book;
        self.changed.send_replace(());
        Ok(())
    }

    pub async fn catch_up(&self) -> StoreResult<()> {
        let _pen = self.pen.lock().await;
        self.read_changes().await
    }

    /// Only with the pen.
    async fn read_changes(&self) -> StoreResult<()> {
        let (changed, shelf) = (self.backstage.changed_elsewhere(SHELF).await?, self.backstage.shelf());
        let (mut changes, mut last_id) = (Changes::default(), 0);
        for key in &changed.keys {
            if let Some(id) = key.strip_prefix(TASKS).and_then(|id| id.parse().ok()) {
                match shelf.get(key).await? {
                    Some(task) => changes.saved.push(task),
                    None => changes.removed.push(id),
                }
            } else if key == LAST_ID {
                last_id = shelf.get(key).await?.unwrap_or_default();
            }
        }
        if !changed.keys.is_empty() {
            let mut book = self.book.write();
            book.last_id = book.last_id.max(last_id);
            book.adopt(changes);
            self.changed.send_replace(());
        }
        self.backstage.caught_up(SHELF, &changed);
        Ok(())
    }

    pub async fn serve(self: &Arc<Self>, party: Party, verb: &Verb, fields: Value) -> Result<Value, ApiError> {
        let order = Order::read(verb, fields, &self.backstage.redactor())?;
        let Some(kind) = verb.kind else {
            self.keep_up().await?;
            return self.book.read().read(&party, &order);
        };
        let fleet = self.backstage.fleet();
        self.change(move |book, now| {
            let task = book.write(&party, kind, order, &fleet, now)?;
            let summary = party.summary(&task);
            Ok((Changes::saving([task]), summary))
        })
        .await
    }

    pub async fn keep_up(self: &Arc<Self>) -> Result<(), ApiError> {
        self.catch_up().await?;
        let is_tidy = self.book.read().upkeep(self.backstage.now()).is_empty();
        if is_tidy { Ok(()) } else { self.change(|_, _| Ok((Changes::default(), ()))).await }
    }

    /// `rule` sees no claim that is past its time.
    pub async fn change<T: Send + 'static>(
        self: &Arc<Self>,
        rule: impl FnOnce(&Book, UnixMs) -> Result<(Changes, T), ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let desk = self.clone();
        // A caller that is cancelled must not leave the store ahead of the book.
        let changing = tokio::spawn(async move {
            // In this order, so that a lock which a dead node still has holds up no reader.
            let (_lock, _pen) = (desk.backstage.lock(NAME).await?, desk.pen.lock().await);
            desk.read_changes().await?;
            let now = desk.backstage.now();
            loop {
                let due = desk.book.read().upkeep(now);
                if due.is_empty() {
                    break;
                }
                desk.commit(due).await?;
            }
            let (changes, answer) = rule(&desk.book.read(), now)?;
            desk.commit(changes).await?;
            Ok(answer)
        });
        changing.await.map_err(|error| StoreError::Unavailable(format!("the ledger was cut short: {error}")))?
    }

    async fn commit(&self, changes: Changes) -> StoreResult<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let (mut records, mut written) = (Vec::new(), Vec::new());
        for task in &changes.saved {
            let before = self.book.read().tasks.get(&task.id).map(|old| (old.serial, old.wake().is_some()));
            records.push((task_key(task.id), Some(Record::of(task)?)));
            match before {
                None => records.push((LAST_ID.into(), Some(Record::of(&task.id)?))),
                Some((_, true)) if task.wake().is_none() => records.push((reply_key(task.id), None)),
                Some(_) => {}
            }
            let new = task.entries.iter().filter(|entry| before.is_none_or(|(serial, _)| entry.serial > serial));
            written.extend(new.map(|entry| entry.kind.label()));
        }
        records.extend(changes.removed.iter().flat_map(|id| [(task_key(*id), None), (reply_key(*id), None)]));
        self.backstage.shelf().change(records).await?;
        self.book.write().adopt(changes);
        self.changed.send_replace(());
        for kind in written {
            metrics::counter!("greenroom_ledger_entries_total", "kind" => kind).increment(1);
        }
        Ok(())
    }
}
