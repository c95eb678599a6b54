//! Whether a member may be given a task.

use greenroom_conversation::Access;
use greenroom_domain::{
    BotKey, Holds, Reason, Turn,
    spec::{BotSpec, Fleet},
};

/// `path` leads from the turn's own bot, `root`, to the one that delegates.
pub fn may_delegate(
    fleet: &Fleet,
    holds: &Holds,
    turn: &Turn,
    root: &BotSpec,
    path: &[BotKey],
    member: &BotSpec,
) -> Result<(), String> {
    let refusal = if path.len() > root.team.max_depth {
        format!("it would go deeper than the {} levels of `team.max_depth`", root.team.max_depth)
    } else if path.contains(&member.key) {
        "it is waiting for this work itself".into()
    } else if holds.paused.contains(&member.key) {
        "an operator has paused it".into()
    } else if member.adult && !root.adult {
        "it is an adult character".into()
    } else if !admits(fleet, turn, member) {
        "the person who began the work may not use it".into()
    } else {
        return Ok(());
    };
    Err(refusal)
}

/// A member works on its leader's node, which is `here`. One that is pinned to another lacks its files there.
pub fn may_work_on(here: Option<String>, member: &BotSpec) -> Result<(), String> {
    match (&member.node, here) {
        (Some(pin), Some(here)) if *pin != here => {
            Err(format!("it is pinned to the node {pin}, and its leader runs on {here}; give both the same `node`"))
        }
        _ => Ok(()),
    }
}

/// A member is open to whoever may use its leader, but for its `deny`. A leader cannot lend a bot or a coding agent.
fn admits(fleet: &Fleet, turn: &Turn, member: &BotSpec) -> bool {
    let has_own_gate = fleet.bot(&member.key).is_some() || fleet.agent_of(member).is_some();
    // An operator wrote a schedule. Other work with no person behind it may have come from an outsider.
    let Some(author) = &turn.on_behalf_of else { return !has_own_gate || turn.trigger.is_scheduled() };
    let access = Access { place: &turn.trigger.place, author, from_fleet: false, on_behalf_of: None };
    match access.check(fleet, &BotSpec { channels: None, ..member.clone() }) {
        Err(Reason::Denied) => false,
        checked => checked.is_ok() || !has_own_gate,
    }
}
