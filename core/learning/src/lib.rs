//! Summaries of long conversations, and what bots learn from them.
//!
//! An answer leaves jobs in a `queue`, and they are done off the reply's path: `summarize` by the rules of `plan`, and
//! `lessons`, which also wait in a stored `backlog`. A prompt only reads the stored `summary`. A job stores nothing
//! without the `right` to.

mod backlog;
mod lessons;
mod listing;
mod plan;
mod queue;
mod right;
mod summarize;
mod summary;
mod transcript;
mod upkeep;

use std::sync::Arc;

use async_trait::async_trait;
use futures::{StreamExt, stream::FuturesUnordered};
use greenroom_domain::{
    BotKey, Errand, Lane, UserId,
    ports::{ApiError, Notebook, Record, StoreError, StoreResult},
};
use greenroom_turn::{Aftermath, Backstage, Brief, Feature, Material, Peer};
use tokio::sync::{Mutex, Notify};

use crate::{
    queue::{Job, Queue, Task},
    summary::Summary,
};

pub struct Learning {
    backstage: Arc<dyn Backstage>,
    notebook: Arc<dyn Notebook>,
    queue: parking_lot::Mutex<Queue>,
    queued: Notify,
    finished: Notify,
    /// Held for each write, so that a job cannot store what a `forget` has just removed.
    writing: Mutex<()>,
}

/// Why a job failed, in words for the operators.
struct Trouble(String);

impl From<StoreError> for Trouble {
    fn from(error: StoreError) -> Self {
        Self(error.to_string())
    }
}

#[async_trait]
impl Feature for Learning {
    fn name(&self) -> &'static str {
        "learning"
    }

    /// After a restore, what was under way belongs to another past.
    async fn load(&self) -> StoreResult<()> {
        self.queue.lock().withdraw(|_, _| true);
        self.resume_lessons(|bot| self.holds(bot)).await
    }

    async fn took_over(&self, bots: &[BotKey]) -> StoreResult<()> {
        // It may have held them before, and the backlog says what is left of that.
        self.queue.lock().withdraw(|job, _| bots.contains(job.bot()) && job.is_the_holders());
        self.resume_lessons(|bot| bots.contains(bot)).await
    }

    async fn run(self: Arc<Self>) -> String {
        tokio::select! {
            error = self.work() => error.to_string(),
            error = self.age_summaries() => error.to_string(),
        }
    }

    async fn contribute(&self, brief: &Brief, material: &mut Material) -> StoreResult<()> {
        if brief.is_isolated() {
            return Ok(());
        }
        let (bot, turn) = (&brief.bot.spec, &brief.turn);
        if let Some(invitation) = lessons::invitation(lessons::modes(turn, bot.learn)) {
            material.system.extend([if material.system.is_empty() { "" } else { "\n\n" }, &invitation]);
        }
        if !bot.history.summarize {
            return Ok(());
        }
        let key = summary::key(&bot.key, turn.setting().channel, brief.lane());
        let horizon = summary::horizon(&brief.fleet, self.backstage.now());
        let stored = Summary::stored(&**self.backstage.store(), &key).await?;
        if let Some(summary) = stored.filter(|summary| summary.stands(material.scene, horizon)) {
            material.earlier.retain(|row| !summary.covers(row));
            material.notes.push(brief.redactor.history_text(&summary.note()));
            material.is_continued = true;
        }
        Ok(())
    }

    fn settling(&self, aftermath: &Aftermath) -> Option<(String, Record)> {
        let record = lessons::has_work(aftermath).then(|| backlog::record(aftermath))?;
        Some((backlog::key(&aftermath.turn), record.ok()?))
    }

    fn settled(&self, aftermath: &Arc<Aftermath>) {
        let Aftermath { turn, bot, .. } = &**aftermath;
        let key = |lane| summary::key(&bot.key, turn.setting().channel, lane);
        let own_lane = Lane::User(turn.lane_owner());
        if let Some(Errand::NewScene { .. }) = turn.trigger.errand {
            // Whatever the settings are, since they may have been others when a summary was written.
            for lane in [Lane::Channel, own_lane] {
                self.enqueue(Task::EndScene { key: key(lane) }, aftermath);
            }
            return;
        }
        if bot.history.summarize {
            let lane = if self.backstage.fleet().keeps_apart(bot, &turn.setting()) { own_lane } else { Lane::Channel };
            self.enqueue(Task::Summarize { key: key(lane), lane }, aftermath);
        }
        if lessons::has_work(aftermath) {
            self.enqueue(Task::Learn, aftermath);
        }
    }

    async fn forget(&self, person: UserId) -> Result<u64, ApiError> {
        Ok(self.forget_person(person).await?)
    }
}

impl Learning {
    pub fn new(backstage: Arc<dyn Backstage>, notebook: Arc<dyn Notebook>) -> Self {
        let (queue, queued, finished, writing) = Default::default();
        Self { backstage, notebook, queue, queued, finished, writing }
    }

    /// Completes once no job is waiting or running.
    pub async fn idle(&self) {
        loop {
            let finished = self.finished.notified();
            if self.queue.lock().is_empty() {
                return;
            }
            finished.await;
        }
    }

    fn enqueue(&self, task: Task, aftermath: &Arc<Aftermath>) {
        let (shed, bot) = (self.queue.lock().push(task, aftermath.clone()), &aftermath.bot.key);
        if let Some(task) = shed {
            tracing::warn!(%bot, job = label(&task), "a job was dropped, since the model cannot keep up with them");
            tally(bot, &task, "shed");
        }
        self.queued.notify_one();
    }

    async fn work(&self) -> StoreError {
        self.queue.lock().requeue_running();
        let mut running = FuturesUnordered::new();
        loop {
            let spent = self.queue.lock().spent();
            if let Err(error) = self.strike_lessons(spent.clone()).await {
                return error;
            }
            self.queue.lock().struck(spent.len());
            let started = self.queue.lock().start();
            running.extend(started.into_iter().map(async |job| {
                self.perform(&job).await;
                job
            }));
            self.finished.notify_waiters();
            tokio::select! {
                Some(job) = running.next() => self.queue.lock().finish(&job),
                () = self.queued.notified() => {}
            }
        }
    }

    async fn perform(&self, job: &Job) {
        let bot = job.bot();
        let (subject, consequence) = match &job.task {
            Task::Summarize { .. } => ("summarising", "it is tried again after the next answer"),
            Task::EndScene { .. } => ("summarising", "an old summary may be left"),
            Task::Learn => ("learning", "nothing more is learned from that message"),
        };
        let result = self.attempt(job).await;
        let trouble = match result {
            _ if self.gives_up(job) => return tally(bot, &job.task, "idle"),
            Ok(false) => return tally(bot, &job.task, "idle"),
            Ok(true) => None,
            Err(Trouble(cause)) => Some(format!("{subject} failed for {bot}, and {consequence}: {cause}")),
        };
        tally(bot, &job.task, if trouble.is_some() { "failed" } else { "done" });
        self.backstage.observe_as(Peer::HolderOf(bot.clone()), &format!("{subject} for {bot}"), trouble);
    }

    /// Says whether there was anything to do.
    async fn attempt(&self, job: &Job) -> Result<bool, Trouble> {
        if !self.begin(job).await? {
            return Ok(false);
        }
        match &job.task {
            Task::Summarize { key, lane } => self.summarize(job, key, *lane).await,
            Task::EndScene { key } => self.end_scene(job, key).await,
            Task::Learn => self.learn(job).await,
        }
    }

    fn holds(&self, bot: &BotKey) -> bool {
        self.backstage.is(&Peer::HolderOf(bot.clone()))
    }
}

fn tally(bot: &BotKey, task: &Task, result: &'static str) {
    metrics::counter!("greenroom_learning_jobs_total", "bot" => bot.to_string(), "job" => label(task), "result" => result)
        .increment(1);
}

fn label(task: &Task) -> &'static str {
    match task {
        Task::Summarize { .. } => "summary",
        Task::EndScene { .. } => "scene",
        Task::Learn => "lesson",
    }
}
