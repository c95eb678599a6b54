//! A bot's `team`, and the rule that no team leads back to its own head.

use std::collections::{HashMap, HashSet};

use greenroom_domain::{BotKey, spec::TeamSpec};

use super::roster::Roster;
use crate::{
    read::Field,
    report::{Report, Site},
    wording::quoted,
};

pub type Members = Vec<(BotKey, Site)>;

/// A lone list is short for `members`.
pub fn apply(field: &Field, members: &mut Members, team: &mut TeamSpec, roster: &Roster) {
    let named = |field: &Field| -> Members {
        let mut seen = HashSet::new();
        field.list(|item| Some((roster.bot_or_member(item).filter(|key| seen.insert(key.clone()))?, item.site())))
    };
    if !field.is_map() {
        return *members = if field.is_off() { Vec::new() } else { named(field) };
    }
    let table = field.table();
    table.set("members", members, |field| Some(named(field)));
    table.set("max_depth", &mut team.max_depth, |field| field.whole(1..=8));
    table.set("fan_out", &mut team.fan_out, |field| field.whole(1..=32));
    table.set("max_tasks", &mut team.max_tasks, |field| field.whole(1..=1000));
    table.set("max_tokens", &mut team.max_tokens, Field::count);
}

/// Reports each cycle once, at the entry that closes it. It keeps its own stack, as a chain may be thousands long.
pub fn check_cycles(report: &Report, teams: &[(BotKey, Members)]) {
    let mut unvisited: HashMap<_, _> = teams.iter().map(|(head, members)| (head, members.iter())).collect();
    for (start, _) in teams {
        let mut path: Vec<_> = unvisited.remove_entry(start).into_iter().collect();
        while let Some((_, members)) = path.last_mut() {
            let Some((member, site)) = members.next() else {
                path.pop();
                continue;
            };
            if path.iter().any(|(head, _)| *head == member) {
                let message = format!("{} makes a cycle: it leads back to {}", site.key, quoted(member.as_str()));
                report.error(site.clone(), message, "remove it: work is handed down, and only answers come back up");
            }
            path.extend(unvisited.remove_entry(member));
        }
    }
}
