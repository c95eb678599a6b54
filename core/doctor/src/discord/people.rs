//! Ids of people, roles and servers that match nothing. Each is a likely slip, which shuts someone out in silence.

use greenroom_domain::UserId;

use super::Look;
use crate::{Check, Finding};

pub fn judge(Look { bot, servers, surveyed, .. }: &Look) -> Vec<Finding> {
    let mut findings = Vec::new();
    for server in bot.allow.servers.iter().filter(|server| !servers.contains_key(server)) {
        let subject = format!("bots.{}.allow.servers", bot.key);
        let absent = Check::Membership.warns(subject, format!("it is not in the server {server}"));
        findings.push(absent.remedy("invite it there, or correct the id"));
    }
    if surveyed.len() == servers.len() && !servers.is_empty() {
        for (key, roles) in [("allow", &bot.allow.roles), ("deny", &bot.deny.roles)] {
            let unknown = roles.iter().filter(|role| surveyed.values().all(|server| !server.roles.contains(role)));
            findings.extend(unknown.map(|role| {
                let subject = format!("bots.{}.{key}.roles", bot.key);
                (Check::Membership.warns(subject, format!("none of its servers has the role {role}")))
                    .remedy("right-click the role in Discord, choose Copy Role ID, and correct the id")
            }));
        }
    }
    findings
}

pub fn absent_operator(operator: UserId) -> Finding {
    (Check::Membership.warns("operators", format!("{operator} is in none of the bots' servers")))
        .remedy("right-click your name in Discord, choose Copy User ID, and put that under `operators`")
}
