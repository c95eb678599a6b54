//! One server as one bot sees it, and Discord's rules for working out its permissions there.

use std::collections::BTreeMap;

use greenroom_domain::{ChannelId, Openness, Place, RoleId, UnixMs, UserId};
use serde::{Deserialize, Serialize};
use serenity::model::{
    Permissions,
    channel::{ChannelType, PermissionOverwriteType},
};

use super::{audience::Audience, threads::Threads};
use crate::wire::{self, unix_ms};

/// serenity has no name for this type. Like a forum, it holds only threads.
const MEDIA_CHANNEL: u8 = 16;

#[derive(Serialize, Deserialize)]
pub struct Server {
    pub me: UserId,
    pub managed_role: Option<RoleId>,
    pub threads: Threads,
    /// It has the server's own id.
    everyone: RoleId,
    is_owner: bool,
    my_roles: Vec<RoleId>,
    timed_out_until: UnixMs,
    roles: BTreeMap<RoleId, Role>,
    channels: BTreeMap<ChannelId, Channel>,
}

#[derive(Serialize, Deserialize)]
struct Role {
    name: Box<str>,
    permissions: Permissions,
}

#[derive(Serialize, Deserialize)]
struct Channel {
    name: Box<str>,
    takes_messages: bool,
    audience: Audience,
    /// For roles and for the bot itself.
    overwrites: Box<[Overwrite]>,
}

#[derive(Serialize, Deserialize)]
struct Overwrite {
    target: u64,
    allow: Permissions,
    deny: Permissions,
}

impl Server {
    pub fn new(guild: &wire::Guild, me: UserId) -> Self {
        let mut server = Self {
            me,
            managed_role: None,
            threads: Threads::default(),
            everyone: RoleId(guild.id.get()),
            is_owner: false,
            my_roles: Vec::new(),
            timed_out_until: 0,
            roles: BTreeMap::new(),
            channels: BTreeMap::new(),
        };
        server.update(guild);
        // Should its member record be unreadable, a bot still has its own role.
        server.my_roles.extend(server.managed_role);
        guild.members.iter().for_each(|member| server.put_member(member));
        guild.channels.iter().chain(guild.threads.iter()).for_each(|channel| server.put_channel(channel));
        // Inserting in id order leaves the tree's nodes half empty; collecting fills them.
        server.channels = server.channels.into_iter().collect();
        server.roles = server.roles.into_iter().collect();
        server
    }

    pub fn update(&mut self, guild: &wire::Guild) {
        self.is_owner = guild.owner_id.map_or(self.is_owner, |owner| owner == self.me.0);
        guild.roles.iter().for_each(|role| self.put_role(role));
    }

    pub fn put_role(&mut self, role: &wire::Role) {
        let id = RoleId(role.id.get());
        if role.tags.as_ref().and_then(|tags| *tags.bot_id).is_some_and(|bot| bot == self.me.0) {
            self.managed_role = Some(id);
        }
        self.roles
            .insert(id, Role { name: role.name.text().into(), permissions: role.permissions.unwrap_or_default() });
    }

    pub fn remove_role(&mut self, id: RoleId) {
        self.roles.remove(&id);
        self.my_roles.retain(|role| *role != id);
        self.managed_role.take_if(|role| *role == id);
    }

    pub fn put_member(&mut self, member: &wire::Member) {
        if member.user.as_ref().is_some_and(|user| user.id == self.me.0) {
            self.my_roles = member.roles.iter().map(|role| RoleId(role.get())).collect();
            self.timed_out_until = member.communication_disabled_until.map_or(0, unix_ms);
        }
    }

    pub fn put_channel(&mut self, channel: &wire::Channel) {
        if let Some(parent) = channel.thread_parent().map(|parent| ChannelId(parent.get())) {
            let moderator = self.granted(parent).is_some_and(Permissions::manage_threads);
            return self.threads.put(channel, parent, moderator);
        }
        let overwrites = channel.overwrites().filter_map(|overwrite| {
            let target = match overwrite.kind {
                PermissionOverwriteType::Role(role) => role.get(),
                PermissionOverwriteType::Member(user) if user == self.me.0 => user.get(),
                _ => return None,
            };
            Some(Overwrite { target, allow: overwrite.allow, deny: overwrite.deny })
        });
        use ChannelType::{Category, Directory, Forum, Unknown};
        let compact = Channel {
            name: channel.name.text().into(),
            takes_messages: !matches!(*channel.kind, Some(Category | Directory | Forum | Unknown(MEDIA_CHANNEL))),
            audience: Audience::of(channel, self.everyone.0),
            overwrites: overwrites.collect(),
        };
        self.channels.insert(ChannelId(channel.id.get()), compact);
    }

    pub fn remove_channel(&mut self, id: ChannelId) {
        self.channels.remove(&id);
        self.threads.remove_where(|thread_id, thread| thread_id == id || thread.parent == id);
    }

    pub fn sync_threads(&mut self, list: &wire::ThreadList) {
        let parents = list.channel_ids.as_ref();
        self.threads.remove_where(|_, thread| parents.is_none_or(|ids| ids.iter().any(|id| *id == thread.parent.0)));
        list.threads.iter().for_each(|thread| self.put_channel(thread));
        list.members.iter().for_each(|member| self.threads.set_joined(ChannelId(member.id.get()), true));
    }

    pub fn has(&self, id: ChannelId) -> bool {
        self.channels.contains_key(&id) || self.threads.get(id).is_some()
    }

    pub fn takes_messages(&self, id: ChannelId) -> bool {
        let governing = self.threads.get(id).map(|thread| thread.parent);
        match governing {
            Some(parent) => self.channels.contains_key(&parent),
            None => self.channels.get(&id).is_some_and(|channel| channel.takes_messages),
        }
    }

    /// A thread of which no news has come may be a private one.
    pub fn openness(&self, id: ChannelId) -> Openness {
        let governing = match self.threads.get(id) {
            Some(thread) if !thread.public => return Openness::Closed,
            Some(thread) => thread.parent,
            None => id,
        };
        let everyone = self.roles.get(&self.everyone).map(|role| role.permissions).unwrap_or_default();
        match self.channels.get(&governing) {
            Some(channel) if channel.audience.is_public(everyone) => Openness::Public,
            Some(_) => Openness::Restricted,
            None => Openness::Closed,
        }
    }

    pub fn is_age_restricted(&self, place: &Place) -> bool {
        let governing = self.threads.get(place.channel).map_or(place.governing_channel(), |thread| thread.parent);
        self.channels.get(&governing).is_some_and(|channel| channel.audience.is_age_restricted)
    }

    pub fn label(&self, id: u64) -> Option<&str> {
        let role = self.roles.get(&RoleId(id)).map(|role| &*role.name);
        role.or_else(|| self.channels.get(&ChannelId(id)).map(|channel| &*channel.name))
            .or_else(|| self.threads.get(ChannelId(id)).map(|thread| &*thread.name))
    }

    /// What is granted, less what a moderator's timeout takes away for now.
    pub fn usable(&self, id: ChannelId, now: UnixMs) -> Option<Permissions> {
        let granted = self.granted(id)?;
        let timed_out = now < self.timed_out_until && !self.server_wide().administrator();
        Some(if timed_out {
            granted & (Permissions::VIEW_CHANNEL | Permissions::READ_MESSAGE_HISTORY)
        } else {
            granted
        })
    }

    /// The bot's permissions in a channel or thread, if that is known.
    pub fn granted(&self, id: ChannelId) -> Option<Permissions> {
        let thread = self.threads.get(id);
        let channel = self.channels.get(&thread.map_or(id, |thread| thread.parent))?;
        let mut granted = self.server_wide();
        if granted.administrator() {
            return Some(Permissions::all());
        }
        // Each layer overrides the one before, and within a layer an allowance beats a denial.
        let layers: [&dyn Fn(u64) -> bool; 3] = [
            &|target| target == self.everyone.0,
            &|target| target != self.everyone.0 && self.my_roles.contains(&RoleId(target)),
            &|target| target == self.me.0,
        ];
        for applies in layers {
            let layer = || channel.overwrites.iter().filter(|overwrite| applies(overwrite.target));
            granted -= layer().map(|overwrite| overwrite.deny).collect();
            granted |= layer().map(|overwrite| overwrite.allow).collect();
        }
        if thread.is_some_and(|thread| thread.private && !thread.joined) && !granted.manage_threads() {
            granted -= Permissions::VIEW_CHANNEL;
        }
        Some(granted)
    }

    fn server_wide(&self) -> Permissions {
        if self.is_owner {
            return Permissions::all();
        }
        let held = self.my_roles.iter().chain([&self.everyone]).filter_map(|id| self.roles.get(id));
        held.map(|role| role.permissions).collect()
    }
}
