//! Using bots' slash commands, as a person.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use super::Stage;
use crate::Answer;
use crate::error::{Result, unknown};
use crate::slash::typed::{Reader, first_word};
use crate::slash::{ON_MESSAGE, TYPED, Use};
use crate::wire::View;

impl Stage {
    /// The names of those that a bot has registered.
    pub fn commands(&self, bot: u64) -> Vec<String> {
        let state = self.shared.state.lock();
        let commands = state.bots.get(&bot).into_iter().flat_map(|bot| &bot.commands);
        commands.filter_map(|command| Some(command["name"].as_str()?.to_owned())).collect()
    }

    /// Sends a line such as `/memory add text:Tea at four`, and waits for the first answer.
    pub async fn command(&self, channel: u64, person: u64, line: &str) -> Result<Answer> {
        self.answer_to(self.send_command(channel, person, line)?).await
    }

    /// Sends it without waiting. Returns the interaction's id.
    pub fn send_command(&self, channel: u64, person: u64, line: &str) -> Result<u64> {
        self.type_line(channel, person, line, false)
    }

    /// Picks a command from a message's menu. Returns the interaction's id.
    pub fn send_command_on(&self, message: u64, person: u64, name: &str) -> Result<u64> {
        self.shared.change(|state| {
            let target = state.world.message(message)?;
            let (channel, id) = (target.channel, message.to_string());
            let (bot, command) = state.offered(channel, ON_MESSAGE, name)?;
            let shown = View { world: &state.world, bot, reads_content: true }.message(target);
            let data = json!({ "target_id": id, "resolved": { "messages": { (id.clone()): shown } } });
            state.invoke(bot, &command, (channel, person), false, data)
        })
    }

    /// What is suggested for the last option of an unfinished line: each name, with its value.
    pub async fn suggestions(&self, channel: u64, person: u64, line: &str) -> Result<Vec<(String, String)>> {
        let id = self.type_line(channel, person, line, true)?;
        self.await_use(id, |it| it.expires, |it| it.acknowledged.map(|_| it.suggestions.clone())).await
    }

    /// Times out when Discord would show that the application did not respond, or once the token has expired.
    pub async fn answer_to(&self, id: u64) -> Result<Answer> {
        self.await_use(id, |it| it.expires, |it| it.acknowledged).await?;
        self.await_use(id, |it| it.token_expires, |it| it.answers.first().map(|(_, answer)| answer.clone())).await
    }

    /// The first answer and the follow-ups so far.
    pub fn answers(&self, id: u64) -> Vec<Answer> {
        let mut state = self.shared.state.lock();
        state.uses.get(id).into_iter().flat_map(|it| &it.answers).map(|(_, answer)| answer.clone()).collect()
    }

    /// For how long a command can be answered from now on. It starts at Discord's 15 minutes.
    pub fn set_token_lifetime(&self, lifetime: Duration) {
        self.shared.change(|state| state.uses.token_lasts = lifetime);
    }

    fn type_line(&self, channel: u64, person: u64, line: &str, is_typing: bool) -> Result<u64> {
        let (name, rest) = first_word(line);
        self.shared.change(|state| {
            let (bot, command) = state.offered(channel, TYPED, name.trim_start_matches('/'))?;
            let view = View { world: &state.world, bot, reads_content: true };
            let mut reader = Reader { view, channel, is_typing, resolved: json!({}) };
            let options = reader.options(&command, rest)?;
            let data = json!({ "options": options, "resolved": reader.resolved });
            state.invoke(bot, &command, (channel, person), is_typing, data)
        })
    }

    async fn await_use<T>(&self, id: u64, until: fn(&Use) -> Instant, find: fn(&Use) -> Option<T>) -> Result<T> {
        let deadline = until(self.shared.state.lock().uses.get(id).ok_or(unknown("interaction", id))?);
        let left = deadline.saturating_duration_since(Instant::now());
        self.wait_for(left, |stage| find(stage.shared.state.lock().uses.get(id)?)).await
    }
}
