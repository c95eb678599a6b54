//! A bot's token: read without echo, tried on Discord, and followed by the bot's invitation.

use std::time::Duration;

use greenroom_domain::{
    Secret,
    ports::{Login, SendError, Surveyor},
    spec::{BotSpec, Fleet},
};
use tokio::time::timeout;

use super::Interview;
use crate::{
    console::{self, tell},
    next_steps::{PORTAL, invite},
};

const ANSWER_WITHIN: Duration = Duration::from_secs(15);

impl Interview<'_> {
    /// For the plan's last bot.
    pub(super) async fn settle_token(&mut self) -> Result<(), String> {
        let Some(variable) = self.plan.bots.last().map(|bot| bot.token_env.clone()) else { return Ok(()) };
        let (env, is_piped) = (self.project.env_file(), self.wishes.tokens_on_stdin);
        if self.project.variable(&variable)?.is_some() {
            if is_piped {
                return Err(format!(
                    "{variable} is set already, and `init` overwrites nothing; leave out --token-stdin"
                ));
            }
            tell(&format!("{variable} is set already, and stays as it is."));
            return self.try_token(None).await.or_else(|fault| {
                tell(&fault);
                Ok(())
            });
        }
        if let Err(fault) = self.check_env_file(&variable) {
            if is_piped {
                return Err(fault);
            }
            tell(&fault);
            return Ok(());
        }
        if is_piped {
            let token = console::secret(&format!("{variable} (not shown)")).await?;
            let token = token.ok_or_else(|| format!("standard input has no line with the token for {variable}"))?;
            return self.try_token(Some(token)).await;
        }
        if self.may_ask {
            tell(&format!("\nAt {PORTAL} choose New Application. Under Bot, turn on Message"));
            tell(&format!("Content Intent and choose Reset Token. The token is saved in {}.", env.display()));
            while let Some(token) = console::secret("Token (not shown; Enter to add it later)").await? {
                match self.try_token(Some(token)).await {
                    Ok(()) => break,
                    Err(fault) => tell(&format!("{fault}\nThat one is not saved, so paste the new one here.")),
                }
            }
        }
        Ok(())
    }

    /// What a link leads to may be shared with others, or be anything at all.
    pub(super) fn check_env_file(&self, variable: &str) -> Result<(), String> {
        let env = self.project.env_file();
        match env.symlink_metadata() {
            Ok(found) if !found.is_file() => Err(format!(
                "{} is a link or a folder, which `init` leaves alone; set {variable} yourself",
                env.display()
            )),
            _ => Ok(()),
        }
    }

    /// A `typed` one joins the plan, unless it is refused. Discord being out of reach is no refusal.
    async fn try_token(&mut self, typed: Option<Secret>) -> Result<(), String> {
        let mut plan = self.plan.clone();
        let Some(variable) = plan.bots.last().map(|bot| bot.token_env.clone()) else { return Ok(()) };
        plan.secrets.extend(typed.map(|token| (variable.clone(), token)));
        let fleet = self.project.preview(&plan)?;
        let Some(bot) = plan.bots.last_mut() else { return Ok(()) };
        let Some(spec) = fleet.bot(&bot.key.as_str().into()) else { return Ok(()) };
        // As the fleet reads it, without the quotes or the "Bot " that were pasted along.
        plan.secrets.entry(variable).and_modify(|token| *token = spec.token.clone());
        match patiently(self.surveyor(&fleet, spec).account()).await {
            Ok(account) => {
                tell(&format!("Discord knows {} as {}.", bot.name, account.name));
                if self.may_ask {
                    tell(&format!("Invite it to your server:\n  {}", invite(&fleet, spec, Some(&account))));
                }
                bot.account = Some(account);
            }
            Err(SendError::Unavailable(why)) => tell(&format!("The token is kept, but was not tried: {why}")),
            Err(refusal) => return Err(refusal.to_string()),
        }
        self.plan = plan;
        Ok(())
    }

    pub(super) fn surveyor(&self, fleet: &Fleet, bot: &BotSpec) -> Box<dyn Surveyor> {
        self.discord.surveyor(Login {
            api_url: fleet.api_url.clone(),
            token_env: bot.token_env.clone(),
            token: bot.token.clone(),
            message_content: bot.message_content,
        })
    }
}

pub(super) async fn patiently<T>(question: impl Future<Output = Result<T, SendError>>) -> Result<T, SendError> {
    let late = |_| Err(SendError::Unavailable(format!("Discord did not answer within {ANSWER_WITHIN:?}")));
    timeout(ANSWER_WITHIN, question).await.unwrap_or_else(late)
}
