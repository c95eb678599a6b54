//! `tool_rules`, `audit` and `approvals`.

use greenroom_domain::{
    ServerId,
    spec::{BotSpec, Effect, Fleet, ToolRule},
};

use super::{access, bot_keys::Context, upkeep};
use crate::{
    read::{Field, Table},
    wording::{closest, did_you_mean, quoted},
};

/// The fleet has its bots and members by now.
pub fn apply(table: &Table, context: Context, fleet: &mut Fleet) {
    let rules = table.get("tool_rules").map(|field| field.list(|item| rule(item, context, fleet)));
    fleet.tools.rules = rules.unwrap_or_default();
    if let Some(audit) = table.get("audit").map(Field::table) {
        audit.set_some("file", &mut fleet.tools.audit.file, |field| match upkeep::log_file(field, "audit.jsonl")? {
            path if fleet.turn_log.as_ref() == Some(&path) => field.refuse("is also `turn_log`", "give each its own"),
            path => Some(path),
        });
        audit.set("arguments", &mut fleet.tools.audit.arguments, Field::flag);
    }
    if let Some(table) = table.get("approvals").map(Field::table) {
        let approvals = &mut fleet.tools.approvals;
        table.set("expire_after", &mut approvals.expire_after, Field::duration);
        table.set_list("users", &mut approvals.users, access::user);
        table.set_list("roles", &mut approvals.roles, access::role);
        table.set("requester", &mut approvals.requester, Field::flag);
    }
}

fn rule(field: &Field, context: Context, fleet: &Fleet) -> Option<ToolRule> {
    let table = field.table();
    let selector = |key| access::condition(&table, key, "call");
    let mut rule = ToolRule {
        bots: selector("bots").iter().filter_map(|item| context.roster.bot_or_member(item)).collect(),
        users: selector("users").iter().filter_map(access::user).collect(),
        roles: selector("roles").iter().filter_map(access::role).collect(),
        channels: selector("channels").iter().filter_map(|item| context.channels.resolve(item)).collect(),
        servers: selector("servers").iter().filter_map(|item| server(item, context)).collect(),
        ..ToolRule::default()
    };
    let everyone = fleet.bots.iter().chain(&fleet.members).map(|bot| &**bot);
    let bots: Vec<_> = everyone.filter(|bot| rule.bots.is_empty() || rule.bots.contains(&bot.key)).collect();
    rule.tools = selector("tools").iter().filter_map(|item| pattern(item, &bots, context)).collect();

    // A channel that is not declared may be a thread of one that is.
    let is_out = |bot: &BotSpec, id| context.channels.is_declared(id) && !access::serves(bot, id);
    let is_idle = |bot: &&BotSpec| !rule.channels.is_empty() && rule.channels.iter().all(|id| is_out(bot, *id));
    if !bots.is_empty() && bots.iter().all(is_idle) {
        let message = format!("{} can never match: none of its bots is in one of its channels", field.key);
        field.report.warn(field.site(), message, "change its `bots` or its `channels`");
    }
    let effect = table.require("effect", "add `effect: allow`, `effect: ask` or `effect: deny`")?;
    rule.effect = effect.choice(&[("allow", Effect::Allow), ("ask", Effect::Ask), ("deny", Effect::Deny)])?;
    Some(rule)
}

fn server(field: &Field, context: Context) -> Option<ServerId> {
    match field.word()? {
        name if context.servers.groups().contains(&name) && name.parse::<u64>().is_err() => {
            field.refuse("must be the id of a Discord server", format!("for its tools, write `tools: [{name}.*]`"))
        }
        _ => access::server(field),
    }
}

/// Only a server knows its tools' names, so what seems amiss is a warning.
fn pattern(field: &Field, bots: &[&BotSpec], context: Context) -> Option<String> {
    let (written, groups) = (field.word()?, context.servers.groups());
    if written.contains(',') {
        return field.refuse("has a comma in it", "give one tool, or a list as in `[one, two]`");
    }
    let warn =
        |fault: String, remedy: String| field.report.warn(field.site(), format!("{} {fault}", field.key), remedy);
    // A coding agent brings tools of its own, under any name.
    let has_agent = bots.iter().any(|bot| context.models.runs_agent(bot));
    let is_listed = |group: &str| bots.iter().flat_map(|bot| &bot.tools.listed).any(|it| it.group == group);
    match written.split_once('.') {
        None if groups.contains(&written) => warn(
            format!("matches a tool called {}, and not the tools of that group", quoted(written)),
            did_you_mean(&format!("{written}.*")),
        ),
        Some((group, _)) if !group.contains('*') && !groups.contains(&group) => {
            let meant = closest(group, groups.iter().copied());
            if meant.is_some() || !has_agent {
                let remedy = meant.map_or_else(|| "declare it under `mcp_servers`".into(), did_you_mean);
                warn(format!("can never match: {} is neither a server nor built in", quoted(group)), remedy);
            }
        }
        Some((group, _)) if !group.contains('*') && !is_listed(group) && !has_agent => warn(
            format!("can never match: none of the rule's bots lists {}", quoted(group)),
            "add it to a bot's `tools`, or remove it here".into(),
        ),
        _ => {}
    }
    Some(written.into())
}
