//! Servers and what they hold.

use greenroom_domain::{self as domain, Place};
use serde::{Deserialize, de::IgnoredAny};
use serenity::model::{
    Permissions, Timestamp,
    channel::{ChannelType, PermissionOverwrite},
    id::{ChannelId, GuildId, MessageId, RoleId, UserId},
};

use super::{
    lenient::{Each, Maybe, Text},
    message::User,
    voice::VoiceState,
};

#[derive(Debug, Deserialize)]
pub struct Guild {
    pub id: GuildId,
    /// An outage: the bot is still a member.
    pub unavailable: Maybe<bool>,
    pub owner_id: Maybe<UserId>,
    pub roles: Each<Role>,
    pub members: Each<Member>,
    pub channels: Each<Channel>,
    pub threads: Each<Channel>,
    pub voice_states: Each<VoiceState>,
}

#[derive(Debug, Deserialize)]
pub struct Role {
    pub id: RoleId,
    pub name: Maybe<Text>,
    pub permissions: Maybe<Permissions>,
    pub tags: Maybe<RoleTags>,
}

#[derive(Debug, Deserialize)]
pub struct RoleTags {
    pub bot_id: Maybe<UserId>,
}

#[derive(Debug, Deserialize)]
pub struct Member {
    pub guild_id: Maybe<GuildId>,
    pub user: Maybe<Box<User>>,
    pub nick: Maybe<Text>,
    pub roles: Each<RoleId>,
    pub communication_disabled_until: Maybe<Timestamp>,
}

impl Member {
    pub fn author(&self) -> Option<domain::Author> {
        let roles = self.roles.iter().map(|id| domain::RoleId(id.get())).collect();
        Some(domain::Author { person: self.user.as_ref()?.person(Some(self), false), roles })
    }
}

/// An object of which only the id matters.
#[derive(Debug, Deserialize)]
pub struct Identified<T> {
    pub id: T,
}

/// A channel, thread or forum post.
#[derive(Debug, Deserialize)]
pub struct Channel {
    pub id: ChannelId,
    pub guild_id: Maybe<GuildId>,
    #[serde(rename = "type")]
    pub kind: Maybe<ChannelType>,
    pub name: Maybe<Text>,
    pub parent_id: Maybe<ChannelId>,
    pub owner_id: Maybe<UserId>,
    pub last_message_id: Maybe<MessageId>,
    /// One that is not understood keeps its place, since it may keep someone out.
    pub permission_overwrites: Maybe<Vec<Maybe<PermissionOverwrite>>>,
    pub nsfw: Maybe<bool>,
    pub thread_metadata: Maybe<ThreadMetadata>,
    /// Present if the bot has joined this thread.
    pub member: Option<IgnoredAny>,
}

impl Channel {
    /// The channel that holds this thread. An ordinary channel has none: its `parent_id` is only a category.
    pub fn thread_parent(&self) -> Option<ChannelId> {
        use ChannelType::{NewsThread, PrivateThread, PublicThread};
        let is_thread = matches!(*self.kind, Some(NewsThread | PublicThread | PrivateThread));
        self.parent_id.filter(|_| is_thread || self.thread_metadata.is_some())
    }

    pub fn place(&self, server: Option<domain::ServerId>) -> Place {
        let parent = self.thread_parent().map(|id| domain::ChannelId(id.get()));
        let thread_owner = parent.and(*self.owner_id).map(|id| domain::UserId(id.get()));
        Place { channel: domain::ChannelId(self.id.get()), parent, server, thread_owner }
    }

    /// Those that are understood.
    pub fn overwrites(&self) -> impl Iterator<Item = &PermissionOverwrite> {
        self.permission_overwrites.iter().flatten().filter_map(|overwrite| overwrite.as_ref())
    }

    pub fn is_public_thread(&self) -> bool {
        matches!(*self.kind, Some(ChannelType::PublicThread | ChannelType::NewsThread))
    }

    pub fn is_private_thread(&self) -> bool {
        *self.kind == Some(ChannelType::PrivateThread)
    }
}

#[derive(Debug, Deserialize)]
pub struct ThreadMetadata {
    pub archived: Maybe<bool>,
    pub locked: Maybe<bool>,
    /// As written, since it marks the next page to the microsecond.
    pub archive_timestamp: Maybe<String>,
}

/// A list of threads, from REST.
#[derive(Debug, Deserialize)]
pub struct ThreadPage {
    pub threads: Vec<Maybe<Channel>>,
    pub has_more: Maybe<bool>,
}

#[derive(Debug, Deserialize)]
pub struct ThreadList {
    pub guild_id: GuildId,
    /// The channels whose threads these are. Absent: all of them.
    pub channel_ids: Maybe<Vec<ChannelId>>,
    pub threads: Each<Channel>,
    /// The threads that the bot has joined.
    pub members: Each<Identified<ChannelId>>,
}

#[derive(Debug, Deserialize)]
pub struct ThreadMembers {
    pub id: ChannelId,
    pub guild_id: GuildId,
    pub added_members: Each<ThreadMember>,
    pub removed_member_ids: Each<UserId>,
}

#[derive(Debug, Deserialize)]
pub struct ThreadMember {
    pub user_id: UserId,
}

#[derive(Debug, Deserialize)]
pub struct RoleChange {
    pub guild_id: GuildId,
    pub role: Role,
}

#[derive(Debug, Deserialize)]
pub struct RoleDeletion {
    pub guild_id: GuildId,
    pub role_id: RoleId,
}
