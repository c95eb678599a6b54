//! One profile's `.env` and `config.yaml`, looked up as Hermes does. It remembers what was asked for, so that the rest
//! can be reported.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_domain::Secret;
use serde_json::Value;

use crate::Note;

/// Hermes reads the first of these that exists.
const BLOCKS: [&str; 3] = ["discord", "gateway.platforms.discord", "platforms.discord"];

pub struct Settings {
    bot: String,
    pub variables: BTreeMap<String, Secret>,
    pub config: Value,
    /// What is set in any of `BLOCKS`, by its whole path.
    pub discord: BTreeMap<String, Value>,
    block: &'static str,
    pub used: BTreeSet<String>,
    pub notes: Vec<Note>,
}

/// A value, with the variable or key that gave it. A list is joined with commas.
pub struct Setting {
    pub name: String,
    pub text: String,
}

impl Settings {
    pub fn new(bot: &str, written: BTreeMap<String, Secret>, mut config: Value) -> Self {
        let expanded =
            written.iter().map(|(name, value)| (name.clone(), Secret::new(expand(value.expose(), &written))));
        let variables = expanded.collect();
        expand_all(&mut config, &variables);
        let block = BLOCKS.into_iter().find(|path| at(&config, path).is_object()).unwrap_or(BLOCKS[0]);
        let mut discord = BTreeMap::new();
        for path in BLOCKS.into_iter().flat_map(|path| [path.into(), format!("{path}.extra")]) {
            let entries = at(&config, &path).as_object().into_iter().flatten();
            let set = entries.filter(|(key, value)| *key != "extra" && !is_blank(value));
            discord.extend(set.map(|(key, value)| (format!("{path}.{key}"), value.clone())));
        }
        Self { bot: bot.into(), variables, config, discord, block, used: BTreeSet::new(), notes: Vec::new() }
    }

    pub fn variable(&mut self, name: &str) -> Option<Setting> {
        let text = self.variables.get(name)?.expose().trim().into();
        self.used.insert(name.into());
        Some(Setting { name: name.into(), text })
    }

    /// `DISCORD_{suffix}`, or else the key of that name in small letters.
    pub fn get(&mut self, suffix: &str) -> Option<Setting> {
        let key = self.key(&suffix.to_lowercase());
        self.either(suffix, key)
    }

    pub fn either(&mut self, suffix: &str, key: Option<Setting>) -> Option<Setting> {
        let variable = self.variable(&format!("DISCORD_{suffix}"));
        if let (Some(variable), Some(key)) = (&variable, &key)
            && !variable.text.eq_ignore_ascii_case(&key.text)
        {
            self.note(&key.name, format!("{} differs from it, and was used", variable.name));
        }
        variable.or(key)
    }

    /// A key of the Discord block. `a.b` looks inside `a`.
    pub fn key(&mut self, key: &str) -> Option<Setting> {
        self.key_in(self.block, key)
    }

    /// For the few keys that Hermes reads in every block.
    pub fn key_anywhere(&mut self, key: &str) -> Option<Setting> {
        BLOCKS.into_iter().find_map(|block| self.key_in(block, key))
    }

    pub fn key_in(&mut self, block: &str, key: &str) -> Option<Setting> {
        let (outer, inner) = key.split_once('.').map_or((key, None), |(outer, inner)| (outer, Some(inner)));
        let path = format!("{block}.{outer}");
        let value = self.discord.get(&path)?;
        let text = text(inner.map_or(value, |inner| &value[inner]))?;
        self.used.insert(path);
        Some(Setting { name: format!("{block}.{key}"), text })
    }

    pub fn flag(&mut self, suffix: &str, default: bool) -> bool {
        let Some(setting) = self.get(suffix) else { return default };
        switch(&setting.text).unwrap_or_else(|| {
            self.note(setting.name, format!("it is neither true nor false, so it counts as {default}"));
            default
        })
    }

    pub fn note(&mut self, setting: impl Into<String>, text: impl Into<String>) {
        self.add(setting.into(), text.into(), false);
    }

    pub fn needs_action(&mut self, setting: impl Into<String>, text: impl Into<String>) {
        self.add(setting.into(), text.into(), true);
    }

    fn add(&mut self, setting: String, text: String, needs_action: bool) {
        self.notes.push(Note { bot: self.bot.clone(), setting, text, needs_action });
    }

    pub fn is_switched_off(&self) -> bool {
        BLOCKS.iter().any(|block| at(&self.config, block)["enabled"].as_str().and_then(switch) == Some(false))
    }

    /// Hermes writes a Discord block with its defaults into profiles that never use it, so that alone is no sign.
    pub fn mentions_discord(&self) -> bool {
        let is_telling =
            |path: &String| [".token", ".allow_from", ".allowed_channels"].iter().any(|it| path.ends_with(it));
        self.variables.keys().any(|name| name.starts_with("DISCORD_")) || self.discord.keys().any(is_telling)
    }
}

pub fn switch(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}

pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        // An item that is no word must still count, or a list could seem empty.
        Value::Array(items) if !items.is_empty() => {
            Some(items.iter().map(|item| item.as_str().unwrap_or("(not a word)")).collect::<Vec<_>>().join(","))
        }
        Value::Object(entries) if !entries.is_empty() => Some("(not a word)".into()),
        _ => None,
    }
}

pub fn is_blank(value: &Value) -> bool {
    text(value).is_none()
}

fn at<'a>(config: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(config, |value, key| &value[key])
}

fn expand_all(value: &mut Value, variables: &BTreeMap<String, Secret>) {
    match value {
        Value::String(text) => *text = expand(text, variables),
        Value::Array(items) => items.iter_mut().for_each(|item| expand_all(item, variables)),
        Value::Object(entries) => entries.values_mut().for_each(|item| expand_all(item, variables)),
        _ => {}
    }
}

/// `${NAME}`, from the profile's own `.env`. Any other stays as it is written, as does all that follows a long value.
fn expand(text: &str, variables: &BTreeMap<String, Secret>) -> String {
    const LONGEST: usize = 8 << 10;
    let mut pieces = text.split("${");
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = piece.split_once('}').and_then(|(name, rest)| Some((variables.get(name)?.expose(), rest)));
        match known.filter(|(value, _)| expanded.len() + value.len() <= LONGEST) {
            Some((value, rest)) => expanded.extend([value, rest]),
            None => expanded.extend(["${", piece]),
        }
    }
    expanded
}
