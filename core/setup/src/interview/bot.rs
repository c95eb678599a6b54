//! A bot's name and persona.

use greenroom_config::foreign::{is_plainly_a_variable, looks_secret};

use super::Interview;
use crate::{
    BotWishes,
    console::{self, tell},
    plan::Bot,
    saving::exists,
};

const FIRST_NAME: &str = "Ada";

impl Interview<'_> {
    /// `taken` are the token variables of the bots that the fleet has already.
    pub(super) async fn add_bot(
        &mut self,
        name: Option<&str>,
        wishes: &BotWishes,
        taken: &[&str],
    ) -> Result<(), String> {
        let default = if self.plan.bots.is_empty() && taken.is_empty() { FIRST_NAME } else { "" };
        let admit = |name: &str| self.admit(name, wishes, taken);
        let mut bot = match name {
            None if self.may_ask => console::ask_until("\nThe bot's name", default, admit).await?,
            name => admit(name.unwrap_or(default))?,
        };
        if bot.persona.is_none() {
            tell(&format!("{} keeps the persona in {}.", bot.name, self.project.persona_file(&bot).display()));
        } else if self.may_ask && self.wishes.persona.is_none() {
            let question =
                format!("Its persona, as in \"You are {}, a cheerful cook.\" (Enter for a plain one)", bot.name);
            let typed = console::ask_until(&question, "", check_persona).await?;
            bot.persona = Some(typed).filter(|typed| !typed.is_empty()).or(bot.persona);
        }
        self.plan.bots.push(bot);
        self.settle_token().await
    }

    /// Tried on the whole fleet, which may have a bot that answers to this name.
    fn admit(&self, name: &str, wishes: &BotWishes, taken: &[&str]) -> Result<Bot, String> {
        if looks_secret(name) {
            return Err("that looks like a token, and not like a bot's name".into());
        }
        let is_taken =
            |variable: &str| taken.contains(&variable) || self.plan.bots.iter().any(|it| it.token_env == variable);
        let mut bot = Bot::named(name, is_taken)?;
        if self.plan.bots.iter().any(|other| other.key == bot.key) {
            return Err(format!("there is a bot named {} already", bot.name));
        }
        if let Some(variable) = &wishes.token_env {
            bot.token_env = check_variable("--token-env", variable)?;
        }
        (bot.model, bot.channels) = (wishes.model.clone(), wishes.channels.clone());
        let file = self.project.persona_file(&bot);
        bot.persona = match (exists(&file), &self.wishes.persona) {
            (true, Some(_)) => {
                let file = file.display();
                return Err(format!("{file} exists, and `init` overwrites nothing; leave out --persona to keep it"));
            }
            (true, None) => None,
            (false, given) => given.as_deref().map(check_persona).transpose()?.or(bot.persona),
        };
        let mut trial = self.plan.clone();
        trial.bots.push(bot.clone());
        self.project.preview(&trial).map(|_| bot)
    }
}

/// The token is asked for next, and a persona is readable by all and goes to the model.
fn check_persona(text: &str) -> Result<String, String> {
    match text.split_whitespace().count() == 1 && looks_secret(text) {
        true => Err("that looks like a token, and not like a persona".into()),
        false => Ok(text.into()),
    }
}

pub(super) fn check_variable(flag: &str, name: &str) -> Result<String, String> {
    match is_plainly_a_variable(name) {
        true => Ok(name.into()),
        false => Err(format!("{flag} takes the name of a variable, in capitals, and never the secret itself")),
    }
}
