//! A message of the shell's, which is edited in place.

use greenroom_domain::{
    BotKey, ChannelId, MessageId,
    ports::{Button, ButtonStyle, SendError},
};
use greenroom_turn::{Backstage, Notice};
use serde::{Deserialize, Serialize};

/// The id of the command's message follows.
pub const CANCEL: &str = "shell:cancel:";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Display {
    pub bot: BotKey,
    pub channel: ChannelId,
    /// The message that it answers.
    pub cause: MessageId,
    /// Absent until it is posted.
    pub message: Option<MessageId>,
    /// In a cluster: where its commands run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
}

impl Display {
    /// Absent if no bot can post there.
    pub fn new(backstage: &dyn Backstage, channel: ChannelId, cause: MessageId) -> Option<Self> {
        let chosen = backstage.fleet().shell.as_ref().and_then(|spec| spec.bot.clone());
        Some(Self {
            bot: chosen.or_else(|| backstage.poster(channel))?,
            channel,
            cause,
            message: None,
            node: backstage.node(),
        })
    }

    pub fn notice(&self, text: String) -> Notice {
        Notice { reply_to: Some(self.cause), ..Notice::new(self.channel, text) }
    }

    /// With a button that cancels the `running` command. If the message has been deleted, another is posted.
    pub async fn show(
        &mut self,
        backstage: &dyn Backstage,
        mut text: String,
        running: Option<MessageId>,
    ) -> Result<(), SendError> {
        let cancel = |command| Button {
            id: format!("{CANCEL}{command}"),
            label: backstage.redactor().reply("Cancel"),
            style: ButtonStyle::Danger,
        };
        let buttons = running.map(cancel).into_iter().collect();
        text.extend(self.node.as_ref().map(|node| format!("\n-# On the node `{node}`")));
        let notice = Notice { buttons, ..self.notice(text) };
        if let Some(message) = self.message {
            match backstage.edit(&self.bot, message, notice.clone()).await {
                Err(SendError::Gone(_)) => {}
                edited => return edited,
            }
        }
        let key = format!("shell/{}", self.message.unwrap_or(self.cause));
        self.message = Some(backstage.post(&self.bot, &key, notice).await?);
        Ok(())
    }

    /// For when nothing hangs on its being seen.
    pub async fn tell(&mut self, backstage: &dyn Backstage, text: String) {
        if let Err(error) = self.show(backstage, text, None).await {
            tracing::warn!(%error, channel = %self.channel, "the shell's output could not be shown");
        }
    }
}
