//! One request to Discord about an account's commands, made by the node that holds its bot.

use greenroom_domain::{
    BotKey, UserId,
    ports::{DiscordLink, SendError},
};
use greenroom_turn::{Backstage, Peer};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    NAME, catalog,
    peers::{self, Question},
};

#[derive(Serialize, Deserialize)]
pub struct Replacement {
    pub bot: BotKey,
    pub account: UserId,
    pub old: Vec<String>,
    /// Whether the catalog takes their place.
    pub registers: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Failure {
    cause: String,
    is_passing: bool,
}

impl Replacement {
    /// `link` is this node's to the bot, which may have left the file.
    pub(super) async fn make(self, backstage: &dyn Backstage, link: &dyn DiscordLink) -> Result<(), SendError> {
        let holder = Peer::HolderOf(self.bot.clone());
        if backstage.is(&holder) || backstage.fleet().bot(&self.bot).is_none() {
            return self.through(link).await;
        }
        let answer = backstage.ask(holder, NAME, json!(Question::ReplaceCommands(self))).await;
        match answer.and_then(peers::read::<Option<Failure>>) {
            Ok(None) => Ok(()),
            Ok(Some(Failure { cause, is_passing: false })) => Err(SendError::Refused(cause)),
            Ok(Some(Failure { cause, .. })) | Err(cause) => Err(SendError::Unavailable(cause)),
        }
    }

    pub async fn as_asked(&self, backstage: &dyn Backstage) -> Option<Failure> {
        let link = backstage.link_even_if_parked(&self.bot);
        let made = match link.filter(|link| link.account().is_none_or(|account| account.id == self.account)) {
            Some(link) => self.through(&*link).await,
            None => Err(SendError::Unavailable("its holder does not have that account".into())),
        };
        Some(match made.err()? {
            SendError::Unavailable(cause) => Failure { cause, is_passing: true },
            SendError::Gone(cause) | SendError::Refused(cause) => Failure { cause, is_passing: false },
        })
    }

    async fn through(&self, link: &dyn DiscordLink) -> Result<(), SendError> {
        let new = if self.registers { catalog::all() } else { Vec::new() };
        link.replace_commands(&self.old, &new).await
    }
}
