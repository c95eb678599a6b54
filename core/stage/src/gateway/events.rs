//! Which sessions get an event: by intent, membership and the right to view.

use std::sync::Arc;

use serde_json::Value;

use super::Outgoing;
use super::session::{Event, REPLAY_LIMIT, Session};
use crate::state::{State, push_bounded};
use crate::wire::View;
use crate::world::{Message, Permission, World};

pub mod intent {
    pub const GUILDS: u64 = 1;
    pub const MEMBERS: u64 = 1 << 1;
    pub const VOICE_STATES: u64 = 1 << 7;
    pub const PRESENCES: u64 = 1 << 8;
    pub const MESSAGES: u64 = 1 << 9;
    pub const REACTIONS: u64 = 1 << 10;
    pub const TYPING: u64 = 1 << 11;
    /// How far above each of the last three its twin for DMs is.
    pub const DM_SHIFT: u32 = 3;
    pub const MESSAGE_CONTENT: u64 = 1 << 15;
    pub const ALL: u64 = ((1 << 17) - 1) | 0b11 << 20 | 0b11 << 24;
}

/// What an event is about. The id is a channel's, except in the first three.
#[derive(Clone, Copy)]
pub enum Topic {
    Server(u64),
    /// The bot's own place in a server.
    Bot(u64),
    VoiceStates(u64),
    Threads(u64),
    Messages(u64),
    Reactions(u64),
    Typing(u64),
}

impl Topic {
    /// Who listens is worked out once, so that a session elsewhere costs one lookup.
    fn audience(self, world: &World) -> impl Fn(&Session) -> bool {
        let (intent, channel) = match self {
            Self::Server(_) | Self::Bot(_) => (intent::GUILDS, None),
            Self::VoiceStates(_) => (intent::VOICE_STATES, None),
            Self::Threads(thread) => (intent::GUILDS, Some(thread)),
            Self::Messages(channel) => (intent::MESSAGES, Some(channel)),
            Self::Reactions(channel) => (intent::REACTIONS, Some(channel)),
            Self::Typing(channel) => (intent::TYPING, Some(channel)),
        };
        let server = match self {
            Self::Server(id) | Self::VoiceStates(id) => world.servers.get(&id),
            _ => channel.and_then(|channel| world.server_of(channel)),
        };
        let intent = if channel.is_some() && server.is_none() { intent << intent::DM_SHIFT } else { intent };
        move |session| {
            session.intents & intent != 0
                && !session.deaf
                && !matches!(self, Self::Bot(bot) if bot != session.bot)
                && server.is_none_or(|server| server.members.contains_key(&session.bot))
                && channel.is_none_or(|channel| world.may(session.bot, channel, Permission::View))
        }
    }
}

impl State {
    /// For an event that reads the same to every bot that gets it.
    pub fn announce(&mut self, topic: Topic, name: &'static str, render: impl Fn(View) -> Value) {
        self.broadcast(topic, |_| false, |view| Event::new(name, &render(view)));
    }

    pub fn announce_message(&mut self, message: &Message, name: &'static str, render: impl Fn(View) -> Value) {
        let topic = Topic::Messages(message.channel);
        self.broadcast(topic, |view| view.has_own_copy(message), |view| Event::new(name, &render(view)));
    }

    /// For an event that needs no intent.
    pub fn tell_session(&mut self, id: &str, name: &'static str, data: &Value) {
        if let Some(index) = self.gateway.sessions.iter().position(|session| session.id == id && !session.deaf) {
            self.deliver(index, Event::new(name, data));
        }
    }

    fn broadcast(&mut self, topic: Topic, has_own_copy: impl Fn(View) -> bool, render: impl Fn(View) -> Arc<Event>) {
        let (mut whole, mut blanked) = (None, None);
        let copies: Vec<_> = {
            let hears = topic.audience(&self.world);
            let sessions = self.gateway.sessions.iter().enumerate().filter(|(_, session)| hears(session));
            let copy_for = |(index, session): (usize, &Session)| {
                let reads_content = session.intents & intent::MESSAGE_CONTENT != 0;
                let view = View { world: &self.world, bot: session.bot, reads_content };
                let shared = if reads_content { &mut whole } else { &mut blanked };
                let event =
                    if has_own_copy(view) { render(view) } else { shared.get_or_insert_with(|| render(view)).clone() };
                (index, event)
            };
            sessions.map(copy_for).collect()
        };
        copies.into_iter().for_each(|(index, event)| self.deliver(index, event));
    }

    /// Through the faults that hold and duplicate events.
    fn deliver(&mut self, index: usize, event: Arc<Event>) {
        let Some(session) = self.gateway.sessions.get_mut(index) else { return };
        let Some(bot) = self.bots.get(&session.bot) else { return };
        let copies = std::iter::repeat_n(event, if bot.duplicates_events { 2 } else { 1 });
        if bot.holds_events {
            copies.for_each(|event| drop(push_bounded(&mut session.held, event, REPLAY_LIMIT)));
        } else {
            copies.for_each(|event| self.dispatch(index, event));
        }
    }

    pub fn release_events(&mut self, bot: u64, reversed: bool) {
        let sessions = self.gateway.sessions.iter_mut().enumerate().filter(|(_, session)| session.bot == bot);
        let mut held: Vec<_> = sessions.flat_map(|(index, it)| it.held.drain(..).map(move |it| (index, it))).collect();
        if reversed {
            held.reverse();
        }
        held.into_iter().for_each(|(index, event)| self.dispatch(index, event));
    }

    /// Never removes a session, so indices stay good.
    pub(super) fn dispatch(&mut self, session: usize, event: Arc<Event>) {
        let Some(session) = self.gateway.sessions.get_mut(session) else { return };
        let frame = session.number(event);
        if let Some(socket) = session.socket {
            self.send(socket, Outgoing::Dispatch(frame));
        }
    }
}
