//! From an invocation to its responses, within Discord's deadlines.

use std::{sync::Arc, time::Duration};

use greenroom_domain::ports::{CommandResponse, DiscordLink, Invocation, SendError};
use tokio::time::timeout;

use crate::{
    Desk, catalog, commands,
    request::{Answer, Refusal, Request},
    suggest, text,
};

/// Discord allows three seconds, the way there and back included.
const SUGGEST_WITHIN: Duration = Duration::from_secs(2);
const FINISH_WITHIN: Duration = Duration::from_secs(120);

pub async fn serve(desk: &Desk, link: &Arc<dyn DiscordLink>, invocation: &Invocation) {
    let Some(control) = desk.backstage.control() else { return };
    let (fleet, redactor) = (desk.backstage.fleet(), desk.backstage.redactor());
    let request = Request { desk, invocation, link, fleet, redactor, control };
    let served = match &invocation.typing {
        Some(option) => request.offer(option).await,
        None => request.obey().await,
    };
    if let Err(error) = served {
        tracing::warn!(command = invocation.command, %error, "Discord did not take the response to a command");
    }
}

impl Request<'_> {
    fn is_permitted(&self) -> bool {
        self.is_operator() || catalog::is_open(&self.invocation.command)
    }

    async fn offer(&self, option: &str) -> Result<(), SendError> {
        let found = async { if self.is_permitted() { suggest::suggestions(self, option).await } else { Vec::new() } };
        self.respond(CommandResponse::Suggest(timeout(SUGGEST_WITHIN, found).await.unwrap_or_default())).await
    }

    /// Nothing is done unless Discord takes the deferral. It takes only one, so a command that a resumed session
    /// delivers again is not carried out again.
    async fn obey(&self) -> Result<(), SendError> {
        let answer = match self.respond(CommandResponse::Defer).await {
            Ok(()) if !self.is_permitted() => Err("only an operator can use this command".into()),
            Ok(()) => self.carry_out().await,
            // The deferral may have shown all the same.
            Err(SendError::Unavailable(_)) => {
                Err("Discord did not confirm the command, so nothing was done; try again".into())
            }
            Err(refusal) => return Err(refusal),
        };
        let answer = answer.unwrap_or_else(|refusal| self.excuse(refusal));
        for (number, page) in text::pages(&self.desk.backstage.redactor(), &answer).into_iter().enumerate() {
            self.respond(if number == 0 { CommandResponse::Answer(page) } else { CommandResponse::FollowUp(page) })
                .await?;
        }
        Ok(())
    }

    async fn carry_out(&self) -> Answer {
        // Its options are left out, since they may hold what is private.
        tracing::info!(command = self.invocation.command, by = %self.invocation.by.id(), "a slash command was given");
        let late = |_| Err("that is taking too long, and may or may not have been done; see /status".into());
        timeout(FINISH_WITHIN, commands::run(self)).await.unwrap_or_else(late)
    }

    fn excuse(&self, refusal: Refusal) -> String {
        let why = match refusal {
            Refusal::Because(why) => why,
            Refusal::Store(error) if self.is_operator() => error.to_string(),
            Refusal::Store(_) => "the store is not available; try again later".into(),
        };
        // Backticks are left, since the fleet's errors mark keys with them.
        format!("⚠️ {}.", self.quote(why.trim_end_matches('.'), 1500).replace("\\`", "`").replace("\\_", "_"))
    }

    async fn respond(&self, response: CommandResponse) -> Result<(), SendError> {
        self.link.respond_to_command(self.invocation, response).await
    }
}
