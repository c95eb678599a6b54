//! One entry of `cases`: a small fleet, and what happens to it.

use std::collections::BTreeMap;

use greenroom_domain::{BotKey, ports::Space};
use jiff::tz::TimeZone;

use super::{
    expect, line_of,
    step::{self, Clock, Step},
};
use crate::{
    PluginKind,
    read::{Field, Table},
    report::Site,
    sections::plugins,
    wording::{quoted, suggest_declared},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub name: String,
    pub line: usize,
    /// A JSON object.
    pub settings: String,
    /// Never empty.
    pub bots: Vec<BotKey>,
    /// The wake variants of those that have any.
    pub wake: BTreeMap<BotKey, Vec<String>>,
    /// Whether the built-in plugin comes first in the chain.
    pub builtin: bool,
    /// At the start.
    pub state: Spaces,
    pub script: Script,
}

pub type Spaces = BTreeMap<BotKey, Space>;

#[derive(Clone, Debug, PartialEq)]
pub enum Script {
    /// Never empty.
    Steps(Vec<Step>),
    /// The settings are refused, with words that contain these.
    Refused(String),
}

/// What a case's steps are read against.
pub(super) struct Context {
    /// Absent if the file's `kind` is faulty.
    pub kind: Option<PluginKind>,
    pub bots: Vec<BotKey>,
}

pub(super) fn read(field: &Field, kind: Option<PluginKind>, default_settings: &str) -> Option<Case> {
    let table = field.table();
    let name = table.require("name", "say what the case shows, as in `name: a muted word silences`");
    let name = name.and_then(Field::word);
    let settings = table.read("settings", plugins::settings).unwrap_or_else(|| default_settings.into());
    let bots = table.read("bots", bots).unwrap_or_else(|| vec!["ada".into(), "bram".into()]);
    let context = Context { kind, bots };
    let variants = |field: &Field| Some(field.list(|item| item.word().map(String::from)));
    let wake = table.get("wake").map(|field| context.by_bot(field, variants)).unwrap_or_default();
    let builtin = table.read("builtin", Field::flag).unwrap_or(true);
    let state = table.get("state").map(|field| context.spaces(field)).unwrap_or_default();
    let clock = Clock::new(table.read("timezone", timezone).unwrap_or(TimeZone::UTC));
    let script = script(field, &table, &context, clock)?;
    Some(Case { name: name?.into(), line: line_of(field), settings, bots: context.bots, wake, builtin, state, script })
}

fn script(case: &Field, table: &Table, context: &Context, mut clock: Clock) -> Option<Script> {
    if let Some(field) = table.get("steps") {
        if field.items().is_empty() {
            return field.refuse("is empty", "list at least one step");
        }
        return Some(Script::Steps(field.list(|item| step::read(item, &item.table(), context, &mut clock))));
    }
    let refusal = table.get("expect").filter(|field| expect::is_refusal(field));
    match refusal {
        Some(field) if !step::has_input(table) => expect::refusal(field).map(Script::Refused),
        _ => step::read(case, table, context, &mut clock).map(|step| Script::Steps(vec![step])),
    }
}

fn bots(field: &Field) -> Option<Vec<BotKey>> {
    if field.items().is_empty() {
        return field.refuse("is empty", "name at least one bot, or remove the key for `ada` and `bram`");
    }
    let mut bots = Vec::new();
    for item in field.items() {
        match item.word().map(BotKey::from) {
            Some(bot) if bots.contains(&bot) => item.complain("repeats a bot", "name each bot once"),
            bot => bots.extend(bot),
        }
    }
    (!bots.is_empty()).then_some(bots)
}

fn timezone(field: &Field) -> Option<TimeZone> {
    let zone = TimeZone::get(field.word()?).ok();
    zone.or_else(|| field.refuse("is not a known time zone", "use a name such as `Europe/Berlin` or `UTC`"))
}

impl Context {
    pub fn bot(&self, name: &str, field: &Field, site: Site) -> Option<BotKey> {
        let known: Vec<_> = self.bots.iter().map(BotKey::as_str).collect();
        if !known.contains(&name) {
            let message = format!("{} names {}, which is not a bot of this case", field.key, quoted(name));
            field.report.error(site, message, suggest_declared(name, "bots", &known));
            return None;
        }
        Some(name.into())
    }

    /// A map whose keys are bots.
    pub fn by_bot<T>(&self, field: &Field, read: impl Fn(&Field) -> Option<T>) -> BTreeMap<BotKey, T> {
        let entry = |(name, value): (&str, Field)| self.bot(name, field, value.key_site()).zip(read(&value));
        field.named_entries().into_iter().filter_map(entry).collect()
    }

    pub fn spaces(&self, field: &Field) -> Spaces {
        let entry = |(key, value): (&str, Field)| Some((key.into(), value.text()?.into()));
        self.by_bot(field, |space| Some(space.named_entries().into_iter().filter_map(entry).collect()))
    }
}
