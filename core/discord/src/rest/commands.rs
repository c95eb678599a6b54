//! Slash commands in a request: registering them, and responding to one.

use greenroom_domain::{
    TextReply,
    ports::{
        CommandOption, CommandResponse, CommandShape, Invocation, OptionKind, SendError, SlashCommand, Suggestion,
    },
};
use serde::Deserialize;
use serde_json::{Value, json};
use serenity::model::{Permissions, id::ApplicationId};
use tokio::time::{Instant, sleep};

use super::{Call, Failure, Kind, RETRY, Rest, call::fit_line, callback::EPHEMERAL};

const MAX_SUGGESTIONS: usize = 25;
const MAX_SUGGESTION: usize = 100;
/// Text, voice, announcement, stage, forum and media channels.
const CHANNEL_TYPES: [u8; 6] = [0, 2, 5, 13, 15, 16];

#[derive(Deserialize)]
struct Application {
    id: ApplicationId,
}

impl Rest {
    /// Discord only replaces the whole list, so those that are not ours are read and sent back.
    pub async fn replace_commands(&self, old: &[String], new: &[SlashCommand]) -> Result<(), SendError> {
        let asked = Call::at(Kind::Application, None, "applications/@me");
        let Application { id } = self.fetch(&asked).await.map_err(explained(&asked))?;
        let path = format!("applications/{id}/commands");
        let list = Call { query: Some("with_localizations=true".into()), ..Call::at(Kind::Commands, None, &path) };
        let mut commands: Vec<Value> = self.fetch(&list).await.map_err(explained(&list))?;
        let is_ours = |name: &str| old.iter().any(|it| it == name) || new.iter().any(|it| it.name == name);
        commands.retain(|command| !command["name"].as_str().is_some_and(is_ours));
        commands.extend(new.iter().map(command));
        let put = Call { body: Some(Value::from(commands).to_string()), ..Call::at(Kind::Register, None, &path) };
        self.send(&put).await.map(drop).map_err(explained(&put))
    }

    pub async fn respond_to_command(&self, to: &Invocation, response: &CommandResponse) -> Result<(), SendError> {
        let (interaction, webhook) = (format!("interactions/{}", to.id), format!("webhooks/{}", to.application));
        let (kind, path, ending, body) = match response {
            CommandResponse::Suggest(all) => {
                let choices: Value = all.iter().filter_map(choice).take(MAX_SUGGESTIONS).collect();
                (Kind::Acknowledge, interaction, "/callback", json!({ "type": 8, "data": { "choices": choices } }))
            }
            CommandResponse::Defer => {
                (Kind::Acknowledge, interaction, "/callback", json!({ "type": 5, "data": { "flags": EPHEMERAL } }))
            }
            CommandResponse::Answer(text) => (Kind::Answer, webhook, "/messages/@original", message(text)),
            CommandResponse::FollowUp(text) => {
                let mut body = message(text);
                body["flags"] = EPHEMERAL.into();
                (Kind::FollowUp, webhook, "", body)
            }
        };
        let (call, effort) = (Call::at(kind, Some(to.place.channel), &path), kind.effort());
        let (deadline, mut attempts) = (Instant::now() + effort.deadline, 0);
        loop {
            let Err(failure) = self.call_back(&call, &to.token, ending, &body).await else { return Ok(()) };
            let pause = match failure {
                Failure::RateLimited(time) => time,
                // A second follow-up would show twice.
                Failure::Outage(_) if kind == Kind::Answer => Some(RETRY.delay(attempts, &mut rand::rng())),
                _ => None,
            };
            attempts += 1;
            let left = deadline.saturating_duration_since(Instant::now());
            match pause.filter(|pause| attempts < effort.attempts && *pause < left) {
                Some(pause) => sleep(pause).await,
                None => return Err(explained(&call)(failure)),
            }
        }
    }
}

fn explained(call: &Call) -> impl FnOnce(Failure) -> SendError {
    move |failure| failure.explain(call, Permissions::empty(), Permissions::empty())
}

fn message(text: &TextReply) -> Value {
    json!({ "content": text.as_str(), "allowed_mentions": { "parse": [] } })
}

fn choice(Suggestion { label, value }: &Suggestion) -> Option<Value> {
    let value = Some(value.as_str()).filter(|value| (1..=MAX_SUGGESTION).contains(&value.encode_utf16().count()))?;
    Some(json!({ "name": fit_line(label.as_str(), MAX_SUGGESTION)?, "value": value }))
}

/// For servers that have the bot, and for its own DMs.
fn command(command: &SlashCommand) -> Value {
    let mut wire = match command.shape {
        CommandShape::OnMessage => json!({ "type": 3, "name": command.name }),
        _ => typed(command),
    };
    wire["contexts"] = json!([0, 1]);
    wire["integration_types"] = json!([0]);
    wire
}

/// A typed command and a subcommand both have the type 1.
fn typed(SlashCommand { name, purpose, shape }: &SlashCommand) -> Value {
    let options: Vec<Value> = match shape {
        CommandShape::Options(options) => options.iter().map(option).collect(),
        CommandShape::Subcommands(commands) => commands.iter().map(typed).collect(),
        CommandShape::OnMessage => Vec::new(),
    };
    json!({ "type": 1, "name": name, "description": purpose, "options": options })
}

fn option(CommandOption { name, purpose, kind, is_required }: &CommandOption) -> Value {
    let mut wire = match kind {
        OptionKind::Text(longest) => json!({ "type": 3, "max_length": longest }),
        OptionKind::Suggested => json!({ "type": 3, "autocomplete": true }),
        OptionKind::Choice(words) => {
            let choices: Value = words.iter().map(|word| json!({ "name": word, "value": word })).collect();
            json!({ "type": 3, "choices": choices })
        }
        OptionKind::Count(most) => json!({ "type": 4, "min_value": 1, "max_value": most }),
        OptionKind::Switch => json!({ "type": 5 }),
        OptionKind::Person => json!({ "type": 6 }),
        OptionKind::Channel => json!({ "type": 7, "channel_types": CHANNEL_TYPES }),
    };
    wire["name"] = (*name).into();
    wire["description"] = (*purpose).into();
    wire["required"] = (*is_required).into();
    wire
}
