//! All tasks, and the rules for reading and keeping them. Nothing here does I/O or reads a clock.

mod handing;
#[cfg(test)]
mod tests;
mod writing;

use std::collections::BTreeMap;

use greenroom_domain::{UnixMs, UserId, ports::ApiError};
use serde_json::{Value, json};

use crate::{
    order::{Order, invalid},
    party::Party,
    task::{Duty, Entry, Kind, State, Task},
};

pub const HOUR: i64 = 3_600_000;
/// For tasks that are closed or blocked.
const KEPT_FOR: i64 = 30 * 24 * HOUR;
const MOST_KEPT: usize = 1000;
const LARGEST_PAGE: u64 = 500;
/// The store holds up every message while it writes one batch.
const BATCH: usize = 100;

#[derive(Default)]
pub struct Book {
    pub tasks: BTreeMap<u64, Task>,
    /// No id is given twice, even after its task is pruned.
    pub last_id: u64,
    /// Counts its readings from the store. After a restore, the same ids may mean other tasks.
    pub edition: u64,
}

#[derive(Default)]
pub struct Changes {
    pub saved: Vec<Task>,
    pub removed: Vec<u64>,
}

impl Book {
    pub fn adopt(&mut self, Changes { saved, removed }: Changes) {
        for task in saved {
            self.last_id = self.last_id.max(task.id);
            self.tasks.insert(task.id, task);
        }
        for id in removed {
            self.tasks.remove(&id);
        }
    }

    /// One that the party may not see is as good as absent.
    fn find(&self, party: &Party, id: u64) -> Result<&Task, ApiError> {
        let task = self.tasks.get(&id).filter(|task| party.sees(task));
        task.ok_or_else(|| ApiError::NotFound(format!("there is no task {id}")))
    }

    pub fn read(&self, party: &Party, order: &Order) -> Result<Value, ApiError> {
        if let Some(id) = order.id {
            return Ok(party.sheet(self.find(party, id)?));
        }
        let is_wanted: fn(State) -> bool = match order.state.as_deref() {
            None | Some("open") => State::is_open,
            Some("active") => State::is_active,
            Some("closed") => |state| !state.is_open(),
            Some("all") => |_| true,
            Some(_) => return Err(invalid("`state` takes `open`, `active`, `closed` or `all`")),
        };
        let limit = Some(order.limit.unwrap_or(20)).filter(|limit| (1..=LARGEST_PAGE).contains(limit));
        let limit = limit.ok_or_else(|| invalid(format!("`limit` takes a number from 1 to {LARGEST_PAGE}")))? as usize;
        let fits = |task: &&Task| {
            is_wanted(task.state)
                && party.sees(task)
                && order.owner.as_ref().is_none_or(|owner| *owner == task.owner)
                && order.scope.as_ref().is_none_or(|scope| task.claim.as_ref().is_some_and(|it| it.overlaps(scope)))
        };
        let all: Vec<_> = self.tasks.values().rev().filter(fits).collect();
        let rest = &all[all.partition_point(|task| order.before.is_some_and(|before| task.id >= before))..];
        let page = &rest[..rest.len().min(limit)];
        let items: Vec<_> = page.iter().map(|task| party.summary(task)).collect();
        let next = page.last().filter(|_| rest.len() > limit).map(|task| task.id);
        Ok(json!({ "items": items, "total": all.len(), "next": next }))
    }

    /// One batch of what time has made due: claims that expire, and old tasks to prune.
    pub fn upkeep(&self, now: UnixMs) -> Changes {
        let expire = |task: &Task| {
            let mut task = task.clone();
            task.record(task.entry(Kind::Expired, "It ran out of time with no outcome.", now));
            task
        };
        let lapsed = self.tasks.values().filter(|task| task.deadline().is_some_and(|deadline| deadline <= now));
        let mut resting: Vec<_> = self.resting().collect();
        let excess = resting.len().saturating_sub(MOST_KEPT);
        if excess > 0 {
            resting.sort_by_key(|task| (task.state.is_open(), task.updated()));
        }
        let old = resting.iter().enumerate().filter(|(rank, task)| *rank < excess || task.updated() + KEPT_FOR <= now);
        Changes {
            saved: lapsed.take(BATCH).map(expire).collect(),
            removed: old.take(BATCH).map(|(_, task)| task.id).collect(),
        }
    }

    pub fn next_upkeep(&self) -> Option<UnixMs> {
        let prunings = self.resting().map(|task| task.updated() + KEPT_FOR);
        self.tasks.values().filter_map(Task::deadline).chain(prunings).min()
    }

    fn resting(&self) -> impl Iterator<Item = &Task> {
        self.tasks.values().filter(|task| !task.state.is_active() && task.errands.is_empty())
    }

    /// Whether a part that was handed off has yet to report to the task.
    pub fn awaits_parts(&self, whole: u64) -> bool {
        let will_report = |task: &Task| {
            task.state.is_active() || task.errands.iter().any(|errand| matches!(errand.duty, Duty::Report(_)))
        };
        self.tasks.values().any(|task| task.is_part_of(whole) && task.from.is_some() && will_report(task))
    }

    /// One batch: the tasks that a person began, and their entries in others.
    pub fn without(&self, person: UserId) -> Changes {
        let (is_theirs, mut changes) = (|entry: &Entry| entry.person == Some(person), Changes::default());
        let is_for_them = |Task { chain, .. }: &Task| {
            chain.person.iter().chain(chain.asking_bot.as_ref().map(|it| &it.author)).any(|it| it.id() == person)
        };
        let holds_theirs = |duty: &Duty| match duty {
            Duty::Wake => false,
            Duty::Announce(it) | Duty::Report(it) | Duty::Ask(it) | Duty::Withdraw(it) => is_theirs(it),
        };
        for task in self.tasks.values() {
            if changes.len() == BATCH {
                break;
            } else if is_for_them(task) || task.entries.first().is_some_and(is_theirs) {
                changes.removed.push(task.id);
            } else if task.entries.iter().any(is_theirs) || task.errands.iter().any(|it| holds_theirs(&it.duty)) {
                let mut task = task.clone();
                task.entries.retain(|entry| !is_theirs(entry));
                task.errands.retain(|errand| !holds_theirs(&errand.duty));
                changes.saved.push(task);
            }
        }
        changes
    }
}

impl Changes {
    pub fn saving(tasks: impl IntoIterator<Item = Task>) -> Self {
        Self { saved: tasks.into_iter().collect(), removed: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.saved.len() + self.removed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}
