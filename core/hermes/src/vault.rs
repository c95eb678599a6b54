//! The fleet's `.env`: which variable holds each secret, and the lines to add to the file.

use std::{collections::BTreeMap, path::Path};

use greenroom_config::{
    Diagnostic, dotenv_line,
    foreign::{is_plainly_a_variable, parse_variables},
};
use greenroom_domain::Secret;

#[derive(Default)]
pub struct Vault {
    existing: BTreeMap<String, Secret>,
    /// One with no value is for the operator to fill in.
    added: Vec<(String, Option<Secret>)>,
}

impl Vault {
    /// `text` is what the file holds already. Its variables keep their values.
    pub fn new(path: &Path, text: &str) -> Result<Self, Vec<Diagnostic>> {
        let (existing, mut faults) = parse_variables(path, text);
        faults.retain(Diagnostic::is_error);
        if faults.is_empty() { Ok(Self { existing, added: Vec::new() }) } else { Err(faults) }
    }

    /// The variable that holds `value`: one that already does, or else the first of `wishes` that is free.
    pub(crate) fn keep(&mut self, wishes: &[&str], value: Option<Secret>) -> String {
        let holds_it = |(name, held): &(&String, Option<&Secret>)| {
            value.is_some() && *held == value.as_ref() && is_plainly_a_variable(name)
        };
        if let Some((name, _)) = self.all().find(holds_it) {
            return name.clone();
        }
        let spelled = wishes.iter().map(|wish| wish.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        let mut names = spelled.chain((1..).map(|number| format!("SECRET_{number}")));
        let is_free = |name: &String| is_plainly_a_variable(name) && self.all().all(|(taken, _)| taken != name);
        let name = names.find(is_free).unwrap_or_default();
        self.added.push((name.clone(), value));
        name
    }

    /// For a secret that the profile lacks. If the file has the variable already, that is taken to be it.
    pub(crate) fn reserve(&mut self, wish: &str, otherwise: &str) -> String {
        let is_there = self.existing.contains_key(wish) || self.added.contains(&(wish.into(), None));
        if is_there { wish.into() } else { self.keep(&[wish, otherwise], None) }
    }

    pub fn get(&self, name: &str) -> Option<&Secret> {
        self.all().find(|(variable, _)| *variable == name)?.1
    }

    pub fn new_lines(&self) -> Secret {
        let line =
            |(name, value): &(String, Option<Secret>)| dotenv_line(name, value.as_ref().map_or("", Secret::expose));
        Secret::new(self.added.iter().map(line).collect::<String>())
    }

    fn all(&self) -> impl Iterator<Item = (&String, Option<&Secret>)> {
        let added = self.added.iter().map(|(name, value)| (name, value.as_ref()));
        self.existing.iter().map(|(name, value)| (name, Some(value))).chain(added)
    }
}

/// What is left of a pasted secret, unless it is a stand-in such as `<your token>` or `${OTHER}`.
pub fn usable(secret: &str) -> Option<Secret> {
    let secret = secret.trim().trim_start_matches("Bot ").trim_start_matches("Bearer ").trim();
    let is_stand_in = secret.is_empty() || secret.starts_with('<') || secret.starts_with("${");
    (!is_stand_in && secret.bytes().all(|byte| byte.is_ascii_graphic())).then(|| Secret::new(secret))
}
