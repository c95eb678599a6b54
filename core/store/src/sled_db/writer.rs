//! The thread that owns the database. It runs whatever is waiting, flushes once for all of it, and only then replies.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, SyncSender},
    },
    thread::JoinHandle,
    time::Instant,
};

use greenroom_domain::ports::{StoreError, StoreResult};
use tokio::sync::{Semaphore, oneshot};

use super::Db;
use crate::{engine::PATIENCE, txn::Txn};

const QUEUE: usize = 1024;
const LARGEST_GROUP: usize = 128;

type Job = Box<dyn FnOnce(&mut Db) -> Reply + Send>;
/// Takes the result of the flush.
type Reply = Box<dyn FnOnce(&Db, StoreResult<()>)>;

pub struct Writer {
    /// The queue is the standard library's, since the thread waits on it with a timeout. Callers wait here.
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
        let round_trip = async {
            let ((reply, replied), room) = (oneshot::channel(), self.room.clone().acquire_owned().await.ok()?);
            let job: Job = Box::new(move |db| {
                drop(room);
                let result = op(db);
                Box::new(move |db, flushed| drop(reply.send(flushed.and(result).map_err(|error| db.explain(error)))))
            });
            self.jobs.as_ref()?.try_send(job).ok()?;
            replied.await.ok()
        };
        match tokio::time::timeout(PATIENCE, round_trip).await {
            Ok(Some(result)) => result,
            Ok(None) => Err(StoreError::Unavailable("the store failed while handling a request".into())),
            Err(_) => Err(StoreError::Unavailable(format!("the store did not answer within {PATIENCE:?}"))),
        }
    }
}

impl Drop for Writer {
    /// Waits for the thread, so that the folder can be opened again at once.
    fn drop(&mut self) {
        self.jobs = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn serve(mut db: Db, queue: &Receiver<Job>) {
    loop {
        let first = match db.spill_due().map(|due| due.checked_duration_since(Instant::now())) {
            None => queue.recv().map_err(RecvTimeoutError::from),
            Some(Some(time_left)) => queue.recv_timeout(time_left),
            Some(None) => Err(RecvTimeoutError::Timeout),
        };
        match first {
            Ok(first) => run(&mut db, [first].into_iter().chain(queue.try_iter()).take(LARGEST_GROUP)),
            // A failure loses nothing, since the journal stays. The next caller hears of it.
            Err(RecvTimeoutError::Timeout) => drop(db.spill()),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

fn run(db: &mut Db, group: impl Iterator<Item = Job>) {
    db.recover();
    // A panic costs one request: nothing of it was applied, and its caller gets an error.
    let replies: Vec<Reply> = group.filter_map(|job| catch_unwind(AssertUnwindSafe(|| job(db))).ok()).collect();
    let flushed = db.flush();
    replies.into_iter().for_each(|reply| reply(db, flushed.clone()));
}
