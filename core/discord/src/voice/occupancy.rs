//! Who is in each voice channel of a bot's servers, kept current by events.

use std::collections::BTreeMap;

use greenroom_domain::{AccountKind, Author, ChannelId, Person, ServerId, UserId};
use serde::{Deserialize, Serialize};

use crate::wire::{Event, Member, VoiceState};

/// A server with nobody in voice has no entry.
#[derive(Default, Serialize, Deserialize)]
pub struct Occupancy(BTreeMap<ServerId, Vec<Occupant>>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Occupant {
    channel: ChannelId,
    author: Author,
}

impl Occupancy {
    /// Returns whether anything changed, which muting and the like do not.
    pub fn apply(&mut self, event: &Event) -> bool {
        let servers = self.0.len();
        match event {
            Event::Ready(ready) => {
                self.0.retain(|id, _| ready.guilds.iter().any(|guild| guild.id == id.0));
                self.0.len() != servers
            }
            Event::ServerArrived(guild) if *guild.unavailable != Some(true) => {
                let member = |state: &VoiceState| {
                    guild.members.iter().find(|member| member.user.as_ref().is_some_and(|it| it.id == state.user_id))
                };
                let all: Vec<_> = (guild.voice_states.iter())
                    .filter_map(|state| occupant(state, member(state).and_then(Member::author)))
                    .collect();
                self.change(guild.id.get(), |known| std::mem::replace(known, all) != *known)
            }
            Event::ServerLeft(guild) if *guild.unavailable != Some(true) => {
                self.0.remove(&ServerId(guild.id.get())).is_some()
            }
            Event::VoiceStateChanged(state) => {
                state.guild_id.is_some_and(|server| self.change(server.get(), |known| put(known, state)))
            }
            Event::MemberChanged(member) => member.guild_id.zip(member.author()).is_some_and(|(server, author)| {
                self.change(server.get(), |known| {
                    let occupant = known.iter_mut().find(|it| it.author.person.id == author.person.id);
                    occupant.is_some_and(|it| std::mem::replace(&mut it.author, author) != it.author)
                })
            }),
            Event::ChannelDeleted(channel) => channel.guild_id.is_some_and(|server| {
                self.change(server.get(), |known| known.extract_if(.., |it| channel.id == it.channel.0).count() > 0)
            }),
            _ => false,
        }
    }

    /// In the order in which they entered voice.
    pub fn of(&self, channel: ChannelId) -> Vec<Author> {
        self.0.values().flatten().filter(|it| it.channel == channel).map(|it| it.author.clone()).collect()
    }

    pub fn has(&self, server: ServerId, user: UserId) -> bool {
        self.0.get(&server).is_some_and(|known| known.iter().any(|it| it.author.person.id == user))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn change(&mut self, server: u64, change: impl FnOnce(&mut Vec<Occupant>) -> bool) -> bool {
        let mut known = self.0.remove(&ServerId(server)).unwrap_or_default();
        let changed = change(&mut known);
        if !known.is_empty() {
            self.0.insert(ServerId(server), known);
        } else if self.0.is_empty() {
            // An emptied tree keeps its last node.
            self.0 = BTreeMap::new();
        }
        changed
    }
}

fn put(known: &mut Vec<Occupant>, state: &VoiceState) -> bool {
    let at = known.iter().position(|it| state.user_id == it.author.person.id.0);
    let author = state.member.as_ref().and_then(Member::author).or_else(|| at.map(|at| known[at].author.clone()));
    match (at, occupant(state, author)) {
        (Some(at), Some(new)) => return std::mem::replace(&mut known[at], new) != known[at],
        (Some(at), None) => drop(known.remove(at)),
        (None, Some(new)) => known.push(new),
        (None, None) => return false,
    }
    true
}

fn occupant(state: &VoiceState, author: Option<Author>) -> Option<Occupant> {
    let id = UserId(state.user_id.get());
    // Someone of whom nothing is known is still there, and must not pass for a human.
    let stranger = || Author { person: Person { id, name: id.to_string(), kind: AccountKind::Bot }, roles: Vec::new() };
    Some(Occupant { channel: ChannelId(state.channel_id?.get()), author: author.unwrap_or_else(stranger) })
}
