//! A bot's `skills`: folders with a `SKILL.md`, which is YAML front matter and then Markdown.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use greenroom_domain::spec::Skill;

use super::names;
use crate::{
    limits,
    read::{Field, YamlFile},
    report::{Document, Report, Site},
    sources::{ReadError, absolute},
    wording::quoted,
};

const FILE: &str = "SKILL.md";
const DESCRIPTION_CHARS: usize = 1024;

pub fn read(field: &Field) -> Vec<Skill> {
    let mut skills = Vec::<Skill>::new();
    for item in field.items() {
        for folder in folders(&item).unwrap_or_default() {
            if skills.len() == limits::SKILLS {
                field.complain(format!("is over the limit of {} skills", limits::SKILLS), "list fewer folders");
                return skills;
            }
            let Some(skill) = open(field.report, &folder) else { continue };
            match skills.iter().find(|other| other.name == skill.name) {
                None => skills.push(skill),
                Some(other) if other.folder == skill.folder => {}
                Some(other) => item.complain(
                    format!("has a second skill called {}; the first is in {}", skill.name, other.folder.display()),
                    "rename one of the two, or leave it out",
                ),
            }
        }
    }
    skills
}

/// The skill that `item` names, or those in the folder that it names.
fn folders(item: &Field) -> Option<Vec<PathBuf>> {
    let (files, path) = (&item.report.files, item.path()?);
    let path = if path.ends_with(FILE) { path.parent()?.into() } else { path };
    if !files.is_folder(&path) {
        let remedy = "give a folder with a `SKILL.md`, or a folder of such folders, starting from this file's folder";
        return item.refuse(format!("names {}, which is not a folder", quoted(item.word()?)), remedy);
    }
    if files.bytes(&path.join(FILE), limits::SKILL_BYTES) != Err(ReadError::Missing) {
        return Some(vec![path]);
    }
    let inside = files.folders_holding(&path, FILE).map_or_else(|error| item.unreadable(&error), Some)?;
    if inside.is_empty() {
        let message = format!("{} names a folder with no skill in it", item.key);
        item.report.warn(item.site(), message, "give each skill a folder there, with a `SKILL.md` in it");
    }
    Some(inside)
}

fn open(report: &Report, folder: &Path) -> Option<Skill> {
    let path = folder.join(FILE);
    let text = report.files.text(&path, limits::SKILL_BYTES).inspect_err(|it| report.unreadable(&path, it)).ok()?;
    let (front, body) = split(&text)
        .inspect_err(|(message, remedy)| report.error(Site::line(&path, 1), format!("{FILE} {message}"), *remedy))
        .ok()?;
    let file = YamlFile::parse(report, Arc::new(Document { path: path.clone(), text: front.into() }))?;
    let table = file.root(report).table();
    let folder = absolute(folder);
    let expected = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name = table.require("name", "add the name of the skill's folder").and_then(|field| name(field, &expected));
    let description = table.require("description", "say what the skill does, and when to use it").and_then(description);
    // Other programs keep keys of their own here.
    table.ignore_rest();
    if body.is_empty() {
        report.warn(Site::file(&path), format!("{FILE} has no instructions"), "write them after the front matter");
    }
    Some(Skill { name: name?, description: description?, body: body.into(), folder })
}

/// The front matter keeps its opening line, so that its lines have the file's numbers.
fn split(text: &str) -> Result<(&str, &str), (&'static str, &'static str)> {
    const REMEDY: &str = "begin with a line `---`, then `name:` and `description:`, then another line `---`";
    let opened = text.trim_start().split_once('\n').filter(|(line, _)| line.trim_end() == "---");
    let (_, inside) = opened.ok_or(("has no front matter", REMEDY))?;
    let mut at = text.len() - inside.len();
    for line in inside.split_inclusive('\n') {
        if matches!(line.trim_end(), "---" | "...") {
            return Ok((&text[..at], text[at + line.len()..].trim()));
        }
        at += line.len();
    }
    Err(("has front matter that is never closed", "end it with a line `---`"))
}

fn name(field: &Field, folder: &str) -> Option<String> {
    let name = field.word()?;
    let is_part = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
    if name.chars().count() > limits::NAME_CHARS || !name.split('-').all(is_part) {
        let remedy = "use up to 64 small letters, digits and single hyphens, as in `release-notes`";
        return field.refuse("cannot be a skill's name", remedy);
    }
    if name != folder && !folder.is_empty() {
        let message = format!("the skill {} is in a folder called {}", quoted(name), quoted(folder));
        field.report.warn(field.site(), message, "give both the same name, as other programs demand");
    }
    Some(name.into())
}

fn description(field: &Field) -> Option<String> {
    match names::single_spaced(field.text()?.chars()) {
        text if text.is_empty() => field.refuse("is blank", "say what the skill does, and when to use it"),
        text if text.chars().count() > DESCRIPTION_CHARS => field.refuse(
            format!("is over the limit of {DESCRIPTION_CHARS} characters"),
            "move the details below the front matter: a description is part of every prompt",
        ),
        text => Some(text),
    }
}
