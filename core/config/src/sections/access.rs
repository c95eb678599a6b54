//! A bot's `allow`, `deny` and `rules`.

use greenroom_domain::{
    ChannelId, RoleId, ServerId, UserId,
    spec::{Allow, AllowBots, AllowDms, BotSpec, Deny, RouteRule},
};

use super::channels::Channels;
use crate::{
    read::{Field, Table},
    report::{Report, Site},
};

pub fn allow(field: &Field, allow: &mut Allow) {
    let table = field.table();
    if let Some(users) = table.get("users") {
        allow.everyone = users.items().iter().any(|item| item.is_word("*"));
        allow.users = users.list(|item| if item.is_word("*") { None } else { user(item) });
    }
    table.set_list("roles", &mut allow.roles, role);
    table.set_list("servers", &mut allow.servers, server);
    let bots = [("none", AllowBots::None), ("fleet", AllowBots::Fleet), ("all", AllowBots::All)];
    table.set("bots", &mut allow.bots, |field| field.choice(&bots));
    let dms = [("none", AllowDms::None), ("listed", AllowDms::Listed), ("all", AllowDms::All)];
    table.set("dms", &mut allow.dms, |field| field.choice(&dms));
}

pub fn deny(field: &Field, deny: &mut Deny) {
    let table = field.table();
    table.set_list("users", &mut deny.users, user);
    table.set_list("roles", &mut deny.roles, role);
}

pub fn rule(field: &Field, channels: &Channels) -> Option<RouteRule> {
    let table = field.table();
    let condition = |key| condition(&table, key, "message").into_iter();
    let rule = RouteRule {
        channels: condition("channels").filter_map(|item| channels.resolve(&item)).collect(),
        users: condition("users").filter_map(|item| user(&item)).collect(),
        servers: condition("servers").filter_map(|item| server(&item)).collect(),
        contains: condition("contains").filter_map(|item| phrase(&item)).collect(),
        starts_with: condition("starts_with").filter_map(|item| phrase(&item)).collect(),
        answer: false,
    };
    let action = table.require("action", "add `action: answer` or `action: ignore`")?;
    Some(RouteRule { answer: action.choice(&[("answer", true), ("ignore", false)])?, ..rule })
}

/// The items of one of a rule's lists. Left out, it matches every `subject`; an empty one is more likely a slip.
pub fn condition<'a>(table: &Table<'a>, key: &'static str, subject: &str) -> Vec<Field<'a>> {
    let Some(field) = table.get_even_null(key) else { return Vec::new() };
    let items = field.items();
    if items.is_empty() {
        let complaint = format!("is empty, which would match every {subject}");
        field.complain(complaint, "list what it should match, or remove the key");
    }
    items
}

pub fn serves(bot: &BotSpec, channel: ChannelId) -> bool {
    bot.channels.as_ref().is_none_or(|channels| channels.contains(&channel))
}

pub fn check_serves(report: &Report, site: &Site, bot: &BotSpec, channel: ChannelId) {
    if !serves(bot, channel) {
        let message = format!("{} names a channel that bots.{} is not in", site.key, bot.key);
        report.error(site.clone(), message, format!("add the channel to bots.{}.channels", bot.key));
    }
}

pub fn user(field: &Field) -> Option<UserId> {
    if field.is_word("*") {
        return field.refuse("cannot be `*`, which is only for `allow.users`", "list people by their ids");
    }
    field.id().map(UserId)
}

pub fn role(field: &Field) -> Option<RoleId> {
    field.id().map(RoleId)
}

pub fn server(field: &Field) -> Option<ServerId> {
    field.id().map(ServerId)
}

/// Not trimmed: the space in `"!a "` is meant.
fn phrase(field: &Field) -> Option<String> {
    field.word().and(field.scalar()).map(String::from)
}
