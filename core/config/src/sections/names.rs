//! What bots answer to. No name may wake two of them.

use std::collections::HashMap;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::{
    limits,
    read::Field,
    report::{Report, Site},
    wording::{is_invisible, quoted},
};

/// Composed and with single spaces, as people type it in a chat.
pub fn name(field: &Field) -> Option<String> {
    match field.word()? {
        text if fold(text).is_empty() => field.refuse("is blank", "give it a value, or remove it"),
        text if text.chars().count() > limits::NAME_CHARS => {
            field.refuse(format!("is over the limit of {} characters", limits::NAME_CHARS), "shorten it")
        }
        text => Some(single_spaced(text.nfc())),
    }
}

/// An alias or a summons.
pub fn listed_name(field: &Field) -> Option<String> {
    match name(field)? {
        name if name.contains(',') => field.refuse("has a comma in it", "give one name, or a list as in `[one, two]`"),
        name => Some(name),
    }
}

pub fn check_key(key: &str, entry: &Field) {
    if !key.chars().all(|c| c.is_alphanumeric() || is_combining_mark(c) || "-_.".contains(c)) {
        let remedy = "use letters, digits, `-`, `_` and `.`, and give the full name under `name`";
        entry.report.error(entry.key_site(), format!("{} cannot be a bot's key", quoted(key)), remedy);
    }
}

pub struct Names {
    /// By folded name: the key of the bot that has it, or none for a summons.
    owners: HashMap<String, Option<String>>,
}

impl Names {
    pub fn new(summons: &[String]) -> Self {
        Self { owners: summons.iter().map(|phrase| (fold(phrase), None)).collect() }
    }

    /// Gives `bot` the names that are free, without repeats, and reports the rest.
    pub fn claim<'a>(
        &mut self,
        report: &Report,
        bot: &str,
        names: impl Iterator<Item = (&'a str, Site)>,
    ) -> Vec<String> {
        let mut claimed = Vec::new();
        for (name, site) in names {
            let folded = fold(name);
            let taken = match self.owners.get(&folded) {
                Some(Some(owner)) if owner == bot => continue,
                Some(Some(owner)) => format!("bots.{owner} and bots.{bot} both answer to {}", quoted(name)),
                Some(None) => format!("bots.{bot} answers to {}, which is a summons for every bot", quoted(name)),
                None => {
                    self.owners.insert(folded, Some(bot.into()));
                    claimed.push(name.into());
                    continue;
                }
            };
            report.error(site, taken, "give each bot names of its own; letter case and Unicode form do not count");
        }
        claimed
    }
}

/// Equal for names that read the same. The trip through upper case joins `ß` with `ss`, and `ς` with `σ`.
fn fold(name: &str) -> String {
    let letters = name.nfkd().filter(|c| !is_invisible(*c)).flat_map(char::to_lowercase).flat_map(char::to_uppercase);
    single_spaced(letters.nfkc())
}

fn single_spaced(letters: impl Iterator<Item = char>) -> String {
    letters.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}
