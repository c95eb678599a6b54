//! The work that answers leave behind. Each bot has a line of its own, so that a slow model holds up no other bot.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

use greenroom_domain::{BotKey, Lane};
use greenroom_turn::Aftermath;

use crate::backlog;

const MOST_WAITING: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Task {
    Summarize { key: String, lane: Lane },
    EndScene { key: String },
    Learn,
}

pub struct Job {
    pub task: Task,
    pub aftermath: Arc<Aftermath>,
    /// How many a cluster had seen when it began.
    pub forgettings: AtomicU64,
    withdrawn: AtomicBool,
}

impl Job {
    fn new(task: Task, aftermath: Arc<Aftermath>) -> Self {
        Self { task, aftermath, forgettings: 0.into(), withdrawn: false.into() }
    }

    /// Whether it is left to the next node when its bot moves. Nothing would make up for a scene's end.
    pub fn is_the_holders(&self) -> bool {
        !matches!(self.task, Task::EndScene { .. })
    }

    pub fn withdraw(&self) {
        self.withdrawn.store(true, Ordering::SeqCst);
    }

    pub fn bot(&self) -> &BotKey {
        &self.aftermath.turn.key.bot
    }

    pub fn stored_as(&self) -> Option<String> {
        (self.task == Task::Learn).then(|| backlog::key(&self.aftermath.turn))
    }

    /// What it has read is no longer to be kept.
    pub fn is_withdrawn(&self) -> bool {
        self.withdrawn.load(Ordering::SeqCst)
    }
}

#[derive(Default)]
pub struct Queue {
    waiting: BTreeMap<BotKey, VecDeque<Job>>,
    running: BTreeMap<BotKey, Arc<Job>>,
    /// The keys of stored lessons that are done or shed.
    spent: Vec<String>,
}

impl Queue {
    /// Returns the task that had to be shed, if the bot's line was full.
    pub fn push(&mut self, task: Task, aftermath: Arc<Aftermath>) -> Option<Task> {
        let job = Job::new(task, aftermath);
        let line = self.waiting.entry(job.bot().clone()).or_default();
        // These read the store when their time comes, so one does for all.
        if let Some(same) = line.iter_mut().find(|other| job.task != Task::Learn && other.task == job.task) {
            *same = job;
            return None;
        }
        line.push_back(job);
        if line.len() <= MOST_WAITING {
            return None;
        }
        // A summary is made up for after the next answer, and a scene's end matters most.
        let oldest = |is_it: fn(&Task) -> bool| line.iter().position(|job| is_it(&job.task));
        let spare = oldest(|task| matches!(task, Task::Summarize { .. })).or(oldest(|task| *task == Task::Learn));
        let shed = line.remove(spare.unwrap_or(0))?;
        self.spent.extend(shed.stored_as());
        Some(shed.task)
    }

    /// The next job of each bot that has none running.
    pub fn start(&mut self) -> Vec<Arc<Job>> {
        let idle = self.waiting.iter_mut().filter(|(bot, _)| !self.running.contains_key(*bot));
        let started: Vec<_> = idle.filter_map(|(_, line)| line.pop_front().map(Arc::new)).collect();
        self.waiting.retain(|_, line| !line.is_empty());
        self.running.extend(started.iter().map(|job| (job.bot().clone(), job.clone())));
        started
    }

    pub fn finish(&mut self, job: &Job) {
        self.running.remove(job.bot());
        // After a restore, its key may be that of a lesson which is waiting again.
        self.spent.extend(job.stored_as().filter(|_| !job.is_withdrawn()));
    }

    /// They stay listed until [`Self::struck`], so that a failing store loses none.
    pub fn spent(&self) -> Vec<String> {
        self.spent.clone()
    }

    pub fn struck(&mut self, count: usize) {
        self.spent.drain(..count);
    }

    pub fn is_empty(&self) -> bool {
        self.running.is_empty() && self.spent.is_empty() && self.waiting.values().all(VecDeque::is_empty)
    }

    /// After a crash of the actor, nothing is running.
    pub fn requeue_running(&mut self) {
        for (bot, job) in std::mem::take(&mut self.running).into_iter().filter(|(_, job)| !job.is_withdrawn()) {
            let again = Job::new(job.task.clone(), job.aftermath.clone());
            self.waiting.entry(bot).or_default().push_front(again);
        }
    }

    /// Drops the waiting jobs, and marks the running ones, of which `is_tainted` holds. It is told which are running.
    pub fn withdraw(&mut self, is_tainted: impl Fn(&Job, bool) -> bool) {
        self.waiting.values_mut().for_each(|line| line.retain(|job| !is_tainted(job, false)));
        for job in self.running.values().filter(|job| is_tainted(job, true)) {
            job.withdraw();
        }
    }
}
