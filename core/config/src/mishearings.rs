//! `mishearings.yaml`, beside the fleet's file: for each bot, what speech-to-text was seen to make of its name.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use greenroom_domain::BotKey;
use serde_json::json;

use crate::{
    Diagnostic, limits,
    read::YamlFile,
    report::{Document, Report, Site},
    save,
    sections::names,
};

pub(crate) const FILE: &str = "mishearings.yaml";

const HEADING: &str =
    "# What each bot's name gets misheard as. These phrases wake it, as those under its `voice.wake` do.
# `greenroom voice calibrate` adds to this file. It keeps the phrases that you add, but not your comments.
";

pub(crate) struct Entry {
    pub bot: String,
    pub site: Site,
    pub phrases: Vec<(String, Site)>,
}

type Lists = Vec<(String, Vec<String>)>;

/// Adds `learned` to the file beside `fleet_file`, in one step, and gives its path. Blocks.
///
/// Commas become spaces, and a phrase that is blank or too long for a name is left out. With nothing new, nothing is
/// written. A file that has a fault is never overwritten.
pub fn add_mishearings(fleet_file: &Path, learned: &BTreeMap<BotKey, Vec<String>>) -> Result<PathBuf, String> {
    let path = fleet_file.with_file_name(FILE);
    let refusal = |why: &str, cause: String| format!("{} was left as it is, since {why}:\n{cause}", path.display());
    let before = checked(|report| read(report, &path)).map_err(|it| refusal("it must be corrected or removed", it))?;
    let after = merged(before.clone(), learned);
    if after == before {
        return Ok(path);
    }
    // What a load would refuse must never be written, or the fleet could not start.
    let unloadable = |cause| refusal("it would no longer load", cause);
    let text = render(&after);
    if text.len() as u64 > limits::YAML_BYTES {
        return Err(unloadable(format!("it would pass {} MiB; remove some phrases", limits::YAML_BYTES / limits::MIB)));
    }
    let document = Arc::new(Document { path: path.clone(), text: text.clone() });
    checked(|report| entries(report, YamlFile::parse(report, document))).map_err(unloadable)?;
    match save::replace(&path, text.as_bytes()) {
        Ok(()) => Ok(path),
        Err(error) => Err(format!("cannot write {}: {error}; check its folder and the permissions", path.display())),
    }
}

/// None if the file is absent or empty.
pub(crate) fn read(report: &Report, path: &Path) -> Vec<Entry> {
    entries(report, YamlFile::open_optional(report, path))
}

fn entries(report: &Report, file: Option<YamlFile>) -> Vec<Entry> {
    let Some(file) = file else { return Vec::new() };
    let named = file.root_as(report, "mishearings").named_entries();
    let entries = named.into_iter().map(|(bot, field)| Entry {
        bot: bot.into(),
        site: field.key_site(),
        phrases: field.list(|item| Some((names::listed_name(item)?, item.site()))),
    });
    entries.collect()
}

/// What `read` finds, or all its errors as the operator sees them.
fn checked(read: impl FnOnce(&Report) -> Vec<Entry>) -> Result<Lists, String> {
    let report = Report::default();
    let entries = read(&report);
    let errors: Vec<_> = report.finish().0.iter().filter(|it| it.is_error()).map(Diagnostic::to_string).collect();
    let list = |entry: Entry| (entry.bot, entry.phrases.into_iter().map(|(phrase, _)| phrase).collect());
    if errors.is_empty() { Ok(entries.into_iter().map(list).collect()) } else { Err(errors.join("\n")) }
}

fn merged(mut lists: Lists, learned: &BTreeMap<BotKey, Vec<String>>) -> Lists {
    for (bot, heard) in learned {
        let list = lists.iter_mut().find(|(key, _)| key == bot.as_str()).map(|(_, phrases)| phrases);
        let mut known: HashSet<_> = list.iter().flat_map(|it| it.iter()).map(|phrase| names::fold(phrase)).collect();
        let new: Vec<_> = heard
            .iter()
            .filter_map(|it| names::from_transcript(it))
            .filter(|it| known.insert(names::fold(it)))
            .collect();
        match list {
            Some(phrases) => phrases.extend(new),
            None if new.is_empty() => {}
            None => lists.push((bot.to_string(), new)),
        }
    }
    lists
}

/// A JSON string is a YAML one too, and in quotes no phrase can read as `null` or a comment.
fn render(lists: &Lists) -> String {
    let entry = |(bot, phrases): &(String, Vec<String>)| {
        let items: String = phrases.iter().map(|phrase| format!("  - {}\n", json!(phrase))).collect();
        format!("{}:\n{items}", json!(bot))
    };
    [HEADING.into()].into_iter().chain(lists.iter().map(entry)).collect()
}
