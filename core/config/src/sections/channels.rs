//! `channels`, and references to them.

use std::collections::{BTreeSet, HashMap};

use greenroom_domain::{
    BotKey, ChannelId,
    spec::{BotSpec, ChannelMode, ChannelSettings, ChannelSpec, Fleet},
};

use super::{
    access,
    agent_keys::{self, AgentDraft},
    names,
    rooms::{self, Rooms},
};
use crate::{
    read::{Field, Table},
    report::{Report, Site},
    secrets::Secrets,
    wording::{either, quoted, suggest_declared},
};

#[derive(Default)]
pub struct Channels<'a> {
    /// Faulty ones too, so that a reference to one is not a second error.
    names: Vec<&'a str>,
    specs: Vec<ChannelSpec>,
    /// For each bot: the channels that call it their home, and where they do.
    homes: HashMap<BotKey, Vec<(ChannelId, Site)>>,
    /// Those whose `mode` is faulty. Each passes for any kind of channel, so that a reference is not a second error.
    unsure: BTreeSet<ChannelId>,
    agents: Vec<(ChannelId, AgentDraft)>,
    pub rooms: Rooms<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Shared,
    Home,
    Ops,
    Voice { private: bool },
}

impl<'a> Channels<'a> {
    pub fn read(section: Option<&Field<'a>>, bots: &[&str], secrets: &Secrets) -> Self {
        let mut channels = Self::default();
        for (name, entry) in section.map(Field::named_entries).unwrap_or_default() {
            channels.names.push(name);
            channels.add(name, &entry, bots, secrets);
        }
        channels.link_echoes();
        channels
    }

    /// A declared channel's name, or any channel's id.
    pub fn resolve(&self, field: &Field) -> Option<ChannelId> {
        let written = field.word()?;
        let name = if self.names.contains(&written) { written } else { written.trim_start_matches('#') };
        if self.names.contains(&name) {
            return self.specs.iter().find(|channel| channel.name == name).map(|channel| channel.id);
        }
        if written.starts_with(|c: char| c.is_ascii_digit()) && written.parse::<f64>().is_ok() {
            return field.id().map(ChannelId);
        }
        let remedy = suggest_declared(name, "channels", &self.names);
        field.refuse(format!("names {}, which is not a declared channel", quoted(written)), remedy)
    }

    /// A declared voice room, by name or id.
    pub fn resolve_room(&self, field: &Field) -> Option<ChannelId> {
        self.resolve_kind(field, true, "voice room", "declare one under `channels`, with `mode: voice`")
    }

    /// The channels of a bot that lists none.
    pub fn for_every_bot(&self) -> Option<BTreeSet<ChannelId>> {
        (!self.names.is_empty()).then(|| self.specs.iter().map(|channel| channel.id).collect())
    }

    pub fn check_homes(&self, report: &Report, bot: &BotSpec) {
        for (id, site) in self.homes.get(&bot.key).into_iter().flatten() {
            if bot.channels.as_ref().is_some_and(|channels| !channels.contains(id)) {
                let message = format!("{} names a bot whose `channels` leave this channel out", site.key);
                report.error(site.clone(), message, format!("add the channel to bots.{}.channels", bot.key));
            }
        }
    }

    pub fn is_declared(&self, id: ChannelId) -> bool {
        self.specs.iter().any(|channel| channel.id == id)
    }

    /// The `agent` of each channel that the bot is in.
    pub fn agents_for(&self, bot: &BotSpec) -> impl Iterator<Item = &AgentDraft> {
        self.agents.iter().filter(|(id, _)| access::serves(bot, *id)).map(|(_, agent)| agent)
    }

    /// The fleet has its bots and models by now.
    pub fn finish(mut self, secrets: &Secrets, fleet: &mut Fleet) {
        for (id, agent) in &self.agents {
            let mut everyone = fleet.bots.iter().chain(&fleet.members);
            let used = everyone.any(|bot| access::serves(bot, *id) && fleet.agent_of(bot).is_some());
            if let Some(channel) = self.specs.iter_mut().find(|channel| channel.id == *id) {
                channel.agent = agent.build(secrets, used);
            }
        }
        fleet.channels = self.specs;
    }

    fn resolve_kind(&self, field: &Field, is_room: bool, kind: &str, remedy: &str) -> Option<ChannelId> {
        let id = self.resolve(field)?;
        let fitting = || self.specs.iter().filter(|channel| channel.room().is_some() == is_room);
        if self.unsure.contains(&id) || fitting().any(|channel| channel.id == id) {
            return Some(id);
        }
        let others: Vec<_> = fitting().map(|channel| channel.name.as_str()).take(9).collect();
        let remedy = if (1..=8).contains(&others.len()) { format!("use {}", either(&others)) } else { remedy.into() };
        field.refuse(format!("names {}, which is not a declared {kind}", quoted(field.word()?)), remedy)
    }

    fn link_echoes(&mut self) {
        for (id, field) in std::mem::take(&mut self.rooms.echoes) {
            let echo = self.resolve_kind(&field, false, "text channel", "declare one under `channels`, and name it");
            let channel = self.specs.iter_mut().find(|channel| Some(channel.id) == id);
            if let Some(ChannelSpec { mode: ChannelMode::Voice(room), .. }) = channel {
                room.echo = echo;
            }
        }
    }

    fn add(&mut self, name: &str, entry: &Field<'a>, bots: &[&str], secrets: &Secrets) {
        if entry.scalar().is_some() {
            let (mode, settings) = (ChannelMode::Shared, ChannelSettings::default());
            let id = self.unique_id(entry);
            return self.specs.extend(id.map(|id| ChannelSpec {
                name: name.into(),
                id,
                mode,
                scope: None,
                settings,
                agent: Default::default(),
            }));
        }
        let table = entry.table();
        let id = table.require("id", "add the channel's Discord id").and_then(|field| self.unique_id(field));
        let mode = self.mode(&table);
        match mode {
            Some(Mode::Voice { .. }) => self.rooms.confirm(entry, &table),
            Some(_) => rooms::refuse_keys(&table),
            None => self.unsure.extend(id),
        }
        let mode = match mode {
            Some(Mode::Shared) => ChannelMode::Shared,
            Some(Mode::Ops) => ChannelMode::Ops,
            Some(Mode::Home) => ChannelMode::Home(self.residents(&table, id, bots)),
            Some(Mode::Voice { private }) => ChannelMode::Voice(self.rooms.read(&table, id, private, bots)),
            // It may have been meant for a room, so the faults of a room's keys are shown too.
            None => ChannelMode::Voice(self.rooms.read(&table, id, false, bots)),
        };
        if let Some(table) = table.get("agent").map(Field::table) {
            let mut agent = AgentDraft::default();
            agent.apply(&table, secrets);
            self.agents.extend(id.map(|id| (id, agent)));
        }
        let (scope, settings) = (table.read("scope", scope), settings(&table));
        self.specs.extend(id.map(|id| ChannelSpec {
            name: name.into(),
            id,
            mode,
            scope,
            settings,
            agent: Default::default(),
        }));
    }

    fn unique_id(&self, field: &Field) -> Option<ChannelId> {
        let id = ChannelId(field.id()?);
        match self.specs.iter().find(|other| other.id == id) {
            Some(other) => {
                field.refuse(format!("is also the id of channels.{}", other.name), "declare each channel once")
            }
            None => Some(id),
        }
    }

    fn mode(&self, table: &Table) -> Option<Mode> {
        let modes = [
            ("shared", Mode::Shared),
            ("home", Mode::Home),
            ("ops", Mode::Ops),
            ("voice", Mode::Voice { private: false }),
            ("private_voice", Mode::Voice { private: true }),
        ];
        let (field, bot) = (table.get("mode"), table.get("bot"));
        let mode = field.map_or((!table.accounts_for("mode")).then_some(Mode::Shared), |field| field.choice(&modes));
        let remedy = match mode {
            Some(Mode::Shared | Mode::Ops) => Some("add `mode: home`, or remove `bot`"),
            Some(Mode::Voice { .. }) => Some("remove it, and name this channel as the bot's `voice.room`"),
            Some(Mode::Home) | None => None,
        };
        if let Some((bot, remedy)) = bot.zip(remedy) {
            bot.complain("applies only to a home channel", remedy);
        }
        if let (Some(field), Some(Mode::Ops)) = (field, mode)
            && let Some(other) = self.specs.iter().find(|other| other.mode == ChannelMode::Ops)
        {
            field.complain(format!("is `ops`, as is that of channels.{}", other.name), "keep one channel for alerts");
        }
        mode
    }

    fn residents(&mut self, table: &Table, id: Option<ChannelId>, bots: &[&str]) -> Vec<BotKey> {
        const REMEDY: &str = "name the bot that needs no address here, as in `bot: ada`";
        let Some(field) = table.require("bot", REMEDY) else { return Vec::new() };
        if field.items().is_empty() {
            field.complain("is empty", REMEDY);
        }
        field.list(|item| {
            let bot = declared_bot(item, bots)?;
            self.homes.entry(bot.clone()).or_default().push((id?, item.site()));
            Some(bot)
        })
    }
}

pub fn declared_bot(field: &Field, bots: &[&str]) -> Option<BotKey> {
    let name = field.word()?;
    if bots.contains(&name) {
        return Some(name.into());
    }
    field.refuse(format!("names {}, which is not a declared bot", quoted(name)), suggest_declared(name, "bots", bots))
}

fn scope(field: &Field) -> Option<String> {
    match names::name(field)? {
        name if name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) => Some(name),
        _ => field.refuse("must be a plain name", "use letters, digits, `-`, `_` and `.`, as in `scope: staff`"),
    }
}

fn settings(table: &Table) -> ChannelSettings {
    let mut settings = ChannelSettings::default();
    table.set("max_bot_turns", &mut settings.max_bot_turns, Field::count);
    table.set("replies_per_bot", &mut settings.replies_per_bot, Field::count);
    table.set("names", &mut settings.names_anywhere, |field| field.choice(&[("addressed", false), ("anywhere", true)]));
    table.set_some("follow_up", &mut settings.follow_up, Field::duration);
    table.set_some("reopen_after", &mut settings.reopen_after, Field::duration);
    table.set("settle", &mut settings.settle, Field::duration_or_zero);
    table.set("auto_thread", &mut settings.auto_thread, Field::flag);
    table.set("watch", &mut settings.watch, agent_keys::watch);
    settings
}
