//! Each bot's token. Two bots with one token would be one Discord account, answering twice.

use std::{collections::HashMap, path::PathBuf};

use greenroom_domain::Secret;

use crate::{
    Needs,
    report::Report,
    secrets::{EnvFile, Secrets, Variable},
};

/// Each map leads to the first bot that had the token.
#[derive(Default)]
pub struct Tokens {
    /// With the folder whose own `.env` gives the variable its meaning, if one does.
    variables: HashMap<(String, Option<PathBuf>), String>,
    values: HashMap<String, String>,
}

impl Tokens {
    pub fn claim(
        &mut self,
        report: &Report,
        secrets: &Secrets,
        bot: &str,
        variable: &Variable,
        own: Option<&EnvFile>,
    ) -> Option<Secret> {
        let rehearsing = secrets.needs == Needs::ModelKeys;
        let found = if rehearsing { None } else { secrets.require(variable, own) };
        // Until it is found elsewhere, a variable may yet come from the bot's own folder.
        let scope = own.filter(|_| found.as_ref().is_none_or(|found| found.own)).map(|file| file.path.clone());
        let token = found.map(|found| found.secret);

        let same_variable = self.variables.entry((variable.name.clone(), scope)).or_insert_with(|| bot.into());
        let same_value = token.as_ref().map(|it| self.values.entry(it.expose().into()).or_insert_with(|| bot.into()));
        let clash = match same_value {
            _ if same_variable != bot => {
                Some(format!("bots.{same_variable} and bots.{bot} use the same token variable"))
            }
            Some(other) if other != bot => Some(format!("bots.{other} and bots.{bot} have the same token")),
            _ => None,
        };
        if let Some(message) = clash {
            let remedy =
                "give each bot an application of its own in Discord's developer portal, and a variable of its own";
            report.error(variable.site.clone(), message, remedy);
        }
        if rehearsing { Some(Secret::new(format!("rehearsal.{bot}"))) } else { token }
    }
}
