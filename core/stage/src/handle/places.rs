//! Building servers, channels, threads and who may use them. Connected bots hear of each change.

use serde_json::json;

use super::Stage;
use crate::actions::{DEFAULT_ARCHIVE_MINUTES, NewThread};
use crate::error::{Result, ensure, unknown};
use crate::gateway::Topic;
use crate::state::State;
use crate::world::{AccountKind, Channel, ChannelKind, Overwrite, Permission, Server, insert_new};

impl Stage {
    pub fn add_server(&self, id: u64, name: &str) -> Result {
        self.shared.change(|state| {
            let (name, owner) = (name.to_owned(), state.world.ids.next());
            let server = Server { id, name, owner, roles: Default::default(), members: Default::default() };
            insert_new(&mut state.world.servers, "server", id, server)
        })
    }

    pub fn add_text_channel(&self, server: u64, id: u64, name: &str) -> Result {
        self.shared.change(|state| state.add_channel(server, id, name, ChannelKind::Text))
    }

    /// Speak in it with [`Stage::add_forum_post`].
    pub fn add_forum(&self, server: u64, id: u64, name: &str) -> Result {
        self.shared.change(|state| state.add_channel(server, id, name, ChannelKind::Forum))
    }

    /// A public thread in a text channel or forum. Given the id of a message in `parent`, it starts from that message.
    pub fn add_thread(&self, parent: u64, id: u64, name: &str, owner: u64) -> Result {
        self.shared.change(|state| {
            let holds_threads = matches!(state.world.channel(parent)?.kind, ChannelKind::Text | ChannelKind::Forum);
            ensure(holds_threads, || format!("channel {parent} cannot hold a thread; use a text channel or a forum"))?;
            state.check_present(parent, owner)?;
            let archive_minutes = DEFAULT_ARCHIVE_MINUTES;
            state.open_thread(NewThread { id, parent, owner, name, archive_minutes, members: None })
        })
    }

    /// A thread in a text channel that only `owner` and `members` can see. No other bot hears of it.
    pub fn add_private_thread(&self, parent: u64, id: u64, name: &str, owner: u64, members: &[u64]) -> Result {
        self.shared.change(|state| {
            let is_text = state.world.channel(parent)?.kind == ChannelKind::Text;
            ensure(is_text, || format!("channel {parent} cannot hold a private thread; use a text channel"))?;
            members.iter().chain([&owner]).try_for_each(|account| state.check_present(parent, *account))?;
            let archive_minutes = DEFAULT_ARCHIVE_MINUTES;
            state.open_thread(NewThread { id, parent, owner, name, archive_minutes, members: Some(members) })
        })
    }

    /// As on Discord, no event announces it: the bot learns of it from its first message.
    pub fn add_dm(&self, id: u64, bot: u64, human: u64) -> Result {
        self.shared.change(|state| {
            state.bot(bot)?;
            let world = &mut state.world;
            ensure(world.account(human)?.kind == AccountKind::Human, || format!("account {human} is not a human"))?;
            ensure(world.dm_between(bot, human).is_none(), || format!("{bot} and {human} already have a DM"))?;
            insert_new(&mut world.channels, "channel", id, Channel::new(id, "", None, ChannelKind::Dm([bot, human])))
        })
    }

    /// The next message reopens it, unless it is `locked`, which refuses bots.
    pub fn archive_thread(&self, thread: u64, locked: bool) -> Result {
        self.shared.change(|state| state.update_thread(thread, |it| (it.archived, it.locked) = (true, locked)))
    }

    /// Deletes a thread, or a server's channel with its threads. Whoever is in a voice channel is disconnected.
    pub fn remove_channel(&self, id: u64) -> Result {
        self.shared.change(|state| {
            let channel = state.world.channel(id)?.clone();
            let server = channel.server.ok_or(unknown("server channel", id))?;
            state.world.occupants(id).into_iter().for_each(|account| state.leave_voice(server, account));
            state.voice.groups.remove(&id);
            match channel.thread() {
                Some(thread) => state.announce(Topic::Threads(id), "THREAD_DELETE", |_| {
                    let [id, server, parent] = [id, server, thread.parent].map(|id| id.to_string());
                    json!({ "id": id, "guild_id": server, "parent_id": parent, "type": thread.wire_type() })
                }),
                None => state.announce(Topic::Server(server), "CHANNEL_DELETE", |view| view.channel(&channel)),
            }
            let world = &mut state.world;
            world.channels.retain(|_, other| other.id != id && other.governing() != id);
            world.messages.values_mut().for_each(|it| it.deleted |= !world.channels.contains_key(&it.channel));
            Ok(())
        })
    }

    /// Discord's `nsfw` switch, for a text channel, a voice channel or a forum. Threads follow their parent.
    pub fn set_age_restricted(&self, id: u64, restricted: bool) -> Result {
        self.shared.change(|state| {
            let channel = Channel { age_restricted: restricted, ..state.world.channel(id)?.clone() };
            ensure(channel.thread().is_none(), || format!("thread {id} follows its parent; restrict that"))?;
            let server = channel.server.ok_or(unknown("server channel", id))?;
            state.world.channels.insert(id, channel.clone());
            state.announce(Topic::Server(server), "CHANNEL_UPDATE", |view| view.channel(&channel));
            Ok(())
        })
    }

    /// Hides a channel from `@everyone` but these members and roles, who never lose sight of it meanwhile.
    pub fn restrict(&self, channel: u64, to: &[u64]) -> Result {
        let server = self.shared.state.lock().world.channel(channel)?.server;
        let everyone = server.ok_or(unknown("server channel", channel))?;
        to.iter().try_for_each(|who| self.allow(channel, *who, &[Permission::View]))?;
        self.hide(channel, everyone)
    }

    pub fn hide(&self, channel: u64, from: u64) -> Result {
        self.deny(channel, from, &[Permission::View])
    }

    /// In the channel and in its threads.
    pub fn deny_sending(&self, channel: u64, to: u64) -> Result {
        self.deny(channel, to, &[Permission::Send, Permission::SendInThreads])
    }

    /// Sets an overwrite. `who` is a member, a role, or the server's id for `@everyone`.
    pub fn deny(&self, channel: u64, who: u64, permissions: &[Permission]) -> Result {
        let bits = Permission::bits(permissions);
        self.overwrite(channel, who, |old| Overwrite { allow: old.allow & !bits, deny: old.deny | bits })
    }

    /// The reverse of [`Stage::deny`].
    pub fn allow(&self, channel: u64, who: u64, permissions: &[Permission]) -> Result {
        let bits = Permission::bits(permissions);
        self.overwrite(channel, who, |old| Overwrite { allow: old.allow | bits, deny: old.deny & !bits })
    }

    fn overwrite(&self, id: u64, who: u64, update: impl FnOnce(Overwrite) -> Overwrite) -> Result {
        self.shared.change(|state| {
            let mut channel = state.world.channel(id)?.clone();
            ensure(channel.thread().is_none(), || format!("thread {id} follows its parent; set the overwrite there"))?;
            let server = state.world.server_of(id).ok_or(unknown("server channel", id))?;
            if who != server.id && !server.roles.contains_key(&who) && !server.members.contains_key(&who) {
                return Err(unknown("member or role", who));
            }
            let overwrite = channel.overwrites.entry(who).or_default();
            *overwrite = update(*overwrite);
            let server = server.id;
            state.syncing_threads(server, |state| {
                state.world.channels.insert(id, channel.clone());
                state.announce(Topic::Server(server), "CHANNEL_UPDATE", |view| view.channel(&channel));
                Ok(())
            })
        })
    }
}

impl State {
    pub(super) fn add_channel(&mut self, server: u64, id: u64, name: &str, kind: ChannelKind) -> Result {
        self.world.server(server)?;
        let channel = Channel::new(id, name, Some(server), kind);
        insert_new(&mut self.world.channels, "channel", id, channel.clone())?;
        self.announce(Topic::Server(server), "CHANNEL_CREATE", |view| view.channel(&channel));
        Ok(())
    }

    /// Makes a change, then sends each bot the threads of any channel that it has just gained.
    pub(super) fn syncing_threads(&mut self, server: u64, change: impl FnOnce(&mut Self) -> Result) -> Result {
        let channels = self.world.channels.values().filter(|it| it.server == Some(server) && it.thread().is_none());
        let mut hidden: Vec<_> = channels.flat_map(|it| self.bots.keys().map(|bot| (*bot, it.id))).collect();
        hidden.retain(|&(bot, channel)| !self.world.may(bot, channel, Permission::View));
        change(self)?;
        hidden.retain(|&(bot, channel)| self.world.may(bot, channel, Permission::View));
        for (bot, channel) in hidden {
            self.announce(Topic::Bot(bot), "THREAD_LIST_SYNC", |view| {
                json!({
                    "guild_id": server.to_string(), "channel_ids": [channel.to_string()],
                    "threads": view.active_threads(channel), "members": [],
                })
            });
        }
        Ok(())
    }
}
