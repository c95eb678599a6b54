//! What each bot ends up with once its defaults are applied, and where the bots differ.

use std::{collections::BTreeMap, fmt::Debug};

use greenroom_domain::{BotKey, ChannelId, spec::*};
use serde::Serialize;

use crate::report::gathered;

#[derive(Debug, Serialize)]
pub struct Profile {
    pub bot: BotKey,
    pub names: Vec<String>,
    pub token_env: String,
    /// Where it comes from.
    pub persona: String,
    /// By their keys in the file. Every bot has the same keys.
    pub settings: BTreeMap<&'static str, String>,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    pub setting: &'static str,
    /// The most usual first.
    pub values: Vec<Holders>,
}

#[derive(Debug, Serialize)]
pub struct Holders {
    pub value: String,
    pub bots: Vec<BotKey>,
}

pub fn profile(fleet: &Fleet, bot: &BotSpec) -> Profile {
    let persona = match (&bot.character, &bot.persona_file) {
        (Some(character), _) => format!("card {}", character.file.display()),
        (None, Some(file)) => file.display().to_string(),
        (None, None) if bot.persona.is_empty() => "none".into(),
        (None, None) => "inline".into(),
    };
    let settings = model(bot).into_iter().chain(reach(fleet, bot)).chain(abilities(fleet, bot)).collect();
    Profile { bot: bot.key.clone(), names: bot.names.clone(), token_env: bot.token_env.clone(), persona, settings }
}

pub fn differences(bots: &[Profile]) -> Vec<Difference> {
    let compare = |setting: &&'static str| {
        let holders = |alike: Vec<&Profile>| {
            let value = alike.first()?.settings.get(setting)?.clone();
            Some(Holders { value, bots: alike.iter().map(|it| it.bot.clone()).collect() })
        };
        let mut values: Vec<_> =
            gathered(bots, |bot| bot.settings.get(setting)).into_iter().filter_map(holders).collect();
        values.sort_by_key(|holders| std::cmp::Reverse(holders.bots.len()));
        (values.len() > 1).then_some(Difference { setting, values })
    };
    bots.iter().take(1).flat_map(|bot| bot.settings.keys()).filter_map(compare).collect()
}

type Settings = Vec<(&'static str, String)>;

fn model(bot: &BotSpec) -> Settings {
    let settings = bot.models.first().map(|choice| choice.settings.clone()).unwrap_or_default();
    let sampling = [
        settings.temperature.map(|it| format!("temperature {it}")),
        settings.top_p.map(|it| format!("top_p {it}")),
        settings.top_k.map(|it| format!("top_k {it}")),
    ];
    let sizes = format!("context_tokens {}, max_tokens {}", settings.context_tokens, settings.max_tokens);
    let limits = [sizes, format!("timeout {:?}", settings.timeout)];
    vec![
        ("model", list(bot.models.iter().take(1).map(|choice| &choice.model))),
        ("fallback", list(bot.models.iter().skip(1).map(|choice| &choice.model))),
        ("model_settings", list(limits.into_iter().chain(sampling.into_iter().flatten()))),
        ("vision", settings.vision.to_string()),
        ("tool_calls", if settings.calls_as_text { "text" } else { "native" }.into()),
    ]
}

/// Where it works, for whom, and how much.
fn reach(fleet: &Fleet, bot: &BotSpec) -> Settings {
    let BotSpec { allow, deny, budget, .. } = bot;
    let channel = |id: &ChannelId| match fleet.channels.iter().find(|channel| channel.id == *id) {
        Some(ChannelSpec { name, mode: ChannelMode::Home(bots), .. }) if bots.contains(&bot.key) => {
            format!("{name} (home)")
        }
        _ => channel_name(fleet, *id),
    };
    let people = allow.everyone.then(|| "everyone".into()).into_iter();
    let allowed = (people.chain(tagged("user", &allow.users)).chain(tagged("role", &allow.roles)))
        .chain(tagged("in server", &allow.servers))
        .chain([format!("bots {}", word(allow.bots)), format!("dms {}", word(allow.dms))]);
    let limits = |DailyLimits { tokens_per_day, cost_per_day }, whose: &str| {
        let cost = cost_per_day.map(|billionths| format!("cost {} a day{whose}", billionths as f64 / 1e9));
        tokens_per_day.map(|tokens| format!("{tokens} tokens a day{whose}")).into_iter().chain(cost)
    };
    vec![
        ("channels", bot.channels.as_ref().map_or("any".into(), |channels| list(channels.iter().map(channel)))),
        ("allow", list(["operators".into()].into_iter().chain(allowed))),
        ("deny", list(tagged("user", &deny.users).chain(tagged("role", &deny.roles)))),
        ("message_content", bot.message_content.to_string()),
        ("adult", bot.adult.to_string()),
        ("rules", bot.rules.len().to_string()),
        ("budget", list(limits(budget.total, "").chain(limits(budget.per_user, " for each person")))),
        ("rate_limit", list(bot.rate_limit.map(|limit| format!("{} turns per {:?}", limit.turns, limit.per)))),
    ]
}

fn abilities(fleet: &Fleet, bot: &BotSpec) -> Settings {
    let BotSpec { history, recall, learn, reactions, plugins, .. } = bot;
    let tool = |ToolListing { group, name }: &ToolListing| name.iter().fold(group.clone(), |it, name| it + "." + name);
    let chain = |chain: &[PluginSpec]| {
        let name = |plugin: &PluginSpec| match &plugin.source {
            PluginSource::Builtin => "builtin".into(),
            PluginSource::File { path, .. } => path.file_name().unwrap_or_default().display().to_string(),
        };
        chain.iter().map(name).collect::<Vec<_>>().join(" + ")
    };
    let chains = [("router", &plugins.router), ("persona", &plugins.persona), ("speech", &plugins.speech)];
    let voice = bot.voice.iter().flat_map(|voice| {
        let room = voice.room.map(|room| channel_name(fleet, room));
        let parts = tagged("room", room).chain(tagged("tts", &voice.tts)).chain(tagged("voice", &voice.style.voice));
        ["on".into()].into_iter().chain(parts)
    });
    let kept = format!("{} messages by {}", history.messages, if history.per_user { "user" } else { "channel" });
    let extras = [history.summarize.then_some("summarize"), history.bystanders.then_some("bystanders")];
    let knowledge = if recall.knowledge { "" } else { ", no knowledge" };
    let honesty = match &bot.honesty {
        Honesty::Handoff(to) => format!("handoff to {to}"),
        other => word(other),
    };
    vec![
        ("tools", list(bot.tools.listed.iter().map(tool))),
        ("skills", list(bot.tools.skills.iter().map(|skill| &skill.name))),
        ("team", list(&bot.team.members)),
        ("schedules", list(fleet.schedules.iter().filter(|it| it.bot == bot.key).map(|it| &it.name))),
        ("voice", list(voice)),
        ("history", list([kept.as_str()].into_iter().chain(extras.into_iter().flatten()))),
        ("recall", format!("{} entries in {} tokens{knowledge}", recall.entries, recall.tokens)),
        ("learn", format!("profile {}, discoveries {}", word(learn.profile), word(learn.discoveries))),
        ("lore", bot.lore.is_some().to_string()),
        ("context_files", list(bot.context_files.iter().map(|file| file.path.display()))),
        ("plugins", list(chains.map(|(kind, plugins)| format!("{kind} {}", chain(plugins))))),
        ("reactions", list([&reactions.seen, &reactions.answered, &reactions.failed].into_iter().flatten())),
        ("honesty", honesty),
        ("probe_guard", bot.probe_guard.is_some().to_string()),
    ]
}

pub(crate) fn channel_name(fleet: &Fleet, id: ChannelId) -> String {
    fleet.channels.iter().find(|channel| channel.id == id).map_or_else(|| id.to_string(), |it| it.name.clone())
}

fn list(items: impl IntoIterator<Item: ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

fn tagged(tag: &str, items: impl IntoIterator<Item: ToString>) -> std::vec::IntoIter<String> {
    items.into_iter().map(|item| format!("{tag} {}", item.to_string())).collect::<Vec<_>>().into_iter()
}

/// For a choice whose variants are named as the file spells them.
fn word(choice: impl Debug) -> String {
    format!("{choice:?}").to_lowercase()
}
