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

/// What `listed_name` would accept of some transcribed words, if anything.
pub fn from_transcript(words: &str) -> Option<String> {
    from_card(&words.replace(',', " "))
}

/// What `name` would accept of a card's name, if anything.
pub fn from_card(name: &str) -> Option<String> {
    let name = single_spaced(name.nfc().map(|c| if c.is_control() { ' ' } else { c }));
    (!fold(&name).is_empty() && name.chars().count() <= limits::NAME_CHARS).then_some(name)
}

pub fn check_key(key: &str, entry: &Field) {
    if !key.chars().all(|c| c.is_alphanumeric() || is_combining_mark(c) || "-_.".contains(c)) {
        let remedy = "use letters, digits, `-`, `_` and `.`, and give the full name under `name`";
        entry.report.error(entry.key_site(), format!("{} cannot be a bot's key", quoted(key)), remedy);
    }
}

/// For a name that is typed in commands, or that a `.` would make ambiguous.
pub fn check_plain(name: &str, entry: &Field, what: &str) {
    if name.starts_with('-') || !name.chars().all(|c| c.is_alphanumeric() || is_combining_mark(c) || "-_".contains(c)) {
        let remedy = "use letters, digits, `-` and `_`, and begin with a letter";
        entry.report.error(entry.key_site(), format!("{} cannot be {what}", quoted(name)), remedy);
    }
}

pub struct Names {
    /// By folded name.
    owners: HashMap<String, Owner>,
}

#[derive(Clone)]
pub enum Owner {
    Bot(String),
    Summons,
}

impl Names {
    pub fn new(summons: &[String]) -> Self {
        Self { owners: summons.iter().map(|phrase| (fold(phrase), Owner::Summons)).collect() }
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
            let taken = match self.take(bot, name) {
                Ok(is_new) => {
                    claimed.extend(is_new.then(|| name.into()));
                    continue;
                }
                Err(Owner::Bot(owner)) => format!("bots.{owner} and bots.{bot} both answer to {}", quoted(name)),
                Err(Owner::Summons) => {
                    format!("bots.{bot} answers to {}, which is a summons for every bot", quoted(name))
                }
            };
            report.error(site, taken, "give each bot names of its own; letter case and Unicode form do not count");
        }
        claimed
    }

    /// Like `claim`, but only warns: several bots may play one card, and a name is no reason to refuse a saved card.
    pub fn claim_free(&mut self, report: &Report, bot: &str, names: Vec<(String, Site)>) -> Vec<String> {
        let free = names.into_iter().filter(|(name, site)| {
            self.take(bot, name).unwrap_or_else(|owner| {
                let owner = if let Owner::Bot(key) = owner { format!("bots.{key}") } else { "every bot".into() };
                let message = format!("bots.{bot} does not answer to its card's {}, which wakes {owner}", quoted(name));
                report.warn(site.clone(), message, "call it by its key, or give it a `name` of its own");
                false
            })
        });
        free.map(|(name, _)| name).collect()
    }

    /// Gives `bot` one name, and says whether it is new to it; or else says who has it.
    pub fn take(&mut self, bot: &str, name: &str) -> Result<bool, Owner> {
        let folded = fold(name);
        match self.owners.get(&folded) {
            Some(Owner::Bot(owner)) if owner == bot => Ok(false),
            Some(owner) => Err(owner.clone()),
            None => Ok(self.owners.insert(folded, Owner::Bot(bot.into())).is_none()),
        }
    }

    pub fn is_free(&self, name: &str) -> bool {
        !self.owners.contains_key(&fold(name))
    }
}

/// Equal for names that read the same. The trip through upper case joins `ß` with `ss`, and `ς` with `σ`.
pub fn fold(name: &str) -> String {
    let letters = name.nfkd().filter(|c| !is_invisible(*c)).flat_map(char::to_lowercase).flat_map(char::to_uppercase);
    single_spaced(letters.nfkc())
}

pub fn single_spaced(letters: impl Iterator<Item = char>) -> String {
    letters.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}
