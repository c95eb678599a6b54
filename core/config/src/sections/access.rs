//! A bot's `allow`, `deny` and `rules`.

use greenroom_domain::{
    RoleId, ServerId, UserId,
    spec::{Allow, AllowBots, AllowDms, Deny, RouteRule},
};

use super::channels::Channels;
use crate::read::Field;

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
    let condition = |key| {
        let items = table.get_even_null(key).map(|field| (field, field.items()));
        if let Some((field, _)) = items.as_ref().filter(|(_, items)| items.is_empty()) {
            field.complain("is empty, which would match every message", "list what it should match, or remove the key");
        }
        items.into_iter().flat_map(|(_, items)| items)
    };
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

fn user(field: &Field) -> Option<UserId> {
    if field.is_word("*") {
        return field.refuse("cannot be `*`, which is only for `allow.users`", "list people by their ids");
    }
    field.id().map(UserId)
}

fn role(field: &Field) -> Option<RoleId> {
    field.id().map(RoleId)
}

fn server(field: &Field) -> Option<ServerId> {
    field.id().map(ServerId)
}

/// Not trimmed: the space in `"!a "` is meant.
fn phrase(field: &Field) -> Option<String> {
    field.word().and(field.scalar()).map(String::from)
}
