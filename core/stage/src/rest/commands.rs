//! Registering slash commands, and answering a use of one.

use serde_json::{Value, json};
use tokio::time::Instant;

use super::call::Call;
use super::form::{self, Checked};
use super::refusal::{self, Refusal};
use super::responses::{DEFERRED_MESSAGE, EPHEMERAL, MESSAGE};
use crate::slash::rules::{self, Fault};
use crate::wire::with;
use crate::world::Message;
use crate::{Activity, Answer, Draft};

const SUGGESTIONS: u64 = 8;
const DAILY_CREATES: usize = 200;

impl Call<'_> {
    pub fn commands(&mut self) -> Checked<Value> {
        refusal::MISSING_ACCESS.unless(self.target.application == self.bot)?;
        Ok(self.state.bot(self.bot)?.commands.clone().into())
    }

    /// One that was there already keeps its id, and does not count as created.
    pub fn overwrite_commands(&mut self) -> Checked<Value> {
        let (old, body) = (self.commands()?, self.json()?);
        let given = body.as_array().ok_or_else(|| Refusal::invalid("_root", "LIST_TYPE_CONVERT", "Must be a list."))?;
        rules::check_commands(given).map_err(invalid)?;
        refusal::TOO_MANY_COMMANDS.unless(!rules::are_too_many(given))?;
        let (mut commands, mut created) = (Vec::new(), 0);
        for command in given {
            let kind = rules::kind(command);
            let known = rules::items(&old).iter().find(|it| it["name"] == command["name"] && it["type"] == kind);
            created += usize::from(known.is_none());
            let version = json!(self.state.world.ids.next().to_string());
            let defaults = json!({ "description": "", "default_member_permissions": null, "nsfw": false });
            let own = json!({
                "id": known.map_or(&version, |known| &known["id"]), "version": version, "type": kind,
                "application_id": self.bot.to_string(),
            });
            commands.push(with(with(defaults, command.clone()), own));
        }
        let bot = self.state.bot(self.bot)?;
        refusal::TOO_MANY_CREATES.unless(bot.commands_created + created <= DAILY_CREATES)?;
        (bot.commands, bot.commands_created) = (commands, bot.commands_created + created);
        self.commands()
    }

    /// Returns the summary that `with_response` asks for.
    pub fn respond_to_command(&mut self, body: &Value) -> Checked<Value> {
        let (id, data) = (self.target.tap, &body["data"]);
        let used = self.state.uses.get(id).ok_or(refusal::UNKNOWN_INTERACTION)?;
        refusal::ALREADY_ACKNOWLEDGED.unless(used.acknowledged.is_none())?;
        refusal::UNKNOWN_INTERACTION.unless(Instant::now() < used.expires)?;
        let (is_typing, flags) = (used.is_typing, data["flags"].as_u64().unwrap_or(0));
        let is_ephemeral = flags & EPHEMERAL != 0;
        let mut summary = json!({
            "interaction": {
                "id": id.to_string(), "type": if is_typing { 4 } else { 2 }, "response_message_ephemeral": is_ephemeral,
            },
            "resource": { "type": body["type"] },
        });
        match (body["type"].as_u64(), is_typing) {
            (Some(SUGGESTIONS), true) => {
                rules::check_choices(&data["choices"]).map_err(invalid)?;
                let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                let choices = rules::items(&data["choices"]).iter();
                used.suggestions = choices.map(|choice| (text(&choice["name"]), text(&choice["value"]))).collect();
            }
            (Some(DEFERRED_MESSAGE), false) => {
                let why = "A deferred response can only be ephemeral.";
                Refusal::invalid("flags", "MESSAGE_FLAGS_INVALID", why).unless(flags & !EPHEMERAL == 0)?;
                summary["interaction"]["response_message_loading"] = true.into();
            }
            (Some(MESSAGE), false) => {
                let shown = self.show(data, is_ephemeral, None)?;
                summary["interaction"]["response_message_id"] = shown["id"].clone();
                summary["resource"]["message"] = shown;
            }
            _ => return Err(Refusal::invalid("type", "BASE_TYPE_CHOICES", "This interaction takes no such response.")),
        }
        self.state.uses.get(id).ok_or(refusal::UNKNOWN_INTERACTION)?.acknowledged = Some(is_ephemeral);
        Ok(summary)
    }

    pub fn edit_answer(&mut self) -> Checked<Value> {
        let (body, (is_ephemeral, original)) = (self.body()?, self.webhook()?);
        self.show(&body, is_ephemeral, original)
    }

    /// The first one after a deferral takes the place of that, and is as ephemeral as that was.
    pub fn follow_up(&mut self) -> Checked<Value> {
        let (body, (was_ephemeral, original)) = (self.body()?, self.webhook()?);
        let asks = body["flags"].as_u64().unwrap_or(0) & EPHEMERAL != 0;
        self.show(&body, if original.is_some() { asks } else { was_ephemeral }, None)
    }

    /// Whether the response was ephemeral, and its message if it has one yet.
    fn webhook(&mut self) -> Checked<(bool, Option<u64>)> {
        let used = self.state.uses.with_token(&self.target.token).ok_or(refusal::INVALID_WEBHOOK_TOKEN)?;
        refusal::INVALID_WEBHOOK_TOKEN.unless(Instant::now() < used.token_expires)?;
        refusal::UNKNOWN_WEBHOOK.unless(self.target.application == used.bot && !used.is_typing)?;
        Ok((used.acknowledged.ok_or(refusal::UNKNOWN_WEBHOOK)?, used.answers.first().map(|(id, _)| *id)))
    }

    /// It needs no permission. One that is ephemeral is in no history, and no bot hears of it.
    fn show(&mut self, data: &Value, is_ephemeral: bool, replaces: Option<u64>) -> Checked<Value> {
        let (text, embeds, allowed) = (form::content(data)?, form::embeds(data)?, form::allowed_pings(data)?);
        refusal::EMPTY_MESSAGE.unless(!text.is_empty() || !embeds.is_empty())?;
        let id = replaces.unwrap_or_else(|| self.state.world.ids.next());
        let used = self.state.uses.with_token(&self.target.token).ok_or(refusal::UNKNOWN_INTERACTION)?;
        let channel = used.channel;
        let draft = || Draft { text: text.clone(), embeds: embeds.clone(), ..Draft::default() };
        let message = Message::new(id, channel, self.bot, draft());
        let answer = Answer { text: text.clone(), is_ephemeral, pings: self.state.world.pings(&message, &allowed) };
        match used.answers.iter_mut().find(|(known, _)| *known == id) {
            Some((_, shown)) => *shown = answer,
            None => used.answers.push((id, answer)),
        }
        if is_ephemeral {
            self.state.log.record(Activity::Whispered { channel, bot: self.bot, to: used.person, text });
            return Ok(with(self.view().message(&message), json!({ "flags": EPHEMERAL })));
        }
        if replaces.is_some() {
            return self.revise(id, data);
        }
        self.state.post(id, channel, self.bot, draft(), &allowed)?;
        Ok(self.view().message(self.state.world.message(id)?))
    }
}

fn invalid((field, message): Fault) -> Refusal {
    Refusal::invalid(field, "APPLICATION_COMMAND_INVALID", &message)
}
