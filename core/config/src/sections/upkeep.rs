//! The top-level keys that keep a fleet in order: `backfill`, `retention`, `watchdogs` and `turn_log`.

use std::path::PathBuf;

use greenroom_domain::spec::Fleet;

use crate::{
    read::{Field, Table},
    sources::absolute,
};

pub fn apply(table: &Table, fleet: &mut Fleet) {
    table.set("backfill", &mut fleet.backfill, Field::duration_or_zero);
    table.set_some("turn_log", &mut fleet.turn_log, |field| log_file(field, "turns.jsonl"));
    if let Some(retention) = table.get("retention").map(Field::table) {
        retention.set("decisions", &mut fleet.retention.decisions, |field| match field.age()? {
            age if age < fleet.backfill => field.refuse(
                format!("is shorter than `backfill`, which is {}", humantime::format_duration(fleet.backfill)),
                "lengthen it, or shorten `backfill`: a message whose decision is gone could be answered again",
            ),
            age => Some(age),
        });
        retention.set("max_messages", &mut fleet.retention.max_messages, Field::count);
        retention.set_some("history", &mut fleet.retention.history, Field::age);
        retention.set("traffic", &mut fleet.retention.traffic, |field| match field.is_word("off") {
            true => Some(None),
            false => field.age().map(Some),
        });
    }
    if let Some(watchdogs) = table.get("watchdogs").map(Field::table) {
        watchdogs.set("probe_every", &mut fleet.watchdogs.probe_every, Field::duration);
        watchdogs.set("stuck_after", &mut fleet.watchdogs.stuck_after, Field::duration);
        watchdogs.set("cooldown", &mut fleet.watchdogs.cooldown, Field::duration_or_zero);
    }
}

pub fn log_file(field: &Field, example: &str) -> Option<PathBuf> {
    if matches!(field.word()?.to_ascii_lowercase().as_str(), "true" | "false" | "yes" | "no" | "on" | "off" | "none") {
        return field.refuse("must be a file's path", format!("write one such as `data/{example}`, or remove the key"));
    }
    // Not put on record, or each line of the log would count as a change to the configuration.
    match field.path()? {
        path if path.is_dir() => field.refuse("names a folder", format!("add a file's name, such as `{example}`")),
        path => Some(absolute(&path)),
    }
}
