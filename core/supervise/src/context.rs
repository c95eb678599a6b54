//! What a worker can do besides changing its own state.

use std::{panic::AssertUnwindSafe, time::Duration};

use futures::FutureExt;
use ractor::ActorRef;
use tokio::task::{AbortHandle, JoinSet};

use crate::{
    ChildSpec, Failure, Step,
    children::Children,
    host::{Signal, panic_message},
    incarnation::Alive,
};

pub struct Context {
    pub(crate) children: Children,
    pub(crate) tasks: Tasks,
    /// Numbered, because a replaced timer's signal may already be in the mailbox.
    timer: Option<(u64, AbortHandle)>,
    timers_set: u64,
}

impl Context {
    pub(crate) fn new(children: Children, tasks: Tasks) -> Self {
        Self { children, tasks, timer: None, timers_set: 0 }
    }

    /// Replaces any child with the same id.
    pub async fn start_child(&mut self, spec: ChildSpec) -> Step {
        self.children.stop(&spec.id).await;
        self.children.add(spec, &self.tasks).await
    }

    /// Returns once it is gone. Also cancels a pending restart, and forgets a parked child.
    pub async fn stop_child(&mut self, id: &str) {
        self.children.stop(id).await;
    }

    /// True also while it is parked or awaits a restart.
    pub fn has_child(&self, id: &str) -> bool {
        self.children.contains(id)
    }

    /// Runs beside the handlers, and no longer than the actor. A panic in it fails the actor.
    pub fn spawn(&mut self, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(task.map(|()| None));
    }

    /// Like `spawn`, but the actor ends when the task does, with its result.
    pub fn run(&mut self, task: impl Future<Output = Step> + Send + 'static) {
        self.tasks.spawn(task.map(|step| Some(Signal::End(step))));
    }

    pub fn running_tasks(&mut self) -> usize {
        self.tasks.count()
    }

    /// Calls [`crate::Worker::tick`] once, in place of any earlier timer.
    pub fn set_timer(&mut self, after: Duration) {
        self.timers_set += 1;
        let handle = self.tasks.signal_after(after, Signal::Tick(self.timers_set));
        if let Some((_, replaced)) = self.timer.replace((self.timers_set, handle)) {
            replaced.abort();
        }
    }

    /// Ends the actor normally, once this handler returns.
    pub fn finish(&mut self) {
        self.tasks.owner.stop(Some(crate::host::FINISHED.into()));
    }

    pub(crate) fn take_timer(&mut self, number: u64) -> bool {
        self.timer.take_if(|(current, _)| *current == number).is_some()
    }
}

/// The tasks that an actor owns. Dropping this aborts them.
pub(crate) struct Tasks {
    pub owner: ActorRef<Signal>,
    pub alive: Alive,
    set: JoinSet<()>,
}

impl Tasks {
    pub fn new(owner: ActorRef<Signal>, alive: Alive) -> Self {
        Self { owner, alive, set: JoinSet::new() }
    }

    pub fn signal_after(&mut self, delay: Duration, signal: Signal) -> AbortHandle {
        self.spawn(tokio::time::sleep(delay).map(|()| Some(signal)))
    }

    fn spawn(&mut self, task: impl Future<Output = Option<Signal>> + Send + 'static) -> AbortHandle {
        self.count();
        let (owner, alive) = (self.owner.clone(), self.alive.clone());
        let task = AssertUnwindSafe(task.boxed()).catch_unwind();
        self.set.spawn(async move {
            let _alive = alive;
            let signal =
                task.await.unwrap_or_else(|panic| Some(Signal::End(Err(Failure::new(panic_message(&*panic))))));
            if let Some(signal) = signal {
                signal.send(&owner);
            }
        })
    }

    /// Also frees those that have ended.
    fn count(&mut self) -> usize {
        while self.set.try_join_next().is_some() {}
        self.set.len()
    }
}
