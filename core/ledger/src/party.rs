//! Who reads or writes, and what they are shown.

use greenroom_domain::{BotKey, MessageId, Scope, Scopes, UnixMs};
use serde_json::{Value, json};

use crate::{
    order::cut,
    task::{Asker, Chain, Entry, Task},
};

pub const OPERATOR: &str = "operator";
const GIST_CHARS: usize = 200;

#[derive(Clone)]
pub struct Party {
    pub name: String,
    pub role: Role,
}

#[derive(Clone)]
pub enum Role {
    /// Has the admin token. A bot that works for an operator is none.
    Operator,
    /// An agent with its own token, or a program to which the operator has given a name.
    Outsider,
    Bot(Box<Setting>),
}

/// The turn in which a bot calls a tool.
#[derive(Clone)]
pub struct Setting {
    pub cause: MessageId,
    pub scopes: Scopes,
    pub chain: Chain,
    /// Whose turn it is; a team's member has none of its own.
    pub bot: BotKey,
    pub aloud: bool,
}

impl Party {
    /// Whether the work is in its hands, or came from them.
    pub fn is_involved(&self, task: &Task) -> bool {
        match &self.role {
            Role::Operator => true,
            Role::Outsider => {
                task.owner == self.name
                    || task.from.as_ref() == Some(&self.name)
                    || matches!(&task.asker, Some(Asker::Outsider(name)) if *name == self.name)
            }
            Role::Bot(setting) => task.summonses.contains(&setting.cause),
        }
    }

    pub fn sees(&self, task: &Task) -> bool {
        self.may_read(task, &task.audience)
    }

    fn may_read(&self, task: &Task, audience: &Scope) -> bool {
        let is_open_to_it = match &self.role {
            Role::Operator => true,
            Role::Outsider => matches!(audience, Scope::Fleet | Scope::Server(_)),
            Role::Bot(setting) => setting.scopes.admit(audience),
        };
        is_open_to_it || self.is_involved(task) && task.is_own(audience)
    }

    /// A task in a list, with the beginning of its newest entry.
    pub fn summary(&self, task: &Task) -> Value {
        let latest = task.entries.last().filter(|entry| self.may_read(task, &entry.audience));
        let whole = if let Some(Asker::Task(whole)) = task.asker { Some(whole) } else { None };
        json!({
            "id": task.id, "task": task.title, "state": task.state, "owner": task.owner, "from": task.from,
            "scope": task.claim.as_ref().map(|claim| &claim.scope), "mode": task.claim.as_ref().map(|claim| claim.mode),
            "expires": task.deadline().map(time), "updated": time(task.updated()), "within": whole,
            "latest": latest.map(|entry| cut(&entry.text, GIST_CHARS)),
        })
    }

    pub fn sheet(&self, task: &Task) -> Value {
        let show = |entry: &Entry| {
            let mut shown = json!({ "kind": entry.kind.label(), "by": entry.by, "at": time(entry.at) });
            if self.may_read(task, &entry.audience) {
                (shown["text"], shown["person"]) = (json!(entry.text), json!(entry.person));
                shown["proof"] = json!(Some(&entry.proof).filter(|proof| !proof.is_empty()));
            } else {
                shown["withheld"] = true.into();
            }
            shown
        };
        let mut sheet = self.summary(task);
        sheet["entries"] = task.entries.iter().map(show).collect();
        sheet
    }
}

impl Task {
    /// Whether those who work on it may read what has this audience.
    pub fn is_own(&self, audience: &Scope) -> bool {
        [&Scope::Fleet, &self.audience, &self.chain.audience].contains(&audience)
    }
}

pub fn time(time: UnixMs) -> String {
    jiff::Timestamp::from_second(time / 1000).map(|time| time.to_string()).unwrap_or_default()
}
