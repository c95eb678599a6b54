//! A list of people, roles or channels, as Hermes takes it: ids, names and `*`, with commas between.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_config::foreign::looks_secret;

use crate::settings::Setting;

#[derive(Default)]
pub struct List {
    /// The setting that gave it, if one did.
    pub setting: Option<String>,
    pub all: bool,
    pub ids: BTreeSet<u64>,
    /// Entries whose id is unknown.
    pub names: Vec<String>,
}

impl List {
    /// `bare` strips what may stand around an id.
    pub fn read(setting: Option<Setting>, known: &BTreeMap<String, u64>, bare: fn(&str) -> &str) -> Self {
        let Some(Setting { name, text }) = setting else { return Self::default() };
        let mut list = Self { setting: Some(name), ..Self::default() };
        for entry in text.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            let by_name = || known.iter().find(|(name, _)| is_same_name(name, entry)).map(|(_, id)| *id);
            match id(bare(entry)).or_else(by_name) {
                Some(id) => drop(list.ids.insert(id)),
                None if entry == "*" => list.all = true,
                None => list.names.push(entry.into()),
            }
        }
        list
    }

    pub fn is_empty(&self) -> bool {
        !self.all && self.ids.is_empty() && self.names.is_empty()
    }

    pub fn has(&self, id: u64) -> bool {
        self.all || self.ids.contains(&id)
    }

    /// The setting, and a sentence on its names, if it has any.
    pub fn unresolved(&self) -> Option<(String, String)> {
        let shown =
            |name: &String| if looks_secret(name) { "…".into() } else { format!("`{}`", name.escape_debug()) };
        let names: Vec<_> = self.names.iter().map(shown).collect();
        let verb = if names.len() == 1 { "is not an id" } else { "are not ids" };
        Some((self.setting.clone()?, format!("{} {verb}", names.join(", ")))).filter(|_| !names.is_empty())
    }
}

pub fn id(text: &str) -> Option<u64> {
    text.parse().ok().filter(|id| *id > 0 && !text.starts_with('+'))
}

fn is_same_name(one: &str, other: &str) -> bool {
    let fold = |name: &str| name.trim_start_matches(['#', '@']).to_lowercase();
    fold(one) == fold(other)
}
