//! Threads that take jobs from one bounded queue, each with a line of its own that connects when first used.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use greenroom_domain::ports::{StoreError, StoreResult};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use super::{
    dial::{Database, STEP},
    fault::{SILENT, Tried},
    line::Line,
};
use crate::engine::PATIENCE;

const QUEUE: usize = 1024;

type Job = Box<dyn FnOnce(&mut Line) + Send>;

/// Its threads end once it is dropped and they have done what is queued.
pub struct Pool {
    database: Arc<Database>,
    jobs: mpsc::Sender<Job>,
}

impl Pool {
    pub fn start(database: &Arc<Database>, threads: usize) -> StoreResult<Self> {
        let (jobs, queue) = mpsc::channel(QUEUE);
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..threads {
            let (database, queue) = (database.clone(), queue.clone());
            let thread = std::thread::Builder::new().name("database".into()).spawn(move || serve(database, &queue));
            thread.map_err(|error| StoreError::Unavailable(format!("the store cannot start: {error}")))?;
        }
        Ok(Self { database: database.clone(), jobs })
    }

    /// On a line of its own, for long work that sets a deadline for each of its steps.
    pub async fn run_apart<T: Send + 'static>(
        database: &Arc<Database>,
        work: impl FnOnce(&mut Line) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        Self::start(database, 1)?.submit(Instant::now() + PATIENCE, work).await
    }

    /// Waits out an outage, so `attempt` must be safe to repeat.
    pub async fn call<T: Send + 'static>(
        &self,
        attempt: impl FnMut(&mut Line) -> Tried<T> + Send + 'static,
    ) -> StoreResult<T> {
        self.run(|line| line.persist(attempt)).await
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Line) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        self.run_within(PATIENCE, work).await
    }

    pub async fn run_within<T: Send + 'static>(
        &self,
        patience: Duration,
        work: impl FnOnce(&mut Line) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        // The line keeps the deadline itself, and knows the cause.
        let answer = tokio::time::timeout(patience + STEP, self.submit(Instant::now() + patience, work)).await;
        answer.unwrap_or_else(|_| Err(self.database.failure(SILENT)))
    }

    /// For work whose result nobody awaits. Returns whether there was room for it.
    pub fn offer(&self, work: impl FnOnce(&mut Line) + Send + 'static) -> bool {
        self.jobs.try_send(job(Instant::now() + PATIENCE, work)).is_ok()
    }

    async fn submit<T: Send + 'static>(
        &self,
        deadline: Instant,
        work: impl FnOnce(&mut Line) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        let (reply, replied) = oneshot::channel();
        let _ = self.jobs.send(job(deadline, move |line| drop(reply.send(work(line))))).await;
        replied
            .await
            .unwrap_or_else(|_| Err(StoreError::Unavailable("the store failed while handling a request".into())))
    }
}

fn job(deadline: Instant, work: impl FnOnce(&mut Line) + Send + 'static) -> Job {
    Box::new(move |line| {
        line.deadline = deadline;
        work(line);
    })
}

fn serve(database: Arc<Database>, queue: &Mutex<mpsc::Receiver<Job>>) {
    let Ok(mut line) = Line::new(database).inspect_err(|error| tracing::error!(%error, "the store cannot start"))
    else {
        return;
    };
    loop {
        let Some(job) = queue.lock().blocking_recv() else { return };
        // A panic costs one request, whose caller gets an error.
        if catch_unwind(AssertUnwindSafe(|| job(&mut line))).is_err() {
            line.hang_up();
        }
    }
}
