//! The thread that owns the database. It runs whatever is waiting, flushes once for all of it, and only then replies.

use std::{thread::JoinHandle, time::Duration};

use greenroom_domain::ports::{StoreError, StoreResult};
use tokio::sync::{mpsc, oneshot};

use crate::{sled_db::Db, txn::Txn};

const QUEUE: usize = 1024;
const LARGEST_GROUP: usize = 128;
const PATIENCE: Duration = Duration::from_secs(30);

type Job = Box<dyn FnOnce(&mut Db) -> Reply + Send>;
/// Takes the result of the flush.
type Reply = Box<dyn FnOnce(&Db, StoreResult<()>)>;

pub struct Writer {
    jobs: Option<mpsc::Sender<Job>>,
    thread: Option<JoinHandle<()>>,
}

impl Writer {
    pub fn start(db: Db) -> StoreResult<Self> {
        let (jobs, queue) = mpsc::channel(QUEUE);
        let thread = std::thread::Builder::new().name("store".into()).spawn(move || serve(db, queue));
        let thread = thread.map_err(|error| StoreError::Unavailable(format!("the store cannot start: {error}")))?;
        Ok(Self { jobs: Some(jobs), thread: Some(thread) })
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
        let (reply, replied) = oneshot::channel();
        let job: Job = Box::new(move |db| {
            let result = op(db);
            Box::new(move |db, flushed| drop(reply.send(flushed.and(result).map_err(|error| db.explain(error)))))
        });
        let round_trip = async {
            self.jobs.as_ref()?.send(job).await.ok()?;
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

fn serve(mut db: Db, mut queue: mpsc::Receiver<Job>) {
    let mut group = Vec::new();
    while queue.blocking_recv_many(&mut group, LARGEST_GROUP) > 0 {
        db.recover();
        // A panic costs one request: nothing of it was applied, and its caller gets an error.
        let guarded = |job: Job| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| job(&mut db))).ok();
        let replies: Vec<Reply> = group.drain(..).filter_map(guarded).collect();
        let flushed = db.flush();
        replies.into_iter().for_each(|reply| reply(&db, flushed.clone()));
        db.mark();
    }
}
