//! The top-level keys for the ways in which operators reach a fleet: `dashboard` and `slash`.

use greenroom_domain::spec::{Fleet, SlashSpec};

use super::channels::declared_bot;
use crate::read::{Field, Table};

pub fn apply(table: &Table, bots: &[&str], fleet: &mut Fleet) {
    if let Some(dashboard) = table.get("dashboard").map(Field::table) {
        dashboard.set_some("url", &mut fleet.dashboard_url, Field::base_url);
    }
    table.set("slash", &mut fleet.slash, |field| slash(field, bots));
}

fn slash(field: &Field, bots: &[&str]) -> Option<Option<SlashSpec>> {
    if field.is_map() {
        let table = field.table();
        let bot = table.read("bot", |field| declared_bot(field, bots));
        Some(Some(SlashSpec { bot }))
    } else if field.is_on() || field.is_off() {
        Some(field.is_on().then(SlashSpec::default))
    } else {
        field.refuse("must be `on`, `off` or a map", "to choose the bot that has the commands, write `{ bot: NAME }`")
    }
}
