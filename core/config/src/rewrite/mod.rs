//! Changes one thing in the operator's file, and nothing else: a bot's inline `persona`, a setting, or a new bot.
//!
//! YAML has many ways to spell a value. So several edits are proposed, and only one is saved that parses to the old
//! tree with that change.

mod adding;
mod admitting;
mod draft;
mod edits;
mod extent;
mod file;
mod settings;
mod splices;

use std::path::Path;

use parking_lot::Mutex;
use serde_json::Value as Json;

use self::file::Editable;
pub use self::{
    adding::FleetFile,
    settings::{Rewritten, Setting, rewrite_setting},
};
use crate::{
    limits, save,
    sections::character_keys::{IDENTITY, looks_like_a_file},
    wording::quoted,
    yaml::{Entry, Node, Value},
};

/// Held from reading a file until it is saved.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// A bot that has no `persona` of its own gets one, so that what it shared with others stays as it is for them. Blocks.
pub fn rewrite_persona(fleet_file: &Path, bot: &str, text: &str) -> Result<(), String> {
    let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
    if text.len() as u64 > limits::PERSONA_BYTES {
        return Err(format!("the persona is over the size limit of {} MiB", limits::PERSONA_BYTES / limits::MIB));
    }
    if looks_like_a_file(&text) {
        return Err(format!("{} is a file's name, not a persona's text", quoted(&text)));
    }
    let _turn = ONE_AT_A_TIME.lock();
    let fleet = Editable::open(fleet_file)?;
    let entry = at(&fleet.root, &["bots", bot]);
    let entry = entry.ok_or_else(|| format!("{} has no bot {}", fleet_file.display(), quoted(bot)))?;
    // A lone path is short for `folder`.
    let Value::Scalar { text: folder, .. } = &at(entry, &["folder"]).unwrap_or(entry).value else {
        return rewrite(&fleet, &["bots", bot], &text);
    };
    if identity(entry).is_some() {
        return rewrite(&fleet, &["bots", bot], &text);
    }
    let folder = match Path::new(folder.trim()).strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => fleet_file.with_file_name(folder.trim()),
    };
    let (own, beside) = (Editable::open(&folder.join("bot.yaml"))?, folder.join("persona.md"));
    if identity(&own.root).is_none() && beside.exists() {
        return Err(format!("the persona of {bot} is in {}; edit that file", beside.display()));
    }
    rewrite(&own, &[], &text)
}

/// `way` leads to the bot's keys.
fn rewrite(file: &Editable, way: &[&str], text: &str) -> Result<(), String> {
    let name = file.path.display();
    let keys = at(&file.root, way);
    if let Some(key) = keys.and_then(identity).filter(|key| *key != "persona") {
        return Err(format!("{name} gives this bot a `{key}`, not an inline `persona`; edit that file"));
    }
    let mut wanted = meaning(&file.root);
    if let Some(Json::Object(keys)) = way.iter().try_fold(&mut wanted, |tree, key| tree.get_mut(key)) {
        keys.insert("persona".into(), text.into());
    }
    let mut proposed = edits::propose(&file.text, keys.map(entries).unwrap_or_default(), text).into_iter();
    let edited = proposed.find(|edited| file::parse(edited).is_ok_and(|root| meaning(&root) == wanted));
    let edited = edited.ok_or_else(|| {
        format!("the persona in {name} cannot be changed alone, as when an anchor shares it; edit the file by hand")
    })?;
    save::replace(&file.path, &file.encode(&edited)?).map_err(|error| format!("cannot write {name}: {error}"))
}

fn identity(keys: &Node) -> Option<&'static str> {
    IDENTITY.into_iter().find(|key| at(keys, &[key]).is_some())
}

fn entries(node: &Node) -> &[Entry] {
    if let Value::Map(entries) = &node.value { entries } else { &[] }
}

/// A key with no value counts as absent.
fn at<'a>(root: &'a Node, way: &[&str]) -> Option<&'a Node> {
    let step = |node: &'a Node, key: &&str| Some(&entries(node).iter().find(|entry| entry.key == *key)?.node);
    way.iter().try_fold(root, step).filter(|node| !matches!(node.value, Value::Null))
}

/// The tree without its positions.
fn meaning(node: &Node) -> Json {
    match &node.value {
        Value::Null => Json::Null,
        Value::Scalar { text, typed } => typed.clone().unwrap_or_else(|| text.as_str().into()),
        Value::List(nodes) => nodes.iter().map(meaning).collect(),
        Value::Map(entries) => entries.iter().map(|entry| (entry.key.clone(), meaning(&entry.node))).collect(),
    }
}
