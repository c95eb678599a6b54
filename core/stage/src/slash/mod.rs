//! Slash commands: those that bots have registered, and each use of one.

pub mod rules;
pub mod typed;

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use crate::error::{Result, StageError};
use crate::state::{State, push_bounded};
use crate::world::{ChannelKind, Pings};

pub const TYPED: u64 = 1;
pub const ON_USER: u64 = 2;
pub const ON_MESSAGE: u64 = 3;

/// Beyond this, the oldest are forgotten.
const USE_LIMIT: usize = 10_000;

/// A message with which a bot answered a command.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    pub text: String,
    /// Only the person who gave the command sees it.
    pub is_ephemeral: bool,
    pub pings: Pings,
}

pub struct Uses {
    /// Oldest first.
    all: VecDeque<Use>,
    pub token_lasts: Duration,
}

/// A command that was sent, or is being typed.
pub struct Use {
    pub id: u64,
    pub token: String,
    pub bot: u64,
    pub person: u64,
    pub channel: u64,
    pub is_typing: bool,
    /// For the first response.
    pub expires: Instant,
    pub token_expires: Instant,
    /// Once it has had its response: whether that was ephemeral.
    pub acknowledged: Option<bool>,
    /// Each with its id. The first is the original.
    pub answers: Vec<(u64, Answer)>,
    /// Each is a name and a value.
    pub suggestions: Vec<(String, String)>,
}

impl Default for Uses {
    fn default() -> Self {
        Self { all: VecDeque::new(), token_lasts: Duration::from_secs(15 * 60) }
    }
}

impl Uses {
    pub fn get(&mut self, id: u64) -> Option<&mut Use> {
        self.all.iter_mut().rev().find(|it| it.id == id)
    }

    pub fn with_token(&mut self, token: &str) -> Option<&mut Use> {
        self.all.iter_mut().rev().find(|it| it.token == token)
    }
}

impl State {
    /// The one command of this name and type that Discord would offer in a channel, with its bot.
    pub fn offered(&self, channel: u64, kind: u64, name: &str) -> Result<(u64, Value)> {
        let place = self.world.channel(channel)?;
        let is_here = |bot: u64| match place.kind {
            ChannelKind::Dm(parties) => parties.contains(&bot),
            _ => self.world.server_of(channel).is_some_and(|server| server.members.contains_key(&bot)),
        };
        let context = json!(u8::from(place.server.is_none()));
        let fits = |it: &&Value| {
            it["name"] == name && it["type"] == kind && it["contexts"].as_array().is_none_or(|it| it.contains(&context))
        };
        let bots = self.bots.iter().filter(|(id, _)| is_here(**id));
        let found: Vec<_> = bots.filter_map(|(id, bot)| Some((*id, bot.commands.iter().find(fits)?))).collect();
        match found[..] {
            [(bot, command)] => Ok((bot, command.clone())),
            [] => Err(StageError::Impossible(format!("no bot here has the command {name:?}"))),
            _ => Err(StageError::Impossible(format!("{} bots here have the command {name:?}", found.len()))),
        }
    }

    /// `data` is what the person gave, to which the command's own fields are added.
    pub fn invoke(
        &mut self,
        bot: u64,
        command: &Value,
        at: (u64, u64),
        is_typing: bool,
        mut data: Value,
    ) -> Result<u64> {
        let (channel, person) = at;
        ["id", "name", "type"].into_iter().for_each(|field| data[field] = command[field].clone());
        let fields = json!({ "type": if is_typing { 4 } else { 2 }, "data": data });
        let (id, token) = self.send_interaction(bot, channel, person, fields)?;
        let now = Instant::now();
        let (expires, token_expires) = (now + self.taps.deadline, now + self.uses.token_lasts);
        let (acknowledged, answers, suggestions) = Default::default();
        let begun = Use {
            id,
            token,
            bot,
            person,
            channel,
            is_typing,
            expires,
            token_expires,
            acknowledged,
            answers,
            suggestions,
        };
        push_bounded(&mut self.uses.all, begun, USE_LIMIT);
        Ok(id)
    }
}
