//! An actor's part as a supervisor: it carries out the rulings of `restart`.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use ractor::ActorId;
use tokio::time::Instant;

use crate::{
    ChildSpec, Exit, Failure, GiveUp, Monitor, Restart, State, Step, Strategy,
    context::Tasks,
    host::{Host, Signal},
    incarnation::{Incarnation, Pulse},
    node::{Branches, Node},
    restart::{RestartLog, Ruling},
};

pub(crate) struct Children {
    strategy: Strategy,
    monitor: Monitor,
    branches: Arc<Branches>,
    /// By order of starting.
    all: BTreeMap<u64, Child>,
    by_id: HashMap<String, u64>,
    /// A child is taken out of here before it is stopped, so that its exit is not mistaken for a crash.
    running: HashMap<ActorId, u64>,
    /// Gives out both orders and the numbers of pending restarts.
    counter: u64,
}

struct Child {
    spec: ChildSpec,
    node: Arc<Node>,
    log: RestartLog,
    incarnation: Option<Incarnation>,
    pending_restart: Option<u64>,
}

impl Children {
    pub fn new(strategy: Strategy, monitor: Monitor, branches: Arc<Branches>) -> Self {
        let (all, by_id, running) = Default::default();
        Self { strategy, monitor, branches, all, by_id, running, counter: 0 }
    }

    pub fn contains(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    pub async fn add(&mut self, spec: ChildSpec, tasks: &Tasks) -> Step {
        let (order, node) = (self.next_number(), Arc::new(Node::new(&spec)));
        if spec.is_retry {
            self.monitor.count_restart(&node);
        }
        self.branches.insert(order, node.clone());
        self.by_id.insert(spec.id.clone(), order);
        let child = Child { spec, node, log: RestartLog::default(), incarnation: None, pending_restart: None };
        self.all.insert(order, child);
        self.launch(order, tasks).await
    }

    pub async fn stop(&mut self, id: &str) {
        if let Some(&order) = self.by_id.get(id) {
            self.halt(order).await;
            self.forget(order);
        }
    }

    pub async fn stop_all(&mut self) {
        while let Some(&order) = self.all.keys().next_back() {
            self.halt(order).await;
            self.forget(order);
        }
    }

    /// Returns the child's id if that was the end of it. An error is an escalation.
    pub async fn ended(&mut self, actor: ActorId, exit: &Exit, tasks: &mut Tasks) -> Result<Option<String>, Failure> {
        let Some(order) = self.running.remove(&actor) else { return Ok(None) };
        let Some(child) = self.all.get_mut(&order) else { return Ok(None) };
        child.node.mark_down(State::Restarting, Some(exit.cause()));
        if let Some(incarnation) = child.incarnation.take() {
            incarnation.kill().await;
        }
        let ChildSpec { kind, name, id, restart, give_up, intensity, .. } = &child.spec;
        let (id, cause) = (id.clone(), exit.cause());
        if *exit != Exit::Normal {
            tracing::warn!(kind, name, cause, "an actor failed");
        }
        match (child.log.rule(*restart, intensity(), exit, Instant::now(), rand::random()), *give_up) {
            (Ruling::Forget, _) => {
                self.forget(order);
                Ok(Some(id))
            }
            (Ruling::RestartAfter(delay), _) => {
                let number = self.prepare_restart(order).await;
                if delay.is_zero() {
                    self.restart(number, tasks).await?;
                } else {
                    tasks.signal_after(delay, Signal::RestartDue(number));
                }
                Ok(None)
            }
            (Ruling::GiveUp, GiveUp::Park) => {
                child.node.mark_down(State::Parked, None);
                Ok(Some(id))
            }
            (Ruling::GiveUp, escalation) => {
                let cause = match exit {
                    Exit::Fatal(cause) => cause.clone(),
                    _ => format!("{kind} {name} has used up its restarts: {cause}"),
                };
                self.stop_all().await;
                Err(if escalation == GiveUp::Escalate { Failure::new(cause) } else { Failure::fatal(cause) })
            }
        }
    }

    pub async fn restart(&mut self, number: u64, tasks: &Tasks) -> Step {
        let mut due = Vec::new();
        for (order, child) in &mut self.all {
            if child.pending_restart.take_if(|pending| *pending == number).is_some() {
                self.monitor.count_restart(&child.node);
                due.push(*order);
            }
        }
        for order in due {
            self.launch(order, tasks).await?;
        }
        Ok(())
    }

    /// Stops the siblings that the strategy takes down too. Their own pending restarts give way to this one, so that
    /// none of them starts before the child that it depends on.
    async fn prepare_restart(&mut self, failed: u64) -> u64 {
        let number = self.next_number();
        let last = if self.strategy == Strategy::RestForOne { u64::MAX } else { failed };
        let affected: Vec<u64> = self.all.range(failed..=last).rev().map(|(order, _)| *order).collect();
        for order in affected {
            let was_running = self.halt(order).await;
            let Some(child) = self.all.get_mut(&order) else { continue };
            if child.spec.restart == Restart::Temporary {
                self.forget(order);
            } else if was_running || order == failed || child.pending_restart.is_some() {
                child.pending_restart = Some(number);
            }
        }
        number
    }

    async fn launch(&mut self, order: u64, tasks: &Tasks) -> Step {
        let Some(child) = self.all.get_mut(&order) else { return Ok(()) };
        let branches = Arc::<Branches>::default();
        let (incarnation, deadline) = Host::spawn(&child.spec, &self.monitor, branches.clone(), Some(tasks)).await?;
        let pulse = Pulse { actor: incarnation.actor.clone(), parent: tasks.owner.clone(), deadline };
        child.node.mark_up(pulse, branches);
        self.running.insert(incarnation.actor.get_id(), order);
        child.incarnation = Some(incarnation);
        Ok(())
    }

    /// Returns whether it was running.
    async fn halt(&mut self, order: u64) -> bool {
        let Some(child) = self.all.get_mut(&order) else { return false };
        let Some(incarnation) = child.incarnation.take() else { return false };
        self.running.remove(&incarnation.actor.get_id());
        incarnation.stop(child.spec.stop_within).await;
        child.node.mark_down(State::Restarting, None);
        true
    }

    fn forget(&mut self, order: u64) {
        self.branches.remove(order);
        if let Some(child) = self.all.remove(&order) {
            self.by_id.remove(&child.spec.id);
        }
    }

    fn next_number(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }
}
