//! `channels`, and references to them.

use std::collections::{BTreeSet, HashMap};

use greenroom_domain::{
    BotKey, ChannelId,
    spec::{BotSpec, ChannelMode, ChannelSettings, ChannelSpec},
};

use crate::{
    read::{Field, Table},
    report::{Report, Site},
    wording::{quoted, suggest_declared},
};

#[derive(Default)]
pub struct Channels<'a> {
    /// Faulty ones too, so that a reference to one is not a second error.
    names: Vec<&'a str>,
    specs: Vec<ChannelSpec>,
    /// For each bot: the channels that call it their home, and where they do.
    homes: HashMap<BotKey, Vec<(ChannelId, Site)>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Shared,
    Home,
    Ops,
}

impl<'a> Channels<'a> {
    pub fn read(section: Option<&Field<'a>>, bots: &[&str]) -> Self {
        let mut channels = Self::default();
        for (name, entry) in section.map(Field::named_entries).unwrap_or_default() {
            channels.names.push(name);
            channels.add(name, &entry, bots);
        }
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

    pub fn into_specs(self) -> Vec<ChannelSpec> {
        self.specs
    }

    fn add(&mut self, name: &str, entry: &Field, bots: &[&str]) {
        if entry.scalar().is_some() {
            let (mode, settings) = (ChannelMode::Shared, ChannelSettings::default());
            let id = self.unique_id(entry);
            return self.specs.extend(id.map(|id| ChannelSpec { name: name.into(), id, mode, settings }));
        }
        let mut table = entry.table();
        table.refuse_unsupported(&["echo"]);
        let id = table.require("id", "add the channel's Discord id").and_then(|field| self.unique_id(field));
        let mode = match self.mode(&table) {
            Mode::Shared => ChannelMode::Shared,
            Mode::Ops => ChannelMode::Ops,
            Mode::Home => ChannelMode::Home(self.residents(&table, id, bots)),
        };
        let settings = settings(&table);
        self.specs.extend(id.map(|id| ChannelSpec { name: name.into(), id, mode, settings }));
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

    fn mode(&self, table: &Table) -> Mode {
        let modes = [("shared", Mode::Shared), ("home", Mode::Home), ("ops", Mode::Ops)];
        let (field, bot) = (table.get("mode"), table.get("bot"));
        let mode = field.map_or(Some(Mode::Shared), |field| field.choice_except(&modes, &["voice", "private_voice"]));
        if let (Some(bot), Some(Mode::Shared | Mode::Ops)) = (bot, mode) {
            bot.complain("applies only to a home channel", "add `mode: home`, or remove `bot`");
        }
        if let (Some(field), Some(Mode::Ops)) = (field, mode)
            && let Some(other) = self.specs.iter().find(|other| other.mode == ChannelMode::Ops)
        {
            field.complain(format!("is `ops`, as is that of channels.{}", other.name), "keep one channel for alerts");
        }
        mode.unwrap_or(Mode::Shared)
    }

    fn residents(&mut self, table: &Table, id: Option<ChannelId>, bots: &[&str]) -> Vec<BotKey> {
        const REMEDY: &str = "name the bot that needs no address here, as in `bot: ada`";
        let Some(field) = table.require("bot", REMEDY) else { return Vec::new() };
        if field.items().is_empty() {
            field.complain("is empty", REMEDY);
        }
        field.list(|item| {
            let name = item.word()?;
            if !bots.contains(&name) {
                let complaint = format!("names {}, which is not a declared bot", quoted(name));
                return item.refuse(complaint, suggest_declared(name, "bots", bots));
            }
            self.homes.entry(name.into()).or_default().push((id?, item.site()));
            Some(name.into())
        })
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
    settings
}
