//! `shell`: the operators' commands and scripts.

use std::time::Duration;

use greenroom_domain::spec::{Fleet, Launch, ShellSpec};

use super::{
    access,
    bot_keys::Context,
    children::{self, Variables},
    names,
};
use crate::{read::Field, wording::quoted};

/// After a `!`, these mean something else already.
const RESERVED: [&str; 12] =
    ["agents", "agent", "cancel", "new", "enter", "exit", "q", "undo", "stop", "regenerate", "regen", "probe"];
const TIMEOUT: Duration = Duration::from_secs(30);
const OUTPUT_BYTES: usize = 16 << 10;

/// Absent unless it names a channel. The fleet has its bots by now.
pub fn read(section: &Field, context: Context, fleet: &Fleet) -> Option<ShellSpec> {
    if section.is_off() {
        return None;
    }
    if section.is_on() {
        return section.refuse("must name its channels", "write `shell: { channels: [NAME] }`");
    }
    let (table, secrets) = (section.table(), context.secrets);
    let named = table.get("channels").map(Field::items).unwrap_or_default();
    let bot = table.read("bot", |field| context.roster.bot(field));
    let channel = |item: &Field| {
        let id = context.channels.resolve(item)?;
        match bot.as_ref().and_then(|key| fleet.bot(key)) {
            Some(bot) => access::check_serves(item.report, &item.site(), bot, id),
            None if fleet.bots.iter().any(|bot| access::serves(bot, id)) => {}
            None => item.complain("names a channel that no bot is in", "add it to a bot's `channels`"),
        }
        Some(id)
    };
    let channels: Vec<_> = named.iter().filter_map(channel).collect();

    let env = Variables::read(&table, secrets).resolve(secrets, !named.is_empty());
    let usual = Launch { command: vec!["sh".into(), "-c".into()], folder: children::folder(section, &table), env };
    let launch = |field: &Field| {
        Some(Launch { env: usual.env.clone(), ..children::launch(field, usual.folder.clone(), secrets)? })
    };
    let script = |(name, field): (&str, Field)| {
        names::check_plain(name, &field, "a script's name");
        if RESERVED.iter().any(|word| word.eq_ignore_ascii_case(name)) {
            let message = format!("{} is a command of Greenroom's own", quoted(&format!("!{name}")));
            field.report.error(field.key_site(), message, "give the script another name");
        }
        Some((name.to_owned(), launch(&field)?))
    };
    let scripts = table.get("scripts").map(Field::named_entries).unwrap_or_default();
    let has_scripts = !scripts.is_empty();
    let shell = ShellSpec {
        channels,
        bot,
        launch: table.read("program", launch).unwrap_or_else(|| usual.clone()),
        commands: table.read("commands", Field::flag).unwrap_or(true),
        scripts: scripts.into_iter().filter_map(script).collect(),
        timeout: table.read("timeout", Field::duration).unwrap_or(TIMEOUT),
        output_bytes: table.read("output_size", Field::text_size).unwrap_or(OUTPUT_BYTES),
    };
    let warn = |message: &str, remedy: &str| section.report.warn(section.key_site(), message, remedy);
    if named.is_empty() {
        if !table.accounts_for("channels") {
            warn("shell is off, since it names no channel", "list those in which it may run under `channels`");
        }
    } else if fleet.operators.is_empty() {
        warn("shell may be used by nobody", "list your Discord id under `operators`");
    } else if !shell.commands && !has_scripts {
        warn("shell has nothing to run", "add `scripts`, or remove `commands: false`");
    }
    (!shell.channels.is_empty()).then_some(shell)
}
