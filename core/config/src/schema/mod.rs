//! The JSON Schema of `fleet.yaml`, for editors. It describes the usual spelling of each value; `load` is the judge.

mod character;
mod shapes;
mod voice;
mod work;

use greenroom_domain::spec::{Doing, OnlineStatus};
use serde_json::{Map, Value, json};

use self::shapes::*;
use crate::sections::bot_keys::ONLY_ON_DISCORD;

pub fn schema() -> Value {
    let mut schema = object(top_level(), &["bots"]);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("Greenroom fleet");
    schema["patternProperties"] = json!({ "^x-": { "description": "Ignored: a place for YAML anchors." } });
    let mut definitions: Map<_, _> = bot().into_iter().map(|(key, _, shape)| (format!("bot_{key}"), shape)).collect();
    definitions.insert("plugin".into(), plugin());
    schema["definitions"] = definitions.into();
    schema.sort_all_objects();
    schema
}

fn top_level() -> Vec<Key> {
    // `defaults` and each bot share their shapes, which are written out once.
    let bot_keys = || bot().into_iter().map(|(key, meaning, _)| (key, meaning, reference(&format!("bot_{key}"))));
    let folder = ("folder", "A folder that holds this bot's bot.yaml.", text());
    let mut bots = named(any_of([text(), object(bot_keys().chain([folder]).collect(), &[])]));
    bots["minProperties"] = json!(1);
    let persona = vec![("persona", "Shapes the prompt and the reply.", list(reference("plugin")))];
    let member = bot_keys().filter(|(key, ..)| *key != "plugins" && !ONLY_ON_DISCORD.contains(key));
    let member = member.chain([("plugins", "Default: builtin.", object(persona, &[]))]);
    let api_url = ("api_url", "Where Discord is. Default: https://discord.com.", url());
    let dashboard = ("url", "Its public address behind a proxy.", url());
    let slash = object(vec![("bot", "The bot that has them. Default: the first that is not parked.", text())], &[]);
    let own = [
        ("version", "The version of this format.", json!({ "enum": [1] })),
        ("operators", "People who may use and stop every bot.", list(id())),
        ("listen", "The address for metrics and health. Default: 127.0.0.1:9464.", types(["string", "integer"])),
        ("data_dir", "The folder for stored data. Default: data.", text()),
        ("timezone", "An IANA time zone, for the time in prompts. Default: UTC.", text()),
        ("summons", "Phrases that address every bot.", list(text())),
        ("backfill", "How far back missed messages are answered; 0s for not at all. Default: 1h.", duration()),
        ("budget", "What all bots together may spend.", budget()),
        ("retention", "How long stored data is kept.", object(retention(), &[])),
        ("watchdogs", "When trouble is looked for and reported.", object(watchdogs(), &[])),
        ("turn_log", "A file that gets one line of JSON for each turn.", text()),
        ("cluster", "Several machines share the fleet. Default: one machine.", cluster()),
        ("discord", "The connection to Discord.", object(vec![api_url], &[])),
        ("dashboard", "The dashboard.", object(vec![dashboard], &[])),
        ("slash", "Slash commands. Default: on.", any_of([flag(), words(&["on", "off"]), slash])),
        ("models", "Models, by a name of your choice.", named(object(model(), &["provider"]))),
        ("speech", "The services that hear and speak.", voice::speech()),
        ("channels", "Channels, by a name of your choice.", named(any_of([id(), object(channel(), &["id"])]))),
        ("defaults", "Keys that every bot inherits.", object(bot_keys().collect(), &[])),
        ("bots", "Bots, by name. Each is its keys, or the path of its folder.", bots),
        ("members", "Those who only work in teams, by name.", named(object(member.collect(), &[]))),
    ];
    own.into_iter().chain(character::top_level()).chain(work::top_level()).collect()
}

fn cluster() -> Value {
    let keys = vec![
        ("postgres_url_env", "The variable that holds the URL of the PostgreSQL database.", variable()),
        ("lease", "How long a silent node keeps its bots, from 2s to 5m. Default: 10s.", duration()),
        ("schema", "The PostgreSQL schema of the fleet's tables. Default: greenroom.", text()),
        ("ca_file", "Certificates to trust for the database, in place of the system's.", text()),
    ];
    object(keys, &["postgres_url_env"])
}

fn retention() -> Vec<Key> {
    vec![
        ("decisions", "For each bot's decision on each message. Default: 30d.", duration()),
        ("max_messages", "The most messages whose decisions are kept. Default: 200000.", count()),
        ("history", "For what bots remember. Default: until newer messages push it out.", duration()),
        ("traffic", "For the messages that `replay` reads. Default: 3d.", any_of([duration(), words(&["off"])])),
    ]
}

fn watchdogs() -> Vec<Key> {
    vec![
        ("probe_every", "How often quiet gateways and idle models are checked. Default: 1m.", duration()),
        ("stuck_after", "How long a turn may go without progress. Default: 2m.", duration()),
        ("cooldown", "The least time between two alerts on one subject. Default: 10m.", duration()),
    ]
}

fn budget() -> Value {
    let or_unlimited = |shape| any_of([shape, words(&["unlimited"])]);
    let cost = json!({ "type": "number", "exclusiveMinimum": 0 });
    let mut keys = vec![
        ("tokens_per_day", "The most tokens in a day.", or_unlimited(count())),
        ("cost_per_day", "The most money in a day, in the unit of the prices.", or_unlimited(cost)),
    ];
    keys.push(("per_user", "For each person by themselves.", or_unlimited(object(keys.clone(), &[]))));
    or_unlimited(object(keys, &[]))
}

fn model() -> Vec<Key> {
    let providers = words(&["openai", "anthropic", "local", "acp"]);
    let token_fields = words(&["max_tokens", "max_completion_tokens"]);
    let own = [
        ("provider", "A kind of server, local to run in process, or acp for a coding agent.", providers),
        ("model", "The server's name for the model; for local, a hub name or a folder.", text()),
        ("url", "The address before /chat/completions, or for anthropic before /v1/messages.", url()),
        ("key_env", "For a server: the variable that holds the API key.", variable()),
        ("max_tokens_field", "For openai: the request field that caps the reply.", token_fields),
        ("revision", "For a hub model: a branch, tag or commit.", text()),
        ("concurrency", "Requests, or an agent's children, at once. Default: 4, or 1 for local.", count()),
        ("fallback", "Models to try when this one fails.", list(text())),
    ];
    own.into_iter().chain(work::model()).chain(model_settings()).collect()
}

fn model_settings() -> Vec<Key> {
    let amount = || json!({ "type": "number", "minimum": 0 });
    let price = vec![("input", "For the prompt.", amount()), ("output", "For the reply.", amount())];
    let retries = json!({ "type": "integer", "minimum": 0, "maximum": 10 });
    vec![
        ("timeout", "For the whole reply. Default: 180s.", duration()),
        ("idle_timeout", "For any one wait on the model. Default: 60s.", duration()),
        ("stall_after", "Time without progress before the next turn may start. Default: 10s.", duration()),
        ("context_tokens", "Prompt and reply together. Default: 4096.", count()),
        ("max_tokens", "The reply alone. Default: 1024.", count()),
        ("temperature", "Randomness of sampling.", number(0, 5)),
        ("top_p", "Sample within this much probability.", number(0, 1)),
        ("top_k", "Sample among this many tokens.", count()),
        ("frequency_penalty", "Discourages tokens by how often they appeared.", number(-2, 2)),
        ("presence_penalty", "Discourages tokens that appeared at all.", number(-2, 2)),
        ("seed", "Makes sampling repeatable.", json!({ "type": "integer", "minimum": 0 })),
        ("stop", "Strings that end a reply.", list(text())),
        ("extra", "Further fields for the request body.", types(["object"])),
        ("starts_in_reasoning", "The model's template opens the reasoning itself. Default: false.", flag()),
        ("whole_reply", "Post nothing until the reply is complete. Default: false.", flag()),
        ("vision", "It accepts images. Default: true for anthropic, otherwise false.", flag()),
        ("tool_calls", "How it calls tools. Default: native, and always text for local.", words(&["native", "text"])),
        ("retries", "Further tries after a failure that may pass. Default: 2.", retries),
        ("price", "What a million tokens cost.", object(price, &["input", "output"])),
    ]
}

fn channel() -> Vec<Key> {
    let modes = words(&["shared", "home", "ops", "voice", "private_voice"]);
    let own = [
        ("id", "The channel's Discord id.", id()),
        ("mode", "Default: shared, where a bot must be addressed.", modes),
        ("bot", "For home: the bots that need no address here.", list(text())),
        ("scope", "A name. Channels with the same one share what is remembered in them.", text()),
        ("max_bot_turns", "Turns that bots may trigger in one exchange. Default: 8.", count()),
        ("replies_per_bot", "How many of those one bot may take. Default: 1.", count()),
        ("names", "Where a name wakes a bot. Default: addressed.", words(&["addressed", "anywhere"])),
        ("follow_up", "How long the person just answered needs no address.", duration()),
        ("reopen_after", "The quiet spell after which an outside bot may open an exchange.", duration()),
        ("settle", "How long an outside bot must be still before it is answered. Default: 1500ms.", duration()),
        ("auto_thread", "Answer in a new thread. Default: false.", flag()),
    ];
    own.into_iter().chain(voice::room()).chain(work::channel_keys()).collect()
}

fn bot() -> Vec<Key> {
    let deny = vec![("users", "People who are refused.", list(id())), ("roles", "Roles that are refused.", list(id()))];
    let chain = |key, meaning| (key, meaning, list(reference("plugin")));
    let plugins = vec![
        chain("router", "Decides who answers."),
        chain("persona", "Shapes the prompt and the reply."),
        chain("speech", "Shapes what is spoken."),
    ];
    let history = vec![
        ("scope", "One history per channel, or per user in it. Default: channel.", words(&["channel", "user"])),
        ("messages", "The most messages in a prompt. Default: 50.", count()),
        ("bystanders", "Include those who may not use the bot. Default: false.", flag()),
        ("summarize", "Summarise what no longer fits. Default: true if the file has memory.", flag()),
    ];
    let emoji = |key| (key, "An emoji, a custom one as name:id, or none.", types(["string", "boolean", "null"]));
    let reactions = any_of([flag(), words(&["none"]), object(["seen", "answered", "failed"].map(emoji).into(), &[])]);
    let rate =
        vec![("turns", "The most turns for one author.", count()), ("per", "In any span this long.", duration())];
    let restart =
        vec![("max", "Crashes to put up with. Default: 5.", count()), ("within", "Default: 60s.", duration())];
    let presence = vec![
        ("status", "Default: online.", words(&OnlineStatus::ALL.map(OnlineStatus::label))),
        ("activity", "What stands before the text. Default: custom.", words(&Doing::ALL.map(Doing::label))),
        ("text", "What shows under its name.", text()),
    ];
    let own = [
        ("token_env", "The variable that holds the bot's Discord token.", variable()),
        ("name", "Its name in prompts. Default: the card's, or the key with a capital.", text()),
        ("aliases", "Further names that it answers to.", list(text())),
        ("persona", "Who it is, as told to the model.", text()),
        ("persona_file", "A file that holds the persona.", text()),
        ("model", "A name under models.", text()),
        ("model_settings", "Overrides for the model's settings.", object(model_settings(), &[])),
        ("fallback", "Models to try when its own fails, in place of that model's fallback.", list(text())),
        (
            "channels",
            "Names under channels, ids, or * for any. Default: all declared.",
            list(types(["string", "integer"])),
        ),
        ("allow", "Who may use it, besides the operators.", object(allow(), &[])),
        ("deny", "Who may not, whatever allow says.", object(deny, &[])),
        ("rules", "The first that matches a message decides.", list(object(rule(), &["action"]))),
        ("plugins", "Chains of plugins. Default: builtin.", object(plugins, &[])),
        ("voice", "How it takes part in calls. Default: it joins none.", voice::voice()),
        ("history", "What it remembers of a conversation.", object(history, &[])),
        ("reactions", "The emoji that show a turn's state.", reactions),
        ("typing", "Show that it is typing. Default: true.", flag()),
        ("presence", "What the member list shows of it.", any_of([text(), object(presence, &[])])),
        ("message_content", "Ask Discord for the Message Content intent. Default: true.", flag()),
        ("budget", "What it may spend.", budget()),
        ("rate_limit", "How often it answers one author.", any_of([words(&["none"]), object(rate, &[])])),
        ("node", "The only node of a cluster that may run it. Default: any.", text()),
        ("restart", "When a crashing bot is parked.", any_of([words(&["never"]), object(restart, &[])])),
    ];
    own.into_iter().chain(character::bot()).chain(work::bot()).collect()
}

fn allow() -> Vec<Key> {
    vec![
        ("users", "Ids, or \"*\" for every human.", list(any_of([id(), words(&["*"])]))),
        ("roles", "Anyone with one of these roles.", list(id())),
        ("servers", "Only in these servers. Default: any.", list(id())),
        ("bots", "Which bots may address it. Default: none.", words(&["none", "fleet", "all"])),
        ("dms", "Who may write to it directly. Default: listed.", words(&["none", "listed", "all"])),
    ]
}

fn rule() -> Vec<Key> {
    vec![
        ("channels", "In one of these channels, by name or id.", list(types(["string", "integer"]))),
        ("users", "From one of these users.", list(id())),
        ("servers", "In one of these servers.", list(id())),
        ("contains", "With one of these phrases.", list(text())),
        ("starts_with", "Starting with one of these phrases.", list(text())),
        ("action", "What to do with a message that matches.", words(&["answer", "ignore"])),
    ]
}

fn plugin() -> Value {
    let limits = vec![
        ("timeout", "Default: 1s.", duration()),
        ("memory", "Default: 64MiB.", types(["string", "integer"])),
        ("output", "Default: 4MiB.", types(["string", "integer"])),
        ("state", "What it keeps for one bot. Default: 64KiB.", types(["string", "integer"])),
    ];
    let keys = vec![
        ("path", "A .wasm component.", text()),
        ("builtin", "The built-in plugin, in place of a path.", flag()),
        ("settings", "Handed to the plugin.", types(["object"])),
        ("limits", "For one call, and for its state.", object(limits, &[])),
        ("on_error", "What the chain does when it fails. Default: silent.", words(&["silent", "skip"])),
        ("quarantine_after", "The failures that take it out. Default: 5.", any_of([count(), words(&["never"])])),
        ("sha256", "The file must have this hash.", text()),
    ];
    any_of([text(), object(keys, &[])])
}
