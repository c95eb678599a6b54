//! Which children there are: at most one for each seat, and at most its `concurrency` for each model.

use std::mem::replace;

use greenroom_domain::{BotKey, spec::Fleet};
use tokio::{sync::watch, time::Instant};

use crate::{agent::Agent, setup::Setup};

#[derive(Clone, Default)]
pub struct Pool(watch::Sender<Berths>);

#[derive(Default)]
pub struct Berths {
    issued: u64,
    taken: Vec<Berth>,
}

struct Berth {
    number: u64,
    seat: String,
    setup: Setup,
    state: State,
}

enum State {
    Busy,
    Idle(Agent, Instant),
    /// Its handle has been dropped. It counts until its process has ended.
    Leaving,
}

/// What a turn needs.
pub struct Wanted<'a> {
    pub seat: &'a str,
    pub setup: &'a Setup,
    pub session: Option<&'a str>,
    pub most_children: usize,
}

/// A turn's use of a berth. Unless the child is handed back, it leaves.
pub struct Lease(Pool, u64);

/// A child's hold on its berth.
pub struct Tenancy(Pool, u64);

pub enum Admission {
    Running(Agent),
    Vacant(Tenancy),
}

impl Pool {
    /// For the turn at the front of the seat's line. The caller sets the deadline.
    pub async fn admit(&self, wanted: &Wanted<'_>) -> (Lease, Admission) {
        let mut changes = self.subscribe();
        loop {
            if let Some((number, agent)) = self.quietly(|berths| berths.admit(wanted)) {
                let vacant = || Admission::Vacant(Tenancy(self.clone(), number));
                return (Lease(self.clone(), number), agent.map_or_else(vacant, Admission::Running));
            }
            let _ = changes.changed().await;
        }
    }

    /// Dismisses the idle children that have waited too long, whose settings have changed, or whose bot has left this
    /// node. Returns when the next is due.
    pub fn retire(&self, fleet: &Fleet, is_here: impl Fn(&BotKey) -> bool, now: Instant) -> Option<Instant> {
        let review = |berth: &mut Berth| {
            let (State::Idle(_, since), Setup { bot, place, .. }) = (&berth.state, &berth.setup) else { return None };
            let current = fleet.bot_or_member(bot).and_then(|bot| Setup::of(fleet, bot, *place));
            let due = since.checked_add(berth.setup.retire_after);
            if due.is_some_and(|due| due <= now) || current.as_ref() != Some(&berth.setup) || !is_here(bot) {
                berth.state = State::Leaving;
                return None;
            }
            due
        };
        self.quietly(|berths| berths.taken.iter_mut().filter_map(review).min())
    }

    /// It changes when a child falls idle or has left.
    pub fn subscribe(&self) -> watch::Receiver<Berths> {
        self.0.subscribe()
    }

    fn quietly<T>(&self, change: impl FnOnce(&mut Berths) -> Option<T>) -> Option<T> {
        let mut result = None;
        self.0.send_if_modified(|berths| {
            result = change(berths);
            false
        });
        result
    }
}

impl Berths {
    /// Absent if the turn must wait, perhaps for a child that this dismisses.
    fn admit(&mut self, wanted: &Wanted) -> Option<(u64, Option<Agent>)> {
        if let Some(berth) = self.taken.iter_mut().find(|berth| berth.seat == wanted.seat) {
            let State::Idle(agent, _) = replace(&mut berth.state, State::Leaving) else { return None };
            if berth.setup != *wanted.setup || agent.session.as_deref() != wanted.session {
                return None;
            }
            berth.state = State::Busy;
            return Some((berth.number, Some(agent)));
        }
        let mut rivals: Vec<_> = self.taken.iter_mut().filter(|it| it.setup.model == wanted.setup.model).collect();
        if rivals.len() >= wanted.most_children {
            rivals.retain(|berth| !matches!(berth.state, State::Leaving));
            if rivals.len() >= wanted.most_children {
                let idle = rivals.into_iter().filter_map(|berth| Some((berth.idle_since()?, berth)));
                idle.min_by_key(|(since, _)| *since)?.1.state = State::Leaving;
            }
            return None;
        }
        self.issued += 1;
        let (number, seat, setup) = (self.issued, wanted.seat.into(), wanted.setup.clone());
        self.taken.push(Berth { number, seat, setup, state: State::Busy });
        Some((number, None))
    }

    fn release(&mut self, number: u64, state: State) {
        if let Some(berth) = self.taken.iter_mut().find(|it| it.number == number && matches!(it.state, State::Busy)) {
            berth.state = state;
        }
    }
}

impl Berth {
    fn idle_since(&self) -> Option<Instant> {
        if let State::Idle(_, since) = self.state { Some(since) } else { None }
    }
}

impl Lease {
    pub fn hand_back(self, agent: Agent) {
        self.0.0.send_modify(|berths| berths.release(self.1, State::Idle(agent, Instant::now())));
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.0.send_modify(|berths| berths.release(self.1, State::Leaving));
    }
}

impl Tenancy {
    pub fn number(&self) -> u64 {
        self.1
    }
}

impl Drop for Tenancy {
    fn drop(&mut self) {
        self.0.0.send_modify(|berths| berths.taken.retain(|berth| berth.number != self.1));
    }
}
