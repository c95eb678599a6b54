//! A fleet's file with changes that are not yet saved. Each is checked to mean what it should, and nothing more.

use std::path::Path;

use greenroom_domain::spec::Fleet;
use serde_json::{Value as Json, json};

use super::{
    at, entries,
    file::{self, Editable},
    meaning,
    splices::Splicer,
};
use crate::{
    Needs,
    load::load_drafts,
    yaml::{Node, Value},
};

/// Each costs a parse of the whole file.
const MOST_KEYS: usize = 25;

pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

pub struct Draft<'a> {
    /// Its text and tree have the changes.
    pub file: Editable,
    env: Env<'a>,
    /// Those that were changed, as in `bots.ada.presence`.
    pub keys: Vec<String>,
    /// What the operator may not expect.
    pub notes: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn open(path: &Path, env: Env<'a>) -> Result<Self, String> {
        Ok(Self { file: Editable::open(path)?, env, keys: Vec::new(), notes: Vec::new() })
    }

    /// The fleet that it would give, with the warnings; or its first error.
    pub fn load(&self) -> Result<(Fleet, Vec<String>), String> {
        let drafts = [(self.file.path.clone(), self.file.encode(&self.file.text)?)];
        let loaded = load_drafts(&self.file.path, &drafts, self.env, Needs::Nothing);
        let error = loaded.diagnostics.iter().find(|it| it.is_error());
        let fleet = loaded.fleet.ok_or(error.map(|it| format!("{}; {}", it.message, it.remedy)).unwrap_or_default())?;
        Ok((fleet, loaded.diagnostics.into_iter().map(|warning| warning.message).collect()))
    }

    /// A lone item counts as a list of one.
    pub fn items(&self, way: &[&str]) -> Option<Vec<Json>> {
        at(&self.file.root, way).map(|node| match meaning(node) {
            Json::Array(items) => items,
            item => vec![item],
        })
    }

    pub fn is_map(&self, way: &[&str]) -> bool {
        at(&self.file.root, way).is_some_and(|node| matches!(node.value, Value::Map(_)))
    }

    /// Spells out an entry that is a lone value, which is short for `key`.
    pub fn expand(&mut self, way: &[&str], key: &str) -> Result<(), String> {
        let lone = at(&self.file.root, way).filter(|_| !self.is_map(way)).map(meaning);
        lone.map_or(Ok(()), |lone| self.change(way, Some(json!({ key: lone }))))
    }

    /// No `value` removes the key.
    pub fn set(&mut self, way: &[&str], value: Option<Json>) -> Result<(), String> {
        if at(&self.file.root, way).map(meaning) == value {
            return Ok(());
        }
        if self.keys.len() >= MOST_KEYS {
            return Err(format!("that would change over {MOST_KEYS} keys; name one bot, or edit the file by hand"));
        }
        self.keys.push(way.join("."));
        match value {
            // A key that is merged in from an anchor can only be overridden, and one with no value counts as absent.
            None => self.change(way, None).or_else(|_| self.change(way, Some(Json::Null))),
            value => self.change(way, value),
        }
    }

    fn change(&mut self, way: &[&str], value: Option<Json>) -> Result<(), String> {
        let (Editable { path, text, root, .. }, mut wanted) = (&self.file, meaning(&self.file.root));
        put(&mut wanted, way, value);
        let splices = Splicer::new(text).propose(root, way, &wanted);
        let edited = splices.into_iter().find_map(|(range, new)| {
            let text = [text.get(..range.start)?, &new, text.get(range.end..)?].concat();
            let root = file::parse(&text).ok().filter(|root| meaning(root) == wanted && !repeats(root, way))?;
            Some((text, root))
        });
        (self.file.text, self.file.root) = edited.ok_or_else(|| {
            let (key, name) = (way.join("."), path.display());
            format!("`{key}` in {name} cannot be changed alone, as when an anchor shares it; edit the file by hand")
        })?;
        Ok(())
    }
}

fn put(tree: &mut Json, way: &[&str], value: Option<Json>) {
    if !tree.is_object() {
        *tree = json!({});
    }
    let Some(keys) = tree.as_object_mut() else { return };
    match (way, value) {
        ([], _) => {}
        ([key], None) => drop(keys.remove(*key)),
        ([key], Some(value)) => drop(keys.insert((*key).into(), value)),
        ([key, rest @ ..], value) => put(keys.entry(*key).or_insert(Json::Null), rest, value),
    }
}

/// A meaning does not show that a key is there twice.
fn repeats(node: &Node, way: &[&str]) -> bool {
    let [key, rest @ ..] = way else { return false };
    let mut named = entries(node).iter().filter(|entry| entry.key == *key);
    named.next().is_some_and(|entry| repeats(&entry.node, rest)) || named.next().is_some()
}
