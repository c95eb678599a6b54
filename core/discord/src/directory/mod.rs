//! What one bot knows of its servers, kept current by events. It holds no member but the bot, and no messages.

mod audience;
mod private_threads;
mod server;
#[cfg(test)]
mod tests;
mod threads;

use std::collections::BTreeMap;

use greenroom_domain::{ChannelId, Openness, Person, Place, RoleId, ServerId, UnixMs, UserId};
use serde::{Deserialize, Serialize};
use serenity::model::{Permissions, channel::ChannelType, id::GuildId};

pub use self::{private_threads::PrivateThreads, server::Server};
use crate::wire::{self, Event};

#[derive(Serialize, Deserialize)]
pub struct Directory {
    account: Option<Person>,
    servers: BTreeMap<ServerId, Box<Server>>,
    #[serde(skip)]
    private_threads: PrivateThreads,
    /// Rises with every change.
    #[serde(skip)]
    revision: u64,
}

impl Directory {
    pub fn new(private_threads: PrivateThreads) -> Self {
        Self { account: None, servers: BTreeMap::new(), private_threads, revision: 0 }
    }

    pub fn restore(&mut self, saved: Self) {
        (self.account, self.servers) = (saved.account, saved.servers);
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::Ready(ready) => {
                self.account = Some(ready.user.person(None, false));
                // The rest serve as they are until each arrives afresh.
                self.servers.retain(|id, _| ready.guilds.iter().any(|guild| guild.id == id.0));
            }
            Event::UserChanged(user) if self.me() == Some(UserId(user.id.get())) => {
                self.account = Some(user.person(None, false));
            }
            Event::ServerArrived(guild) if *guild.unavailable != Some(true) => {
                if let Some(me) = self.me() {
                    self.servers.insert(ServerId(guild.id.get()), Box::new(Server::new(guild, me)));
                }
            }
            Event::ServerLeft(guild) if *guild.unavailable != Some(true) => {
                self.servers.remove(&ServerId(guild.id.get()));
            }
            Event::ServerChanged(guild) => self.change(Some(guild.id), |server| server.update(guild)),
            Event::RoleChanged(event) => self.change(Some(event.guild_id), |server| server.put_role(&event.role)),
            Event::RoleDeleted(event) => {
                self.change(Some(event.guild_id), |server| server.remove_role(RoleId(event.role_id.get())));
            }
            Event::MemberChanged(member) => self.change(*member.guild_id, |server| server.put_member(member)),
            Event::ChannelChanged(channel) => self.change(*channel.guild_id, |server| server.put_channel(channel)),
            Event::ChannelDeleted(channel) => {
                self.change(*channel.guild_id, |server| server.remove_channel(ChannelId(channel.id.get())));
            }
            Event::ThreadsListed(list) => self.change(Some(list.guild_id), |server| server.sync_threads(list)),
            Event::ThreadMembersChanged(event) => self.change(Some(event.guild_id), |server| {
                let added = event.added_members.iter().any(|member| member.user_id == server.me.0);
                if added || event.removed_member_ids.iter().any(|user| *user == server.me.0) {
                    server.threads.set_joined(ChannelId(event.id.get()), added);
                }
            }),
            _ => return,
        }
        self.revision += 1;
    }

    /// Takes in a channel that came by REST. What events have said meanwhile is newer, and stands.
    pub fn learn(&mut self, channel: &wire::Channel) {
        self.note_if_private(channel);
        self.revision += 1;
        self.change(*channel.guild_id, |server| {
            if !server.has(ChannelId(channel.id.get())) {
                server.put_channel(channel);
            }
        });
    }

    pub fn forget(&mut self, person: UserId) {
        self.servers.values_mut().for_each(|server| server.threads.disown(person));
        self.revision += 1;
    }

    pub fn note_if_private(&self, channel: &wire::Channel) {
        if channel.is_private_thread() {
            self.private_threads.note(ChannelId(channel.id.get()));
        }
    }

    pub fn servers(&self) -> Vec<ServerId> {
        self.servers.keys().copied().collect()
    }

    pub fn is_in(&self, server: ServerId) -> bool {
        self.servers.contains_key(&server)
    }

    pub fn account(&self) -> Option<Person> {
        self.account.clone()
    }

    /// Where a known server channel is. The other bots are about to be asked whether they see this place, so they
    /// are told if it is private.
    pub fn place(&self, channel: ChannelId) -> Option<Place> {
        let (id, server) = self.holder(channel)?;
        let thread = server.threads.get(channel);
        if thread.is_some_and(|thread| thread.private) {
            self.private_threads.note(channel);
        }
        Some(Place {
            channel,
            parent: thread.map(|thread| thread.parent),
            server: Some(id),
            thread_owner: thread.and_then(|thread| thread.owner),
        })
    }

    pub fn openness(&self, place: &Place) -> Openness {
        self.server_of(place).map_or(Openness::Closed, |server| server.openness(place.channel))
    }

    pub fn is_age_restricted(&self, place: &Place) -> bool {
        self.server_of(place).is_some_and(|server| server.is_age_restricted(place))
    }

    /// Whether the event sets or lifts a voice channel's age restriction, which decides who may be in it.
    pub fn changes_age_of_room(&self, event: &Event) -> bool {
        let Event::ChannelChanged(channel) = event else { return false };
        let place = channel.place(channel.guild_id.map(|id| ServerId(id.get())));
        matches!(*channel.kind, Some(ChannelType::Voice | ChannelType::Stage))
            && self.is_age_restricted(&place) != (*channel.nsfw == Some(true))
    }

    pub fn can_see(&self, place: &Place) -> bool {
        let Some(server) = self.server_of(place) else { return false };
        let needed = |private: bool| match private {
            true => Permissions::VIEW_CHANNEL | Permissions::MANAGE_THREADS,
            false => Permissions::VIEW_CHANNEL,
        };
        match (server.granted(place.channel), place.parent) {
            (Some(granted), _) => granted.view_channel(),
            // Another bot's copy of a message can beat this bot's news of the thread.
            (None, Some(parent)) => server
                .granted(parent)
                .is_some_and(|granted| granted.contains(needed(self.private_threads.contains(place.channel)))),
            (None, None) => false,
        }
    }

    pub fn can_post(&self, channel: ChannelId, now: UnixMs) -> bool {
        self.holder(channel).is_some_and(|(_, server)| server.takes_messages(channel))
            && self.missing(channel, self.needed_to_post(channel), now).is_empty()
    }

    pub fn needed_to_post(&self, channel: ChannelId) -> Permissions {
        Permissions::VIEW_CHANNEL
            | match self.holder(channel).and_then(|(_, server)| server.threads.get(channel)) {
                Some(thread) if thread.locked => Permissions::SEND_MESSAGES_IN_THREADS | Permissions::MANAGE_THREADS,
                Some(_) => Permissions::SEND_MESSAGES_IN_THREADS,
                None => Permissions::SEND_MESSAGES,
            }
    }

    /// Those of `needed` that the bot is known to lack.
    pub fn missing(&self, channel: ChannelId, needed: Permissions, now: UnixMs) -> Permissions {
        let usable = self.holder(channel).and_then(|(_, server)| server.usable(channel, now));
        usable.map_or(Permissions::empty(), |usable| needed - usable)
    }

    pub fn managed_role(&self, server: ServerId) -> Option<RoleId> {
        self.servers.get(&server)?.managed_role
    }

    pub fn label(&self, server: ServerId, id: u64) -> Option<String> {
        self.servers.get(&server)?.label(id).map(str::to_owned)
    }

    pub fn me(&self) -> Option<UserId> {
        self.account.as_ref().map(|account| account.id)
    }

    fn server_of(&self, place: &Place) -> Option<&Server> {
        self.servers.get(&place.server?).map(|server| &**server)
    }

    fn holder(&self, channel: ChannelId) -> Option<(ServerId, &Server)> {
        self.servers.iter().find(|(_, server)| server.has(channel)).map(|(id, server)| (*id, &**server))
    }

    fn change(&mut self, server: Option<GuildId>, change: impl FnOnce(&mut Server)) {
        if let Some(server) = server.and_then(|id| self.servers.get_mut(&ServerId(id.get()))) {
            change(server);
        }
    }
}
