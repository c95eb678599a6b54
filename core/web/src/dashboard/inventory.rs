//! `/api/inventory`: what the running generation is made of. Arguments, and all of a URL but its origin, may hold a
//! secret, and are left out.

use std::{collections::BTreeMap, path::Path};

use axum::{Json, extract::State};
use greenroom_domain::{
    BotKey,
    spec::{BotSpec, ChannelMode, ChannelSpec, Fleet, Launch, LocalSource, McpTransport, Provider},
};
use serde_json::{Value, json};
use url::Url;

use crate::Site;

pub async fn inventory(State(Site { web, .. }): State<Site>) -> Json<Value> {
    let fleet = web.view.fleet();
    let mut servers = BTreeMap::<_, Vec<&BotKey>>::new();
    for bot in &fleet.bots {
        web.view.servers_of(&bot.key).into_iter().for_each(|id| servers.entry(id).or_default().push(&bot.key));
    }
    let ledger_agents = fleet.ledger.agents.iter().map(|(name, agent)| {
        json!({ "name": name, "wakes": agent.wakes, "has_token": agent.token.is_some(), "has_webhook": agent.webhook.is_some() })
    });
    Json(json!({
        "bots": fleet.bots.iter().map(|it| bot(it)).collect::<Value>(),
        "members": fleet.members.iter().map(|it| bot(it)).collect::<Value>(),
        "channels": fleet.channels.iter().map(channel).collect::<Value>(),
        "servers": servers.iter().map(|(id, bots)| json!({ "id": id, "bots": bots })).collect::<Value>(),
        "models": models(&fleet),
        "mcp_servers": mcp_servers(&fleet),
        "ledger_agents": ledger_agents.collect::<Value>(),
    }))
}

fn bot(bot: &BotSpec) -> Value {
    let model = bot.models.first().map(|choice| &choice.model);
    json!({ "key": bot.key, "name": bot.name, "model": model, "has_voice": bot.voice.is_some(), "team": bot.team.members })
}

fn channel(channel: &ChannelSpec) -> Value {
    let mode = match &channel.mode {
        ChannelMode::Home(_) => "home",
        ChannelMode::Ops => "ops",
        ChannelMode::Voice(room) if room.private => "private_voice",
        ChannelMode::Voice(_) => "voice",
        ChannelMode::Shared => "shared",
    };
    json!({ "name": channel.name, "id": channel.id, "mode": mode })
}

fn models(fleet: &Fleet) -> Value {
    let described = fleet.models.iter().map(|(key, spec)| {
        let (provider, model, at) = match &spec.provider {
            Provider::OpenAi { url, model, .. } => ("openai", model.clone(), origin(url)),
            Provider::Anthropic { url, model, .. } => ("anthropic", model.clone(), origin(url)),
            Provider::Local(LocalSource::Hub { repo, .. }) => ("local", repo.clone(), None),
            Provider::Local(LocalSource::Folder(folder)) => ("local", folder.display().to_string(), None),
            Provider::Acp(agent) => ("acp", program(&agent.launch), None),
        };
        let bots = users(fleet, |bot| bot.models.iter().any(|choice| choice.model == *key));
        json!({ "name": key, "provider": provider, "model": model, "at": at, "bots": bots })
    });
    described.collect()
}

fn mcp_servers(fleet: &Fleet) -> Value {
    let described = fleet.tools.servers.iter().map(|(name, spec)| {
        let (transport, at) = match &spec.transport {
            McpTransport::Stdio(launch) => ("stdio", Some(program(launch))),
            McpTransport::Http { url, .. } => ("http", origin(url)),
        };
        let bots = users(fleet, |bot| bot.tools.listed.iter().any(|listing| listing.group == *name));
        json!({ "name": name, "transport": transport, "at": at, "bots": bots })
    });
    described.collect()
}

fn users(fleet: &Fleet, uses: impl Fn(&BotSpec) -> bool) -> Vec<&BotKey> {
    fleet.bots.iter().chain(&fleet.members).filter(|bot| uses(bot)).map(|bot| &bot.key).collect()
}

fn origin(url: &str) -> Option<String> {
    Some(Url::parse(url).ok()?.origin().ascii_serialization())
}

fn program(launch: &Launch) -> String {
    let name = launch.command.first().and_then(|path| Path::new(path).file_name());
    name.unwrap_or_default().to_string_lossy().into()
}
