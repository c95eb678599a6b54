//! The tree as seen from outside. Reading it never waits on an actor, so it works when one is stuck.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;

use crate::{ChildSpec, address::AnyAddress, host::Signal, incarnation::Pulse};

#[derive(Clone, Debug)]
pub struct Health {
    pub kind: &'static str,
    pub name: String,
    pub id: String,
    pub state: State,
    pub restarts: u64,
    pub mailbox_depth: usize,
    pub mailbox_capacity: usize,
    pub last_failure: Option<String>,
    pub children: Vec<Health>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Up,
    Restarting,
    Parked,
}

/// A view of a tree. It may be made before the tree, so that the tree's own actors can hold it.
#[derive(Clone, Default)]
pub struct Monitor {
    pub(crate) top: Arc<Branches>,
    restarts: Arc<Mutex<BTreeMap<(&'static str, String), u64>>>,
}

impl Monitor {
    /// Absent before the tree starts and after it stops.
    pub fn health(&self) -> Option<Health> {
        self.top.nodes().first().map(|root| root.health())
    }

    /// By kind and name, including actors that have since gone.
    pub fn restarts(&self) -> BTreeMap<(&'static str, String), u64> {
        self.restarts.lock().clone()
    }

    /// Kills the running actors of this kind and name, and returns how many there were.
    pub fn kill(&self, kind: &str, name: &str) -> usize {
        self.strike(kind, name, |pulse| pulse.actor.kill())
    }

    /// Like `kill`, but each panics once it has handled what is in its mailbox.
    pub fn panic(&self, kind: &str, name: &str) -> usize {
        self.strike(kind, name, |pulse| Signal::Panic.send(&pulse.actor))
    }

    fn strike(&self, kind: &str, name: &str, blow: fn(&Pulse)) -> usize {
        let mut victims = Vec::new();
        self.top.visit(&mut |node| {
            if node.kind == kind && node.name == name {
                victims.extend(node.record.lock().pulse.clone());
            }
        });
        victims.iter().for_each(blow);
        victims.len()
    }

    pub(crate) fn report_hangs(&self) {
        self.top.visit(&mut |node| node.record.lock().pulse.iter().for_each(Pulse::report_if_hung));
    }

    pub(crate) fn count_restart(&self, node: &Node) {
        node.record.lock().restarts += 1;
        *self.restarts.lock().entry((node.kind, node.name.clone())).or_default() += 1;
    }
}

/// One child's place in the tree, through all its restarts.
pub(crate) struct Node {
    kind: &'static str,
    name: String,
    id: String,
    address: Arc<dyn AnyAddress>,
    record: Mutex<Record>,
}

struct Record {
    state: State,
    restarts: u64,
    last_failure: Option<String>,
    pulse: Option<Pulse>,
    branches: Arc<Branches>,
}

/// The children of one incarnation, in order of starting.
#[derive(Default)]
pub(crate) struct Branches(Mutex<BTreeMap<u64, Arc<Node>>>);

impl Node {
    pub fn new(spec: &ChildSpec) -> Self {
        let record =
            Record { state: State::Restarting, restarts: 0, last_failure: None, pulse: None, branches: Arc::default() };
        let (name, id, address) = (spec.name.clone(), spec.id.clone(), spec.address.clone());
        Self { kind: spec.kind, name, id, address, record: Mutex::new(record) }
    }

    pub fn mark_up(&self, pulse: Pulse, branches: Arc<Branches>) {
        let mut record = self.record.lock();
        (record.state, record.pulse, record.branches) = (State::Up, Some(pulse), branches);
    }

    pub fn mark_down(&self, state: State, cause: Option<&str>) {
        let mut record = self.record.lock();
        (record.state, record.pulse, record.branches) = (state, None, Arc::default());
        if let Some(cause) = cause {
            record.last_failure = Some(cause.into());
        }
    }

    fn health(&self) -> Health {
        let record = self.record.lock();
        Health {
            kind: self.kind,
            name: self.name.clone(),
            id: self.id.clone(),
            state: record.state,
            restarts: record.restarts,
            mailbox_depth: self.address.depth(),
            mailbox_capacity: self.address.capacity(),
            last_failure: record.last_failure.clone(),
            children: record.branches.nodes().iter().map(|child| child.health()).collect(),
        }
    }
}

impl Branches {
    pub fn insert(&self, order: u64, node: Arc<Node>) {
        self.0.lock().insert(order, node);
    }

    pub fn remove(&self, order: u64) {
        self.0.lock().remove(&order);
    }

    fn nodes(&self) -> Vec<Arc<Node>> {
        self.0.lock().values().cloned().collect()
    }

    fn visit(&self, visitor: &mut dyn FnMut(&Node)) {
        for node in self.nodes() {
            visitor(&node);
            let branches = node.record.lock().branches.clone();
            branches.visit(visitor);
        }
    }
}
