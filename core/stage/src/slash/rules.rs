//! What Discord demands of a list of commands, and of suggestions.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use serde_json::Value;

use super::{ON_MESSAGE, ON_USER, TYPED};

pub const SUBCOMMAND: u64 = 1;
pub const GROUP: u64 = 2;
pub const TEXT: u64 = 3;
pub const INTEGER: u64 = 4;
pub const SWITCH: u64 = 5;
pub const USER: u64 = 6;
pub const CHANNEL: u64 = 7;
pub const NUMBER: u64 = 10;
const ATTACHMENT: u64 = 11;

pub const TEXT_LIMIT: u64 = 6000;
const LIST_LIMIT: usize = 25;
/// Of all the names, descriptions and values in one command.
const SIZE_LIMIT: usize = 8000;

/// The field, and what is wrong with it.
pub type Fault = (&'static str, String);

pub fn kind(command: &Value) -> u64 {
    command["type"].as_u64().unwrap_or(TYPED)
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn check_commands(commands: &[Value]) -> Result<(), Fault> {
    let names: HashSet<_> = commands.iter().map(|command| (kind(command), command["name"].as_str())).collect();
    require("name", names.len() == commands.len(), "Application command names must be unique")?;
    commands.iter().try_for_each(check_command)
}

/// Whether there are more of some type than an application may have.
pub fn are_too_many(commands: &[Value]) -> bool {
    let limits = [(TYPED, 100), (ON_USER, 15), (ON_MESSAGE, 15)];
    limits.into_iter().any(|(wanted, limit)| commands.iter().filter(|it| kind(it) == wanted).count() > limit)
}

pub fn check_choices(choices: &Value) -> Result<(), Fault> {
    list("choices", choices)?.iter().try_for_each(|choice| {
        text("name", &choice["name"], 1..=100)?;
        if choice["value"].is_number() { Ok(()) } else { text("value", &choice["value"], 1..=100).map(drop) }
    })
}

fn check_command(command: &Value) -> Result<(), Fault> {
    for (field, most) in [("contexts", 2), ("integration_types", 1)] {
        let are_known = list(field, &command[field])?.iter().all(|it| it.as_u64().is_some_and(|it| it <= most));
        require(field, are_known, "Must hold known values.")?;
    }
    match kind(command) {
        TYPED => check_naming(command).and_then(|()| check_options(&command["options"], None))?,
        ON_USER | ON_MESSAGE => {
            text("name", &command["name"], 1..=32)?;
            let is_bare = command["description"].as_str().is_none_or(str::is_empty);
            require("description", is_bare, "Context menu commands cannot have description")?;
            require("options", items(&command["options"]).is_empty(), "Context menu commands cannot have options")?;
        }
        _ => return Err(("type", "Must be 1, 2 or 3.".into())),
    }
    require("options", size(command) <= SIZE_LIMIT, "Command exceeds maximum size (8000)")
}

/// `within` is the type of the option that holds them.
fn check_options(options: &Value, within: Option<u64>) -> Result<(), Fault> {
    let options = list("options", options)?;
    let names: HashSet<_> = options.iter().map(|option| option["name"].as_str()).collect();
    require("name", names.len() == options.len(), "Option names must be unique")?;
    let is_ordered = options.is_sorted_by_key(|option| option["required"] != true);
    require("required", is_ordered, "Required options must be placed before non-required options")?;
    let nests = |option: &Value| matches!(option["type"].as_u64(), Some(SUBCOMMAND | GROUP));
    let allowed = match within {
        None if options.iter().any(nests) => SUBCOMMAND..=GROUP,
        Some(GROUP) => SUBCOMMAND..=SUBCOMMAND,
        None | Some(SUBCOMMAND) => TEXT..=ATTACHMENT,
        Some(_) => return require("options", options.is_empty(), "Only a subcommand or a group has options."),
    };
    for option in options {
        let kind = option["type"].as_u64().unwrap_or(0);
        require("type", allowed.contains(&kind), "An option of this type cannot stand here.")?;
        check_naming(option)?;
        check_bounds(option, kind)?;
        check_options(&option["options"], Some(kind))?;
    }
    Ok(())
}

fn check_bounds(option: &Value, kind: u64) -> Result<(), Fault> {
    check_choices(&option["choices"])?;
    let (has_choices, suggests) = (!items(&option["choices"]).is_empty(), option["autocomplete"] == true);
    require("autocomplete", !(has_choices && suggests), "Cannot be set together with choices.")?;
    let is_listable = matches!(kind, TEXT | INTEGER | NUMBER);
    require("choices", is_listable || !(has_choices || suggests), "Only for text and numbers.")?;
    require("required", kind > GROUP || option["required"] != true, "Not for a subcommand or a group.")?;
    for (field, least) in [("min_length", 0), ("max_length", 1)] {
        let fits = kind == TEXT && option[field].as_u64().is_some_and(|it| (least..=TEXT_LIMIT).contains(&it));
        require(field, fits || option[field].is_null(), "Only for text, and at most 6000.")?;
    }
    for field in ["min_value", "max_value"] {
        require(field, matches!(kind, INTEGER | NUMBER) || option[field].is_null(), "Only for numbers.")?;
    }
    require("channel_types", kind == CHANNEL || items(&option["channel_types"]).is_empty(), "Only for channels.")
}

fn check_naming(named: &Value) -> Result<(), Fault> {
    let is_allowed = |c: char| (c.is_alphanumeric() && !c.is_uppercase()) || "-_'".contains(c);
    require("name", text("name", &named["name"], 1..=32)?.chars().all(is_allowed), "Command name is invalid")?;
    text("description", &named["description"], 1..=100).map(drop)
}

fn size(part: &Value) -> usize {
    let texts = ["name", "description", "value"].into_iter().filter_map(|field| part[field].as_str());
    let inner = items(&part["options"]).iter().chain(items(&part["choices"]));
    texts.map(|text| text.chars().count()).chain(inner.map(size)).sum()
}

fn text<'a>(field: &'static str, value: &'a Value, length: RangeInclusive<usize>) -> Result<&'a str, Fault> {
    let fitting = value.as_str().filter(|text| length.contains(&text.chars().count()));
    fitting.ok_or_else(|| (field, format!("Must be between {} and {} in length.", length.start(), length.end())))
}

fn list<'a>(field: &'static str, value: &'a Value) -> Result<&'a [Value], Fault> {
    let fits = (value.is_null() || value.is_array()) && items(value).len() <= LIST_LIMIT;
    require(field, fits, "Must be a list of 25 or fewer.").map(|()| items(value))
}

fn require(field: &'static str, holds: bool, message: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err((field, message.into())) }
}
