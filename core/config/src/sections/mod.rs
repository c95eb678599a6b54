//! What each key of `fleet.yaml` means. This file holds the top level.

mod access;
mod agent_keys;
pub(crate) mod bot_keys;
mod bots;
mod budgets;
mod channels;
pub(crate) mod character_keys;
mod children;
pub(crate) mod cluster;
mod controls;
mod expansion;
mod ledger;
mod library;
mod linked_book;
mod mcp_servers;
mod memory;
mod model_settings;
mod models;
pub(crate) mod names;
mod pins;
pub(crate) mod plugins;
mod presence;
mod prompt_size;
mod providers;
pub(crate) mod reactions;
mod reposts;
mod rooms;
mod roster;
mod schedules;
mod shell;
mod sillytavern;
mod skills;
mod speech;
mod speech_providers;
mod teams;
mod tokens;
mod tool_rules;
mod upkeep;
mod voice_keys;
mod wake;
mod work_keys;

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    sync::Arc,
};

use greenroom_domain::{UserId, spec::Fleet};
use jiff::tz::TimeZone;

use self::{
    bots::Bots, channels::Channels, library::Library, mcp_servers::Servers, models::Models, roster::Roster,
    speech::Speech,
};
use crate::{
    Needs, PluginUse,
    load::Landmarks,
    mishearings,
    read::{Field, Table},
    secrets::Secrets,
    sources::absolute,
    wording::{closest, did_you_mean},
};

/// As much of the fleet as is valid. It is whole only if no error was reported.
pub fn fleet(root: &Field, secrets: &Secrets, plugins: &mut Vec<PluginUse>, landmarks: &mut Landmarks) -> Fleet {
    let mut table = root.table();
    table.ignore_extensions();

    let mut fleet = Fleet::default();
    table.read("version", version);
    table.set_list("operators", &mut fleet.operators, |item| item.id().map(UserId));
    table.set("timezone", &mut fleet.timezone, timezone);
    table.set_list("summons", &mut fleet.summons, names::listed_name);
    if let Some(discord) = table.get("discord") {
        discord.table().set("api_url", &mut fleet.api_url, api_url);
    }
    if let Some(endpoint) = endpoint_in(root, &table) {
        (fleet.listen, fleet.data_dir) = endpoint;
    }
    upkeep::apply(&table, &mut fleet);
    table.get("reposts").inspect(|field| reposts::apply(field, &mut fleet.reposts));
    let (sillytavern, user_dir) = sillytavern::read(table.get("sillytavern"));
    fleet.sillytavern = sillytavern;
    let mut budget = budgets::Declared::default();
    table.get("budget").inspect(|field| budget.apply(field));
    fleet.budget = budget.spec();

    let models = Models::read(table.get("models"), secrets, landmarks);
    landmarks.speech = table.get("speech").map(Field::key_site);
    let speech = Speech::read(&table, secrets);
    let bot_entries = table.require("bots", ONE_BOT).map(bot_entries).unwrap_or_default();
    let members = table.get("members").map(Field::named_entries).unwrap_or_default();
    let agents = ledger::entries(table.get("ledger"));
    let roster = Roster::new(&bot_entries, &members, &agents);
    let channels = Channels::read(table.get("channels"), &roster.bots, secrets);
    controls::apply(&table, &roster.bots, &mut fleet);
    let servers = Servers::read(table.get("mcp_servers"), secrets);

    // Before the bots, whose plugins may use up the limit on all files.
    let learned = mishearings::read(root.report, &root.beside(mishearings::FILE));
    let context = bot_keys::Context {
        models: &models,
        channels: &channels,
        speech: &speech,
        servers: &servers,
        roster: &roster,
        library: &Library::new(user_dir),
        secrets,
        fleet_budget: &budget,
        has_memory: table.get("memory").is_some(),
    };
    let mut bots = Bots::new(root.report, context, table.get("defaults"), &fleet, plugins, landmarks);
    for (key, entry) in &bot_entries {
        bots.add(key, entry);
    }
    for (key, entry) in &members {
        bots.add_member(key, entry);
    }
    bots.finish(learned, &mut fleet);
    tool_rules::apply(&table, context, &mut fleet);
    let schedules = table.get("schedules").map(|field| schedules::read(field, context, &fleet));
    fleet.schedules.splice(..0, schedules.unwrap_or_default());
    fleet.ledger = ledger::read(&agents, context);
    fleet.shell = table.read("shell", |field| shell::read(field, context, &fleet));
    servers.finish(secrets, &mut fleet);
    models.finish(secrets, &mut fleet);
    speech.finish(secrets, &mut fleet);
    table.set("memory", &mut fleet.memory, |field| Some(memory::read(field, secrets, &mut fleet.secrets)));
    channels.finish(secrets, &mut fleet);
    fleet.cluster = table.read("cluster", |field| cluster::read(field, secrets, &mut fleet.secrets));
    pins::check(root.report, &fleet, &landmarks.pins, table.get("cluster").is_some());
    pins::check_folders(root.report, &fleet);
    if secrets.needs == Needs::ModelKeys {
        fleet.cluster = None;
    }
    if fleet.cluster.is_none() {
        fleet.bots.iter_mut().filter(|bot| bot.node.is_some()).for_each(|bot| Arc::make_mut(bot).node = None);
    }
    secrets.handed.finish(root.report, &fleet.bots, &mut fleet.secrets);
    fleet
}

const ONE_BOT: &str = "declare at least one bot, as in `bots: { ada: { token_env: ADA_TOKEN, model: … } }`";

fn bot_entries<'a>(field: &Field<'a>) -> Vec<(&'a str, Field<'a>)> {
    if field.is_empty_map() {
        field.complain("is empty", ONE_BOT);
    }
    field.named_entries()
}

/// `listen` and `data_dir` alone.
pub fn endpoint(root: &Field) -> Option<(SocketAddr, PathBuf)> {
    endpoint_in(root, &root.table())
}

fn endpoint_in(root: &Field, table: &Table) -> Option<(SocketAddr, PathBuf)> {
    let default = Fleet::default();
    let listen = table.get("listen").map_or(Some(default.listen), listen);
    let data_dir = table.get("data_dir").map_or_else(|| Some(root.beside(default.data_dir)), Field::path);
    Some((listen?, absolute(&data_dir?)))
}

fn version(field: &Field) -> Option<()> {
    match field.whole(0..=u64::MAX)? {
        1_u64 => Some(()),
        other => field.refuse(format!("{other} is not supported by this version of Greenroom"), "write `version: 1`"),
    }
}

fn listen(field: &Field) -> Option<SocketAddr> {
    let text = field.word()?;
    let local_port = text.strip_prefix("localhost:").unwrap_or(text).parse::<u16>();
    text.parse().or(local_port.map(|port| (Ipv4Addr::LOCALHOST, port).into())).ok().or_else(|| {
        let remedy = "write `127.0.0.1:9464` for this machine alone, or `0.0.0.0:9464` for every network";
        field.refuse("must be an IP address and a port", remedy)
    })
}

fn timezone(field: &Field) -> Option<TimeZone> {
    let name = field.word()?;
    TimeZone::get(name).ok().or_else(|| {
        let zones: Vec<_> = jiff::tz::db().available().map(|zone| zone.as_str().to_owned()).collect();
        let zones = || zones.iter().map(String::as_str);
        let city = name.replace(' ', "_");
        let by_city = zones().find(|zone| zone.rsplit('/').next().is_some_and(|it| it.eq_ignore_ascii_case(&city)));
        let remedy = match by_city.or_else(|| closest(name, zones())) {
            Some(zone) => did_you_mean(zone),
            None if zones().next().is_none() => "install this machine's time zone database, `tzdata`".into(),
            None => "use a name such as `Europe/Berlin` or `UTC`".into(),
        };
        field.refuse("is not a known time zone", remedy)
    })
}

fn api_url(field: &Field) -> Option<String> {
    let url = field.base_url()?;
    if url.ends_with("/api/v10") || url.ends_with("discord.com/api") {
        return field.refuse("must stop before `/api`", "remove that part: Greenroom adds `/api/v10` itself");
    }
    Some(url)
}
