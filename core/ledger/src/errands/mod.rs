//! The feature's actor. Each stored errand has one job, which ends by removing it and is dropped if something else
//! does. A job may be cut short at any point and begun again. In a cluster the lead runs them all.

mod summoning;
mod telling;
mod waking;
mod webhook;

use std::{collections::HashMap, convert::Infallible, sync::Arc, time::Duration};

use futures::{
    StreamExt,
    future::{AbortHandle, abortable},
    stream::{BoxStream, FuturesUnordered},
};
use greenroom_domain::{UnixMs, ports::ApiError};
use greenroom_turn::{Approvals, Backstage, Peer, on_duty};
use serde_json::Value;
use tokio::{
    sync::{Notify, Semaphore, watch},
    time::{Instant, sleep, timeout},
};

use crate::{
    NAME,
    book::{Book, Changes},
    desk::Desk,
    task::{Duty, Errand, Kind, Task},
};

/// The wall clock may jump, or the machine sleep.
const LONGEST_SLEEP: UnixMs = 60_000;
const MOST_CALLS: usize = 8;

type Step<T = ()> = Result<T, ApiError>;

pub struct Office {
    desk: Arc<Desk>,
    pub approvals: Arc<dyn Approvals>,
    pub turn_ended: watch::Sender<()>,
    /// A turn has ended on this node, and a job on the lead may wait for it.
    pub news_for_lead: Notify,
    /// One at a time, so that outcomes show in order.
    posts: Semaphore,
    calls: Semaphore,
}

/// An errand and its task, as they were when the job began.
struct Job<'a> {
    office: &'a Office,
    backstage: &'a dyn Backstage,
    task: Task,
    errand: Errand,
    edition: u64,
}

impl Office {
    pub fn new(desk: Arc<Desk>, approvals: Arc<dyn Approvals>) -> Self {
        let (posts, calls) = (Semaphore::new(1), Semaphore::new(MOST_CALLS));
        Self { desk, approvals, turn_ended: watch::Sender::default(), news_for_lead: Notify::new(), posts, calls }
    }

    pub async fn run(&self) -> Step<Infallible> {
        let backstage = &*self.desk.backstage;
        tokio::select! {
            ended = on_duty(backstage, NAME, || backstage.is(&Peer::Lead), || self.run_errands()) => ended?,
            never = self.keep_lead_informed() => Ok(never),
        }
    }

    /// Word that is lost only delays the job, which looks again by itself.
    async fn keep_lead_informed(&self) -> Infallible {
        loop {
            self.news_for_lead.notified().await;
            let _ = self.desk.backstage.ask(Peer::Lead, NAME, Value::Null).await;
        }
    }

    async fn run_errands(&self) -> Step<Infallible> {
        let (mut changed, backstage) = (self.desk.changed.subscribe(), &*self.desk.backstage);
        let (mut jobs, mut begun) = (FuturesUnordered::new(), HashMap::<_, AbortHandle>::new());
        loop {
            self.desk.keep_up().await?;
            let next_upkeep = {
                let (book, mut stale) = (self.desk.book.read(), std::mem::take(&mut begun));
                for (task, errand) in book.tasks.values().flat_map(|task| task.errands.iter().map(move |it| (task, it)))
                {
                    let key = (book.edition, task.id, errand.serial);
                    let handle = stale.remove(&key).unwrap_or_else(|| {
                        let (task, errand) = (task.clone(), errand.clone());
                        let job = Job { office: self, backstage, task, errand, edition: book.edition };
                        let (job, handle) = abortable(Box::pin(job.run()));
                        jobs.push(async move { (key, job.await) });
                        handle
                    });
                    begun.insert(key, handle);
                }
                stale.values().for_each(AbortHandle::abort);
                book.next_upkeep()
            };
            let wait = next_upkeep.map(|due| (due - backstage.now()).clamp(1, LONGEST_SLEEP) as u64);
            tokio::select! {
                _ = changed.changed() => {}
                Some((key, ended)) = jobs.next() => if let Ok(result) = ended {
                    begun.remove(&key);
                    result?;
                },
                () = async { sleep(Duration::from_millis(wait.unwrap_or(0))).await }, if wait.is_some() => {}
            }
        }
    }
}

impl Job<'_> {
    async fn run(self) -> Step {
        match &self.errand.duty {
            Duty::Wake => self.wake().await,
            Duty::Announce(outcome) => self.announce(outcome).await,
            Duty::Report(outcome) => self.report(outcome).await,
            Duty::Ask(question) => self.ask(question).await,
            Duty::Withdraw(question) => {
                self.office.approvals.withdraw(&self.task.key(question)).await;
                self.finish(|_, _, _| {}).await
            }
        }
    }

    /// Changes the task and gives it, unless the errand has been called off.
    async fn amend(&self, edit: impl FnOnce(&mut Task, &Book, UnixMs) + Send + 'static) -> Step<Option<Task>> {
        let (id, serial, edition) = (self.task.id, self.errand.serial, self.edition);
        let amending = self.office.desk.change(move |book, now| {
            let mut task = owing(book, id, serial).filter(|_| book.edition == edition);
            if let Some(task) = &mut task {
                edit(task, book, now);
            }
            Ok((Changes::saving(task.clone()), task))
        });
        amending.await
    }

    /// Removes the errand, in one step with what came of it.
    async fn finish(&self, edit: impl FnOnce(&mut Task, &Book, UnixMs) + Send + 'static) -> Step {
        let serial = self.errand.serial;
        let finishing = self.amend(move |task, book, now| {
            task.discharge(serial);
            edit(task, book, now);
        });
        finishing.await.map(drop)
    }

    async fn block(&self, why: String) -> Step {
        let why = self.backstage.redactor().mask(&why);
        self.finish(|task, _, now| task.record(task.entry(Kind::Blocked, why, now))).await
    }

    fn patience(&self, within: Duration) -> Patience {
        Patience { changes: self.backstage.changes(), until: Instant::now() + within, pause: Duration::from_secs(1) }
    }
}

fn owing(book: &Book, task: u64, errand: u32) -> Option<Task> {
    book.tasks.get(&task).filter(|task| task.errands.iter().any(|it| it.serial == errand)).cloned()
}

/// Paces the tries at something that needs a bot to be connected.
struct Patience {
    changes: BoxStream<'static, ()>,
    until: Instant,
    pause: Duration,
}

impl Patience {
    /// False when it is time to give up.
    async fn wait(&mut self) -> bool {
        if !matches!(timeout(self.pause, self.changes.next()).await, Ok(Some(()))) {
            self.pause = (self.pause * 2).min(Duration::from_secs(60));
        }
        Instant::now() < self.until
    }
}
