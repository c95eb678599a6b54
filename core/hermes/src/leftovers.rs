//! Lists all that a profile sets and nothing took.

use greenroom_config::foreign::{is_plainly_a_variable, looks_secret};

use crate::{
    model,
    settings::{Settings, is_blank, switch},
};

/// Switches that are fixed here: the setting, its value, and what happens in place of the other value.
const FIXED: [(&str, bool, &str); 7] = [
    ("THREAD_REQUIRE_MENTION", false, "a bot needs no address in a thread that it opened, and needs one in any other"),
    ("IGNORE_NO_MENTION", true, "a bot stays silent when a message is for someone else"),
    ("BOTS_REQUIRE_INLINE_MENTION", true, "a bot's reply ping never counts as an address"),
    ("ALLOW_MENTION_EVERYONE", false, "a reply never pings @everyone"),
    ("ALLOW_MENTION_ROLES", false, "a reply never pings a role"),
    ("ALLOW_MENTION_USERS", true, "a reply can ping up to five people"),
    ("HIDE_SLASH_COMMANDS", false, "the slash commands are Greenroom's own"),
];

/// What takes the place of a key of `config.yaml`, or of a file.
const SUCCESSORS: [(&str, &str); 9] = [
    ("mcp_servers", "declare them under `mcp_servers`, and list them in the bot's `tools`"),
    ("skills", "list the folders that it needs under the bot's `skills`"),
    ("memories", "add what should last with `greenroom memory add`"),
    ("cron/jobs.json", "the gateway ran these jobs, so they stop with it; write them under `schedules`"),
    ("channel_prompts", "a bot has one persona for all its channels"),
    ("tts", "see `speech` and the bot's `voice`"),
    ("stt", "see `speech` and the bot's `voice`"),
    ("quick_commands", "see `shell.scripts`"),
    ("DISCORD_PROXY", "Greenroom has no such setting"),
];

/// Top-level keys that are read elsewhere, or that say nothing about a bot.
const ACCOUNTED_FOR: [&str; 13] = [
    "model",
    "provider",
    "base_url",
    "context_length",
    "providers",
    "custom_providers",
    "fallback_providers",
    "fallback_model",
    "discord",
    "timezone",
    "group_sessions_per_user",
    "onboarding",
    "_config_version",
];

/// Under `hermes-acp` the profile goes on reading its own files, so only what its gateway did is lost.
pub fn note(settings: &mut Settings, holdings: &[&str], through_acp: bool, has_home: bool) {
    note_fixed(settings);
    settings.key_anywhere("enabled");
    let is_for_gateway = |name: &str| {
        ["DISCORD_", "GATEWAY_", "_BOT_TOKEN", "_ALLOWED_USERS"].iter().any(|part| name.contains(part))
            || ["cron/jobs.json", "hooks", "gateway", "platforms", "tts", "stt", "quick_commands"].contains(&name)
    };
    let is_lost = |name: &String| !through_acp || is_for_gateway(name);
    let unused = |name: &&String| !settings.used.contains(*name);

    let variables: Vec<_> = settings.variables.keys().filter(unused).filter(|name| is_lost(name)).cloned().collect();
    let (discord, variables): (Vec<_>, Vec<_>) = variables.into_iter().partition(|name| name.contains("DISCORD_"));
    let discord = discord.into_iter().chain(settings.discord.keys().filter(unused).cloned()).collect();
    let keys = |value: &serde_json::Value| {
        let entries = value.as_object().into_iter().flatten();
        entries.filter(|(_, value)| !is_blank(value)).map(|(key, _)| key.clone()).collect::<Vec<_>>()
    };
    let of_model = keys(&settings.config["model"]).into_iter().filter(|key| !model::KEYS.contains(&key.as_str()));
    let sections = keys(&settings.config).into_iter().filter(|key| !ACCOUNTED_FOR.contains(&key.as_str()));
    let sections = sections.chain(of_model.map(|key| format!("model.{key}"))).filter(is_lost).collect();
    let files = holdings.iter().map(|name| name.to_string()).filter(is_lost).collect();

    let groups: [(_, Vec<String>); 4] =
        [("Discord settings", discord), (".env", variables), ("config.yaml", sections), ("files", files)];
    for (group, names) in groups {
        let mut rest = Vec::new();
        for name in names {
            let successor = SUCCESSORS.iter().find(|(key, _)| name == *key || name.ends_with(&format!(".{key}")));
            match successor {
                Some((_, text)) => settings.note(name, format!("not carried over; {text}")),
                // A stray line of a secret can pass for a variable.
                None if looks_secret(&name) || (group == ".env" && !is_plainly_a_variable(&name)) => {
                    rest.push("…".into())
                }
                None => rest.push(name.escape_debug().to_string()),
            }
        }
        if !rest.is_empty() {
            settings.note(group, format!("not carried over: {}", rest.join(", ")));
        }
    }
    settings.notes.dedup();
    if has_home && !through_acp {
        settings.note("tools", "it now only talks; --acp would keep its tools, skills and memory, through hermes-acp");
    }
}

fn note_fixed(settings: &mut Settings) {
    for (suffix, value, instead) in FIXED {
        let key = suffix.to_lowercase().replace("allow_mention_", "allow_mentions.");
        let key = settings.key(&key);
        if let Some(setting) = settings.either(suffix, key).filter(|it| switch(&it.text) != Some(value)) {
            settings.note(setting.name, format!("not carried over; {instead}"));
        }
    }
    let key = settings.key("allow_mentions.replied_user");
    if let Some(setting) = settings.either("ALLOW_MENTION_REPLIED_USER", key) {
        settings.note(setting.name, "not carried over");
    }
}
