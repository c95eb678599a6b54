//! A map with a fixed set of keys. The keys that its reader asks for are that set: the rest are reported on drop.

use std::cell::RefCell;

use super::Field;
use crate::wording::{closest, did_you_mean, either, quoted};

/// What other programs call things, and what they are called here.
const SYNONYMS: &[(&str, &str)] = &[
    ("api_key", "key_env"),
    ("api_key_env", "key_env"),
    ("key", "key_env"),
    ("bot_token", "token_env"),
    ("discord_token", "token_env"),
    ("base_url", "url"),
    ("api_base", "url"),
    ("url", "postgres_url_env"),
    ("database_url", "postgres_url_env"),
    ("prompt", "persona"),
    ("system_prompt", "persona"),
    ("character", "card"),
    ("nsfw", "adult"),
    ("world_info", "lorebooks"),
    ("channel", "room"),
    ("sample_rate", "raw_rate"),
];

pub struct Table<'a> {
    owner: Field<'a>,
    entries: Vec<(&'a str, Field<'a>)>,
    known: RefCell<Vec<&'static str>>,
    /// Never suggested, even if they are asked for.
    refused: Vec<&'static str>,
}

impl<'a> Table<'a> {
    pub(super) fn new(owner: Field<'a>, entries: Vec<(&'a str, Field<'a>)>) -> Self {
        Self { owner, entries, known: RefCell::default(), refused: Vec::new() }
    }

    /// A key with no value counts as absent.
    pub fn get(&self, key: &'static str) -> Option<&Field<'a>> {
        self.get_even_null(key).filter(|field| !field.is_null())
    }

    pub fn get_even_null(&self, key: &'static str) -> Option<&Field<'a>> {
        self.known.borrow_mut().push(key);
        self.entries.iter().find(|(name, _)| *name == key).map(|(_, field)| field)
    }

    pub fn read<T>(&self, key: &'static str, read: impl FnOnce(&Field<'a>) -> Option<T>) -> Option<T> {
        self.get(key).and_then(read)
    }

    /// Overwrites `target` if the key is there and valid.
    pub fn set<T>(&self, key: &'static str, target: &mut T, read: impl FnOnce(&Field<'a>) -> Option<T>) {
        if let Some(value) = self.read(key, read) {
            *target = value;
        }
    }

    pub fn set_some<T>(&self, key: &'static str, target: &mut Option<T>, read: impl FnOnce(&Field<'a>) -> Option<T>) {
        self.set(key, target, |field| read(field).map(Some));
    }

    /// Overwrites `target` with the items that `read` accepts, if the key is there.
    pub fn set_list<T>(
        &self,
        key: &'static str,
        target: &mut impl FromIterator<T>,
        read: impl FnMut(&Field<'a>) -> Option<T>,
    ) {
        if let Some(field) = self.get(key) {
            *target = field.list(read);
        }
    }

    pub fn require(&self, key: &'static str, remedy: &str) -> Option<&Field<'a>> {
        let field = self.get(key);
        if field.is_none() && !self.accounts_for(key) {
            let owner = if self.owner.key.is_empty() { "the file" } else { &self.owner.key };
            self.owner.report.error(self.owner.key_site(), format!("{owner} has no `{key}`"), remedy);
        }
        field
    }

    /// Whether some other error already explains why `key` is absent: a misspelling of it, or that this is no map.
    pub fn accounts_for(&self, key: &'static str) -> bool {
        let is_slip = |name: &str| synonym(name) == Some(key) || strsim::damerau_levenshtein(name, key) <= 2;
        let near = self.entries.iter().map(|(name, _)| *name).filter(|name| *name != key && name.len() < 32);
        let known = self.known.borrow();
        !(self.owner.is_map() || self.owner.is_null())
            || near
                .filter(|name| !known.contains(name))
                .any(|name| is_slip(name) || key.strip_suffix("_env") == Some(name))
    }

    /// Refuses keys for a reason of their own, without making them known.
    pub fn refuse_keys(&mut self, keys: &[&'static str], complaint: &str, remedy: &str) {
        self.refused.extend(keys);
        for (_, field) in self.entries.extract_if(.., |(name, _)| keys.contains(name)) {
            field.report.error(field.key_site(), format!("{} {complaint}", field.key), remedy);
        }
    }

    /// Keys that start with `x-` are only there to hold anchors.
    pub fn ignore_extensions(&mut self) {
        self.entries.retain(|(name, _)| !name.starts_with("x-"));
    }

    pub fn ignore_rest(mut self) {
        self.entries.clear();
    }

    fn report_unknown(&self, name: &str, field: &Field, known: &[&'static str]) {
        let meant = synonym(name).filter(|key| known.contains(key)).or_else(|| closest(name, known.iter().copied()));
        let remedy = match meant {
            _ if let Some((_, value)) = name.split_once(':') => {
                field.report.hide(value);
                "put an ordinary space after the colon".into()
            }
            Some(key) if key.ends_with("_env") => {
                field.scalar().into_iter().for_each(|value| field.report.hide(value));
                format!("{} It names a variable: the secret itself belongs in .env", did_you_mean(key))
            }
            Some(key) => did_you_mean(key),
            None if field.is_null() && name.contains(' ') => "inside `{ }`, put text that has a comma in quotes".into(),
            None => format!("remove it, check its indentation, or use {}", either(known)),
        };
        let message = format!("unknown key {} {}", quoted(name), self.owner.whereabouts());
        field.report.error(field.key_site(), message, remedy);
    }
}

impl Drop for Table<'_> {
    fn drop(&mut self) {
        let mut known = self.known.take();
        known.retain(|key| !self.refused.contains(key));
        known.sort_unstable();
        known.dedup();
        for (name, field) in self.entries.iter().filter(|(name, _)| !known.contains(name)) {
            self.report_unknown(name, field, &known);
        }
    }
}

fn synonym(name: &str) -> Option<&'static str> {
    SYNONYMS.iter().find(|(other, _)| *other == name).map(|(_, key)| *key)
}
