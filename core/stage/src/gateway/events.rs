//! Which sessions get an event: by intent, membership and the right to view. Each gets its own copy.

use serde_json::Value;

use super::session::{Event, REPLAY_LIMIT, Session};
use crate::state::{State, push_bounded};
use crate::wire::View;
use crate::world::{Permission, World};

pub mod intent {
    pub const GUILDS: u64 = 1;
    pub const MEMBERS: u64 = 1 << 1;
    pub const PRESENCES: u64 = 1 << 8;
    pub const MESSAGES: u64 = 1 << 9;
    pub const REACTIONS: u64 = 1 << 10;
    pub const TYPING: u64 = 1 << 11;
    /// How far above each of the last three its twin for DMs is.
    pub const DM_SHIFT: u32 = 3;
    pub const MESSAGE_CONTENT: u64 = 1 << 15;
    pub const ALL: u64 = ((1 << 17) - 1) | 0b11 << 20 | 0b11 << 24;
}

/// What an event is about. The id is a channel's, except in `Server` and `Bot`.
#[derive(Clone, Copy)]
pub enum Topic {
    Server(u64),
    /// The bot's own place in a server.
    Bot(u64),
    Threads(u64),
    Messages(u64),
    Reactions(u64),
    Typing(u64),
}

impl Topic {
    fn reaches(self, session: &Session, world: &World) -> bool {
        let wants = |intent| session.intents & intent != 0;
        let sees = |channel| world.may(session.bot, channel, Permission::View);
        let follows = |channel, intent: u64| {
            sees(channel) && wants(if world.server_of(channel).is_some() { intent } else { intent << intent::DM_SHIFT })
        };
        match self {
            Self::Server(id) => {
                wants(intent::GUILDS) && world.servers.get(&id).is_some_and(|it| it.members.contains_key(&session.bot))
            }
            Self::Bot(bot) => wants(intent::GUILDS) && bot == session.bot,
            Self::Threads(parent) => wants(intent::GUILDS) && sees(parent),
            Self::Messages(channel) => follows(channel, intent::MESSAGES),
            Self::Reactions(channel) => follows(channel, intent::REACTIONS),
            Self::Typing(channel) => follows(channel, intent::TYPING),
        }
    }
}

impl State {
    pub fn announce(&mut self, topic: Topic, name: &'static str, render: impl Fn(View) -> Value) {
        for index in 0..self.gateway.sessions.len() {
            let Some(session) = self.gateway.sessions.get_mut(index) else { continue };
            let Some(bot) = self.bots.get(&session.bot).filter(|_| topic.reaches(session, &self.world)) else {
                continue;
            };
            let reads_content = session.intents & intent::MESSAGE_CONTENT != 0;
            let event = Event { name, data: render(View { world: &self.world, bot: session.bot, reads_content }) };
            let copies = std::iter::repeat_n(event, if bot.duplicates_events { 2 } else { 1 });
            if bot.holds_events {
                copies.for_each(|event| drop(push_bounded(&mut session.held, event, REPLAY_LIMIT)));
            } else {
                copies.for_each(|event| self.dispatch(index, &event));
            }
        }
    }

    pub fn release_events(&mut self, bot: u64, reversed: bool) {
        let sessions = self.gateway.sessions.iter_mut().enumerate().filter(|(_, session)| session.bot == bot);
        let mut held: Vec<_> = sessions.flat_map(|(index, it)| it.held.drain(..).map(move |it| (index, it))).collect();
        if reversed {
            held.reverse();
        }
        held.into_iter().for_each(|(index, event)| self.dispatch(index, &event));
    }

    /// Never removes a session, so indices stay good.
    pub(super) fn dispatch(&mut self, session: usize, event: &Event) {
        let Some(session) = self.gateway.sessions.get_mut(session) else { return };
        let frame = session.number(event);
        if let Some(socket) = session.socket {
            self.send(socket, frame);
        }
    }
}
