//! Where something that was said may be repeated.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{ChannelId, Place, ServerId, UserId, spec::Fleet};

/// Written as `fleet`, `server:ID`, `channel:ID`, `channel:ID/USER` or `named:NAME`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Scope {
    /// Everywhere. Only an operator puts something there.
    Fleet,
    /// Said where all of a server could read it.
    Server(ServerId),
    /// A DM, a restricted channel or a private thread.
    Channel(ChannelId),
    /// One person's visits to a private room.
    Booth(ChannelId, UserId),
    /// The channels that have this `scope`.
    Named(String),
}

/// What Discord says of who can read a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Openness {
    /// Every member of the server.
    Public,
    /// Whoever may read the channel that governs it.
    Restricted,
    /// A DM, a private thread, or a place of which nothing is known.
    Closed,
}

/// The scopes of one conversation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scopes {
    /// Of what is said here.
    pub own: Scope,
    /// What may be repeated here, `own` included.
    pub readable: Vec<Scope>,
}

impl Scopes {
    /// `person` is who the conversation is with.
    pub fn at(fleet: &Fleet, place: &Place, openness: Openness, person: UserId) -> Self {
        let governing = Scope::Channel(place.governing_channel());
        let named = fleet.channel_at(place).and_then(|channel| channel.scope.clone()).map(Scope::Named);
        let own = match (place.server, openness) {
            _ if fleet.is_private_room(place) => Scope::Booth(place.channel, person),
            (None, _) | (_, Openness::Closed) => Scope::Channel(place.channel),
            (_, Openness::Restricted) => named.clone().unwrap_or(governing.clone()),
            (Some(server), Openness::Public) => named.clone().unwrap_or(Scope::Server(server)),
        };
        // Whoever reads a thread can read its parent, and whoever reads a channel can read the public ones.
        let mut readable = vec![Scope::Fleet, own.clone(), governing, Scope::Channel(place.channel)];
        readable.extend(place.server.map(Scope::Server).into_iter().chain(named));
        readable.sort_unstable();
        readable.dedup();
        Self { own, readable }
    }

    pub fn admit(&self, scope: &Scope) -> bool {
        self.readable.contains(scope)
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fleet => f.write_str("fleet"),
            Self::Server(server) => write!(f, "server:{server}"),
            Self::Channel(channel) => write!(f, "channel:{channel}"),
            Self::Booth(room, person) => write!(f, "channel:{room}/{person}"),
            Self::Named(name) => write!(f, "named:{name}"),
        }
    }
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let booth = |ids: &str| {
            let (room, person) = ids.split_once('/')?;
            Some(Self::Booth(ChannelId(room.parse().ok()?), UserId(person.parse().ok()?)))
        };
        let scope = match text.split_once(':') {
            None if text == "fleet" => Some(Self::Fleet),
            Some(("server", id)) => id.parse().ok().map(|id| Self::Server(ServerId(id))),
            Some(("channel", id)) => id.parse().ok().map(|id| Self::Channel(ChannelId(id))).or_else(|| booth(id)),
            Some(("named", name)) if !name.is_empty() => Some(Self::Named(name.into())),
            _ => None,
        };
        scope.ok_or_else(|| format!("{text:?} is no scope; write `fleet`, `server:ID`, `channel:ID` or `named:NAME`"))
    }
}

impl TryFrom<String> for Scope {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Scope> for String {
    fn from(scope: Scope) -> Self {
        scope.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::{Openness::*, *};
    use crate::spec::*;

    /// Channels 3 and 4 share a name, and 5 is a private room.
    fn scopes((server, channel, parent, openness, person): (u64, u64, u64, Openness, u64)) -> Scopes {
        let declared = |id, mode, scope: Option<&str>| ChannelSpec {
            agent: Default::default(),
            name: String::new(),
            id: ChannelId(id),
            mode,
            scope: scope.map(Into::into),
            settings: ChannelSettings::default(),
        };
        let booth = ChannelMode::Voice(RoomSettings { private: true, ..RoomSettings::default() });
        let staff = |id| declared(id, ChannelMode::Shared, Some("staff"));
        let fleet = Fleet { channels: vec![staff(3), staff(4), declared(5, booth, None)], ..Fleet::default() };
        let (server, parent) = ((server > 0).then_some(ServerId(server)), (parent > 0).then_some(ChannelId(parent)));
        let place = Place { channel: ChannelId(channel), parent, server, thread_owner: None };
        Scopes::at(&fleet, &place, openness, UserId(person))
    }

    #[test]
    fn what_is_said_reaches_only_those_who_could_have_read_it() {
        let places = [
            ("lobby", (1, 1, 0, Public, 7)),
            ("lobby thread", (1, 11, 1, Public, 7)),
            ("private thread", (1, 12, 1, Closed, 7)),
            ("mods", (1, 2, 0, Restricted, 7)),
            ("mods thread", (1, 21, 2, Restricted, 7)),
            ("staff", (1, 3, 0, Restricted, 7)),
            ("far staff", (2, 4, 0, Restricted, 7)),
            ("booth", (1, 5, 0, Public, 7)),
            ("next in booth", (1, 5, 0, Public, 8)),
            ("far lobby", (2, 6, 0, Public, 7)),
            ("dm", (0, 9, 0, Public, 7)),
        ];
        let reached = |from: &str| {
            let said = scopes(places.iter().find(|(name, _)| *name == from).unwrap().1).own;
            assert_eq!(said.to_string().parse(), Ok(said.clone()));
            places.iter().filter(|(_, place)| scopes(*place).admit(&said)).map(|(name, _)| *name).collect::<Vec<_>>()
        };
        for alone in ["private thread", "booth", "next in booth", "dm"] {
            assert_eq!(reached(alone), [alone]);
        }
        assert_eq!(reached("mods thread"), ["mods", "mods thread"]);
        assert_eq!(reached("staff"), ["staff", "far staff"]);
        assert_eq!(reached("far lobby"), ["far staff", "far lobby"]);
        assert_eq!(reached("lobby").len(), places.len() - 3);
    }
}
