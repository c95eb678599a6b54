//! The thread that owns the database. It runs whatever is waiting, and flushes once for all of it.
//!
//! A flush is the slowest step of a reply. So a write that leads to nothing outside the process may be answered first
//! and flushed with the next one that does. The log is ordered, so a crash never keeps a write and loses an earlier one.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        mpsc::{self, Receiver, SyncSender},
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use greenroom_domain::ports::{Committed, StoreError, StoreResult};
use tokio::sync::{Semaphore, oneshot};

use crate::{sled_db::Db, txn::Txn};

const QUEUE: usize = 1024;
const LARGEST_GROUP: usize = 128;
const PATIENCE: Duration = Duration::from_secs(30);
/// Long enough for a quick turn to reach its post.
const LONGEST_UNFLUSHED: Duration = Duration::from_millis(4);

type Job = Box<dyn FnOnce(&mut Db) -> Owed + Send>;

/// What a job still waits for.
struct Owed {
    is_urgent: bool,
    /// Takes the result of the flush.
    reply: Box<dyn FnOnce(StoreResult<()>)>,
}

pub struct Writer {
    room: Arc<Semaphore>,
    jobs: Option<SyncSender<Job>>,
    thread: Option<JoinHandle<()>>,
}

impl Writer {
    pub fn start(db: Db) -> StoreResult<Self> {
        let (jobs, queue) = mpsc::sync_channel(QUEUE);
        let thread = std::thread::Builder::new().name("store".into()).spawn(move || serve(db, &queue));
        let thread = thread.map_err(|error| StoreError::Unavailable(format!("the store cannot start: {error}")))?;
        Ok(Self { room: Arc::new(Semaphore::new(QUEUE)), jobs: Some(jobs), thread: Some(thread) })
    }

    /// Returns once it is flushed.
    pub async fn run<T: Send + 'static>(
        &self,
        op: impl FnOnce(&mut Txn) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        self.with_db(|db| Txn::run(db, op)).await
    }

    /// Everything else waits for `op`, so long work must come in steps.
    pub async fn with_db<T: Send + 'static>(
        &self,
        op: impl FnOnce(&mut Db) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        self.ask(|db, reply| {
            let result = op(db).map_err(|error| db.explain(error));
            Owed { is_urgent: true, reply: Box::new(move |flushed| drop(reply.send(flushed.and(result)))) }
        })
        .await
    }

    /// Returns before the flush, with the promise of it.
    pub async fn run_ahead<T: Send + 'static>(
        &self,
        op: impl FnOnce(&mut Txn) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<(T, Committed)> {
        let (commit, committed) = oneshot::channel();
        let result = self.ask(|db, reply| {
            let _ = reply.send(Txn::run(db, op).map_err(|error| db.explain(error)));
            Owed { is_urgent: false, reply: Box::new(move |flushed| drop(commit.send(flushed))) }
        });
        Ok((result.await?, Box::pin(patiently(async { committed.await.ok() }))))
    }

    async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Db, oneshot::Sender<StoreResult<T>>) -> Owed + Send + 'static,
    ) -> StoreResult<T> {
        patiently(async {
            let ((reply, replied), room) = (oneshot::channel(), self.room.clone().acquire_owned().await.ok()?);
            let job: Job = Box::new(move |db| {
                drop(room);
                job(db, reply)
            });
            self.jobs.as_ref()?.try_send(job).ok()?;
            replied.await.ok()
        })
        .await
    }
}

impl Drop for Writer {
    /// Waits for the thread, so that the folder can be opened again at once.
    fn drop(&mut self) {
        self.jobs = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

async fn patiently<T>(answer: impl Future<Output = Option<StoreResult<T>>>) -> StoreResult<T> {
    match tokio::time::timeout(PATIENCE, answer).await {
        Ok(Some(result)) => result,
        Ok(None) => Err(StoreError::Unavailable("the store failed while handling a request".into())),
        Err(_) => Err(StoreError::Unavailable(format!("the store did not answer within {PATIENCE:?}"))),
    }
}

fn serve(mut db: Db, queue: &Receiver<Job>) {
    while let Ok(first) = queue.recv() {
        db.recover();
        let (flush_by, mut next) = (Instant::now() + LONGEST_UNFLUSHED, Some(first));
        let (mut group, mut is_urgent) = (Vec::<Owed>::new(), false);
        while let Some(job) = next {
            // A panic costs one request: nothing of it was applied, and its caller gets an error.
            group.extend(catch_unwind(AssertUnwindSafe(|| job(&mut db))).ok());
            is_urgent |= group.last().is_some_and(|owed| owed.is_urgent);
            next = match flush_by.checked_duration_since(Instant::now()) {
                _ if group.len() >= LARGEST_GROUP => None,
                Some(time_left) if !is_urgent => queue.recv_timeout(time_left).ok(),
                _ => queue.try_recv().ok(),
            };
        }
        let flushed = db.flush().map_err(|error| db.explain(error));
        group.into_iter().for_each(|owed| (owed.reply)(flushed.clone()));
        db.mark();
    }
}
