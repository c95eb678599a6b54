//! Taps on buttons and forms that were sent, which Discord calls interactions. Each takes one response.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use crate::Activity;
use crate::error::{Result, ensure};
use crate::state::{State, push_bounded};
use crate::wire::{View, with};
use crate::world::{AccountKind, Permission};

/// Beyond this, the oldest are forgotten.
const TAP_LIMIT: usize = 10_000;
pub const FILE_LIMIT: usize = 10 << 20;

/// What a bot did about a tap or a form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TapResponse {
    /// Nothing shows. It may edit the message later.
    Acknowledged,
    /// It changed the message in place.
    Updated,
    /// An ephemeral message, which only the person who tapped sees.
    Whisper(String),
    /// It posted this message for all to see.
    Said(u64),
    Form(Form),
}

/// A form that is open before one person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form {
    pub title: String,
    pub fields: Vec<Field>,
    pub(crate) id: String,
    pub(crate) message: u64,
    pub(crate) person: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub label: String,
    pub(crate) id: String,
    pub(crate) length: std::ops::RangeInclusive<usize>,
    pub(crate) required: bool,
    /// In the older layout, and not in a label.
    pub(crate) in_row: bool,
}

pub struct Taps {
    /// Oldest first.
    all: VecDeque<Tap>,
    pub deadline: Duration,
}

pub struct Tap {
    pub id: u64,
    pub token: String,
    pub bot: u64,
    pub person: u64,
    pub message: u64,
    pub is_form: bool,
    pub expires: Instant,
    pub response: Option<TapResponse>,
}

impl Default for Taps {
    fn default() -> Self {
        Self { all: VecDeque::new(), deadline: Duration::from_secs(3) }
    }
}

impl Taps {
    pub fn get(&mut self, id: u64) -> Option<&mut Tap> {
        self.all.iter_mut().rev().find(|tap| tap.id == id)
    }
}

impl State {
    /// Tells the message's author.
    pub fn interact(&mut self, message: u64, person: u64, is_form: bool, data: &Value) -> Result<u64> {
        let shown = self.world.message(message)?;
        let (bot, channel) = (shown.author, shown.channel);
        let shown = View { world: &self.world, bot, reads_content: true }.message(shown);
        let fields = json!({ "type": if is_form { 5 } else { 3 }, "data": data, "message": shown });
        let (id, token) = self.send_interaction(bot, channel, person, fields)?;
        self.log.record(Activity::Tapped { channel, message, by: person });
        let expires = Instant::now() + self.taps.deadline;
        let tap = Tap { id, token, bot, person, message, is_form, expires, response: None };
        push_bounded(&mut self.taps.all, tap, TAP_LIMIT);
        Ok(id)
    }

    /// Tells one bot, whatever its intents. `fields` are those of this kind of interaction. Returns its id and token.
    pub fn send_interaction(&mut self, bot: u64, channel: u64, person: u64, fields: Value) -> Result<(u64, String)> {
        let (id, token) = (self.world.ids.next(), format!("aW50ZXJhY3Rpb246{:032x}", rand::random::<u128>()));
        let channel = self.world.channel(channel)?;
        let can = self.world.account(person)?.kind == AccountKind::Human
            && self.world.may(person, channel.id, Permission::View);
        ensure(can, || format!("account {person} is no person who can see channel {}", channel.id))?;
        let view = View { world: &self.world, bot, reads_content: true };
        let granted = |account| self.world.permissions(account, channel.id).unwrap_or(0).to_string();
        let event = json!({
            "id": id.to_string(), "application_id": bot.to_string(), "token": token, "version": 1, "locale": "en-US",
            "channel_id": channel.id.to_string(), "channel": view.channel(channel), "app_permissions": granted(bot),
            "entitlements": [], "attachment_size_limit": FILE_LIMIT, "context": u8::from(channel.server.is_none()),
            "authorizing_integration_owners": { "0": channel.server.unwrap_or(0).to_string() },
        });
        let mut event = view.placed(with(event, fields), channel.id, Some(person));
        match event.get_mut("member") {
            Some(member) => member["permissions"] = granted(person).into(),
            None => event = with(event, json!({ "user": view.user(person) })),
        }
        let sessions = self.gateway.sessions.iter().filter(|session| session.bot == bot);
        for session in sessions.map(|session| session.id.clone()).collect::<Vec<_>>() {
            self.tell_session(&session, "INTERACTION_CREATE", &event);
        }
        Ok((id, token))
    }
}
