//! Who may write what. Each rule gives the task as it would then be, and changes nothing itself.

use greenroom_domain::{UnixMs, ports::ApiError, spec::Fleet};

use super::{Book, HOUR};
use crate::{
    claim::Claim,
    order::{Order, invalid},
    party::{Party, Role, time},
    task::{Asker, Chain, Duty, Entry, Kind, State, Task},
};

pub const MOST_ACTIVE: usize = 2000;
pub const MOST_ACTIVE_EACH: usize = 200;
/// Of one owner. They cannot be pruned, and may be closed faster than Discord takes their outcomes.
pub const MOST_UNTOLD: usize = 2000;
const MOST_ERRANDS: usize = 16;

impl Book {
    /// Claims that are due must have been expired first.
    pub fn write(&self, party: &Party, kind: Kind, order: Order, fleet: &Fleet, now: UnixMs) -> Result<Task, ApiError> {
        let mut task = match order.id.or_else(|| self.repeated(party, &order).filter(|_| kind == Kind::Claim)) {
            Some(id) => self.writable(party, kind, id)?.clone(),
            None => self.begin(party, kind, &order)?,
        };
        if order.task.as_ref().is_some_and(|title| *title != task.title) && kind == Kind::Handoff {
            return Err(invalid("give `task` for new work or `id` to pass work on, and not both"));
        }
        // What is said in some other conversation stays there, and is that person's doing.
        let elsewhere = match &party.role {
            Role::Bot(setting) if !party.is_involved(&task) => Some(setting),
            _ => None,
        };
        if let Some(setting) = elsewhere.filter(|_| matches!(kind, Kind::Handoff | Kind::NeedsApproval)) {
            if !matches!(task.asker, Some(Asker::Task(_) | Asker::Outsider(_))) {
                task.asker = Some(Asker::Bot { bot: setting.bot.clone(), aloud: setting.aloud, cause: setting.cause });
            }
            if !task.entries.is_empty() {
                task.chain = setting.chain.clone();
            }
        }
        if kind == Kind::Handoff {
            self.hand_over(party, &mut task, &order.to, fleet, now)?;
        }
        if matches!(kind, Kind::Claim | Kind::Handoff) {
            let is_from_elsewhere = elsewhere.is_some_and(|it| it.scopes.own != task.audience) && order.id.is_some();
            self.stake(party, &mut task, &order, is_from_elsewhere)?;
        }
        let (by, proof) = (party.name.clone(), order.proof);
        let mut entry = Entry { by, proof, ..task.entry(kind, order.text, now) };
        if let Some(setting) = elsewhere.filter(|_| !task.entries.is_empty()) {
            entry.audience = setting.scopes.own.clone();
        }
        if let Role::Bot(setting) = &party.role {
            entry.person = setting.chain.person.as_ref().map(|person| person.id());
        }
        let before = task.serial;
        task.record(entry);
        // A bot that is talking to the person needs no summons to tell them.
        if elsewhere.is_some_and(|it| matches!(&task.asker, Some(Asker::Bot { bot, .. }) if *bot == it.bot)) {
            task.errands.retain(|errand| errand.serial <= before || !matches!(errand.duty, Duty::Report(_)));
        }
        Ok(task)
    }

    /// The same claim made again is a renewal, so a request whose answer was lost can be repeated.
    fn repeated(&self, party: &Party, order: &Order) -> Option<u64> {
        let is_same = |task: &&Task| {
            task.state.is_active()
                && task.owner == party.name
                && order.task.as_ref() == Some(&task.title)
                && order.scope.as_ref() == task.claim.as_ref().map(|claim| &claim.scope)
                && party.sees(task)
        };
        self.tasks.values().find(is_same).map(|task| task.id)
    }

    fn writable(&self, party: &Party, kind: Kind, id: u64) -> Result<&Task, ApiError> {
        let (task, is_operator) = (self.find(party, id)?, matches!(party.role, Role::Operator));
        let tries_again =
            kind == Kind::Handoff && task.state == State::Blocked && task.from.as_ref() == Some(&party.name);
        let why = match (task.state, kind) {
            (State::Expired, _) => "has expired; claim its scope anew".into(),
            (State::Done | State::Abandoned, _) => "is closed".into(),
            _ if task.owner != party.name && !is_operator && !tries_again => {
                format!("is {}'s; only its owner or an operator may write to it", task.owner)
            }
            (State::Blocked, Kind::Blocked | Kind::NeedsApproval) => "is blocked; claim it again to resume it".into(),
            (State::NeedsApproval, Kind::NeedsApproval) => "awaits a decision already".into(),
            (State::NeedsApproval, Kind::Done | Kind::Handoff) if !is_operator => "awaits a decision".into(),
            (_, Kind::Blocked | Kind::NeedsApproval | Kind::Handoff) if task.errands.len() >= MOST_ERRANDS => {
                "has too many outcomes that are yet to be posted".into()
            }
            _ => return Ok(task),
        };
        Err(ApiError::Conflict(format!("task {id} {why}")))
    }

    fn begin(&self, party: &Party, kind: Kind, order: &Order) -> Result<Task, ApiError> {
        let title = order.task.clone().ok_or_else(|| invalid("give `task` for new work, or the `id` of a task"))?;
        if kind == Kind::Claim && order.scope.is_none() {
            return Err(invalid("a claim needs a `scope`"));
        }
        let whole = match (&party.role, order.within) {
            (Role::Bot(_), _) => self.tasks.values().find(|task| party.is_involved(task)),
            (_, within) => within.map(|id| self.writable(party, Kind::Status, id)).transpose()?,
        };
        let chain = match (&party.role, whole) {
            (Role::Bot(setting), Some(whole)) if whole.chain.person == setting.chain.person => {
                Chain { audience: whole.chain.audience.clone(), ..setting.chain.clone() }
            }
            (Role::Bot(setting), _) => setting.chain.clone(),
            (_, whole) => whole.map(|whole| whole.chain.clone()).unwrap_or_default(),
        };
        let asker = match (&party.role, whole) {
            (_, Some(whole)) if !whole.state.is_open() && kind == Kind::Handoff => whole.asker.clone(),
            (_, Some(whole)) => Some(Asker::Task(whole.id)),
            (Role::Outsider, None) if kind == Kind::Handoff => Some(Asker::Outsider(party.name.clone())),
            _ => None,
        };
        let (from, claim, entries, errands, summonses) = Default::default();
        Ok(Task {
            id: self.last_id + 1,
            title,
            owner: party.name.clone(),
            from,
            state: State::Claimed,
            claim,
            ttl: HOUR,
            expires: 0,
            audience: chain.audience.clone(),
            chain,
            asker,
            entries,
            errands,
            summonses,
            serial: 0,
        })
    }

    fn stake(&self, party: &Party, task: &mut Task, order: &Order, is_from_elsewhere: bool) -> Result<(), ApiError> {
        let held = task.claim.take();
        let mode = order.mode.or(held.as_ref().map(|claim| claim.mode)).unwrap_or_default();
        let held = held.map(|claim| claim.scope);
        if is_from_elsewhere && order.scope.is_some() && order.scope != held {
            return Err(invalid("that task began in another conversation; claim this scope as a new one"));
        }
        task.claim = order.scope.clone().or(held).map(|scope| Claim { scope, mode });
        task.ttl = order.ttl.unwrap_or(task.ttl);

        let others = || self.tasks.values().filter(|other| other.state.is_active() && other.id != task.id);
        let is_untold = |it: &&Task| !it.state.is_active() && !it.errands.is_empty() && it.owner == task.owner;
        let is_rival = |other: &&Task| {
            let overlaps = task.claim.as_ref().zip(other.claim.as_ref()).is_some_and(|(a, b)| a.conflicts_with(b));
            overlaps && !task.is_part_of(other.id) && !other.is_part_of(task.id)
        };
        let why = if let Some(rival) = others().find(is_rival) {
            let until = rival.deadline().map(|deadline| format!(" until {}", time(deadline))).unwrap_or_default();
            match rival.claim.as_ref().filter(|_| party.sees(rival)) {
                Some(claim) => format!("{} holds `{}`{until}, for task {}", rival.owner, claim.scope, rival.id),
                None => format!("{} holds that scope{until}, for a private task", rival.owner),
            }
        } else if others().count() >= MOST_ACTIVE {
            format!("the ledger has {MOST_ACTIVE} active tasks; close some")
        } else if others().filter(|other| other.owner == task.owner).count() >= MOST_ACTIVE_EACH {
            format!("{} has {MOST_ACTIVE_EACH} active tasks; close some", task.owner)
        } else if self.tasks.values().filter(is_untold).count() >= MOST_UNTOLD {
            format!("{} has {MOST_UNTOLD} outcomes that are yet to be posted; try again later", task.owner)
        } else {
            return Ok(());
        };
        Err(ApiError::Conflict(why))
    }
}
