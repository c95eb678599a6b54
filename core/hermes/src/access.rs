//! Who may use a bot.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    list::{List, id},
    settings::Settings,
};

/// Hermes does not read these in `config.yaml`, so they let nobody in.
const UNREAD_KEYS: [&str; 4] = ["allowed_users", "allowed_roles", "allow_all_users", "allow_bots"];

#[derive(Default)]
pub struct Access {
    pub everyone: bool,
    /// Whether `everyone` goes for direct messages too.
    pub any_dm: bool,
    pub users: BTreeSet<u64>,
    pub roles: BTreeSet<u64>,
    pub bots: bool,
}

impl Access {
    pub fn read(settings: &mut Settings, paired: &[String], lists_channels: bool, ids: &BTreeMap<String, u64>) -> Self {
        let key = settings.key("allow_from").or_else(|| settings.key_in("platforms.discord.extra", "allow_from"));
        let users = List::read(settings.either("ALLOWED_USERS", key), ids, bare_user);
        let roles = List::read(settings.variable("DISCORD_ALLOWED_ROLES"), ids, |role| role);
        for (list, key) in [(&users, "allow.users"), (&roles, "allow.roles")] {
            if let Some((setting, names)) = list.unresolved() {
                settings.needs_action(setting, format!("{names}, and only ids let anyone in; add the id to `{key}`"));
            }
        }
        let meant_a_list = note_unread(settings);
        let has_list = !users.is_empty() || !roles.is_empty() || meant_a_list;

        let mut access = Self { users: users.ids, roles: roles.ids, bots: admits_bots(settings), ..Self::default() };
        access.users.extend(paired.iter().filter_map(|user| id(user)));
        let opened_by = ["DISCORD_ALLOW_ALL_USERS", "GATEWAY_ALLOW_ALL_USERS"].map(|name| settings.variable(name));
        let is_on = |text: &str| ["true", "1", "yes"].contains(&text.to_lowercase().as_str());
        let opened_by = opened_by.into_iter().flatten().find(|setting| is_on(&setting.text));
        match opened_by {
            _ if users.all => (access.everyone, access.any_dm) = (true, true),
            Some(setting) if has_list => {
                settings.note(setting.name, "it has no effect beside a list of who is allowed")
            }
            Some(_) => (access.everyone, access.any_dm) = (true, true),
            None if !has_list && lists_channels => {
                access.everyone = true;
                let text = "with no list of people, it opens the bot to all who can write in those channels";
                settings.note("DISCORD_ALLOWED_CHANNELS", text);
            }
            None => {}
        }
        access
    }
}

/// Returns whether one of them was meant to limit who gets in.
fn note_unread(settings: &mut Settings) -> bool {
    let mut meant_a_list = false;
    for key in UNREAD_KEYS {
        let Some(setting) = settings.key_anywhere(key) else { continue };
        meant_a_list |= key.starts_with("allowed_");
        settings.note(setting.name, "Hermes 0.19 does not read this key, so it lets nobody in here either");
    }
    if let Some(setting) = settings.variable("GATEWAY_ALLOWED_USERS") {
        meant_a_list = true;
        settings.note(setting.name, "its ids may be of any platform; add those from Discord to `allow.users`");
    }
    meant_a_list || settings.discord.keys().any(|path| path.ends_with(".allow_from"))
}

fn admits_bots(settings: &mut Settings) -> bool {
    let Some(setting) = settings.variable("DISCORD_ALLOW_BOTS") else { return false };
    match setting.text.to_lowercase().as_str() {
        "none" => return false,
        "mentions" => settings.note(setting.name, "another bot may now address it by name, too"),
        "all" => settings.note(setting.name, "another bot must now address it, and such turns are capped"),
        _ => {
            settings.note(setting.name, "it is not `none`, `mentions` or `all`, so no bot is let in");
            return false;
        }
    }
    true
}

/// From `<@123>`, `<@!123>` or `user:123`.
fn bare_user(entry: &str) -> &str {
    let entry =
        entry.strip_prefix("<@").and_then(|it| it.strip_suffix('>')).map_or(entry, |it| it.trim_start_matches('!'));
    entry.split_once(':').filter(|(kind, _)| kind.eq_ignore_ascii_case("user")).map_or(entry, |(_, id)| id.trim())
}
