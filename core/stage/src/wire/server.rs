//! Servers, roles, members and channels on the wire.

use serde_json::{Value, json};

use super::{View, ids, with};
use crate::snowflake::{distinct_time, timestamp, written};
use crate::world::{Channel, ChannelKind, EVERYONE_PERMISSIONS, Permission, Role, Server, VoiceState};

impl View<'_> {
    /// GUILD_CREATE. It lists hidden channels too, so a client has to work out the overwrites.
    pub fn server(self, server: &Server) -> Value {
        let in_voice = || self.world.voice_states_in(server.id);
        let listed = in_voice().map(|(account, _)| account).filter(|account| *account != self.bot);
        let contents = json!({
            "joined_at": server.members.get(&self.bot).map(|member| timestamp(member.joined)),
            "large": false, "unavailable": false, "member_count": server.members.len(),
            "members": Value::from_iter([self.bot].into_iter().chain(listed).filter_map(|it| self.member(server, it))),
            "voice_states": Value::from_iter(in_voice().map(|(account, state)| self.voice_state(account, state))),
            "channels": self.channels_of(server.id),
            "threads": self.active_threads_in(server.id),
            "presences": [], "stage_instances": [], "guild_scheduled_events": [], "soundboard_sounds": [],
        });
        with(self.bare_server(server), contents)
    }

    /// As REST gives it: with its roles, but no members or channels.
    pub fn bare_server(self, server: &Server) -> Value {
        let settings = json!({
            "icon": null, "splash": null, "discovery_splash": null, "banner": null, "description": null,
            "afk_channel_id": null, "afk_timeout": 300, "system_channel_id": null, "system_channel_flags": 0,
            "rules_channel_id": null, "public_updates_channel_id": null, "safety_alerts_channel_id": null,
            "application_id": null, "vanity_url_code": null, "preferred_locale": "en-US",
            "verification_level": 0, "default_message_notifications": 1, "explicit_content_filter": 0,
            "mfa_level": 0, "nsfw_level": 0, "premium_tier": 0, "premium_progress_bar_enabled": false,
        });
        let own = json!({
            "id": server.id.to_string(), "name": server.name, "owner_id": server.owner.to_string(),
            "roles": self.roles(server), "emojis": [], "stickers": [], "features": [],
        });
        with(settings, own)
    }

    pub fn roles(self, server: &Server) -> Value {
        let everyone = with(
            role(server.id, &Role { name: "@everyone".into(), managed_for: None }),
            json!({ "permissions": EVERYONE_PERMISSIONS.to_string(), "position": 0 }),
        );
        [everyone].into_iter().chain(server.roles.iter().map(|(id, it)| role(*id, it))).collect()
    }

    /// Hidden ones too, but no threads.
    pub fn channels_of(self, server: u64) -> Value {
        let channels = self.world.channels.values().filter(|it| it.server == Some(server) && it.thread().is_none());
        channels.map(|channel| self.channel(channel)).collect()
    }

    pub fn active_threads_in(self, server: u64) -> Value {
        let is_active = |it: &&Channel| it.server == Some(server) && it.thread().is_some_and(|thread| !thread.archived);
        let active = self.world.channels.values().filter(is_active);
        active.filter(|it| self.world.may(self.bot, it.id, Permission::View)).map(|it| self.channel(it)).collect()
    }

    pub fn active_threads(self, parent: u64) -> Vec<Value> {
        let is_visible = |channel: &Channel| self.world.may(self.bot, channel.id, Permission::View);
        let active = self.world.threads_of(parent).filter(|(channel, thread)| is_visible(channel) && !thread.archived);
        active.map(|(channel, _)| self.channel(channel)).collect()
    }

    pub fn member(self, server: &Server, account: u64) -> Option<Value> {
        Some(with(partial_member(server, account)?, json!({ "user": self.user(account) })))
    }

    /// Without its server and member, as GUILD_CREATE lists it.
    pub fn voice_state(self, account: u64, state: &VoiceState) -> Value {
        json!({
            "user_id": account.to_string(), "channel_id": state.channel.to_string(), "session_id": state.session,
            "self_mute": state.self_mute, "self_deaf": state.self_deaf, "self_video": false, "mute": false,
            "deaf": false, "suppress": !self.world.may(account, state.channel, Permission::Speak),
            "request_to_speak_timestamp": null,
        })
    }

    pub fn channel(self, channel: &Channel) -> Value {
        let common = json!({
            "id": channel.id.to_string(), "flags": 0, "last_message_id": channel.last_message.map(|id| id.to_string()),
        });
        let named = json!({
            "guild_id": channel.server.map(|id| id.to_string()), "name": channel.name, "rate_limit_per_user": 0,
        });
        let particular = match channel.kind {
            ChannelKind::Dm(parties) => {
                let others = parties.into_iter().filter(|party| *party != self.bot).map(|party| self.user(party));
                return with(common, json!({ "type": 1, "recipients": Value::from_iter(others) }));
            }
            ChannelKind::Text => self.top_level(channel, 0),
            ChannelKind::Voice => {
                with(self.top_level(channel, 2), json!({ "bitrate": 64_000, "user_limit": 0, "rtc_region": null }))
            }
            ChannelKind::Forum => with(self.top_level(channel, 15), json!({ "available_tags": [] })),
            ChannelKind::Thread(thread) => {
                let sent = || self.world.messages_in(channel.id).filter(|it| it.id != channel.id && !it.is_system());
                json!({
                    "type": thread.wire_type(),
                    "parent_id": thread.parent.to_string(), "owner_id": thread.owner.to_string(),
                    "message_count": sent().filter(|message| !message.deleted).count(),
                    "total_message_sent": sent().count(), "member_count": channel.members.len().max(1),
                    "thread_metadata": {
                        "archived": thread.archived, "locked": thread.locked,
                        "auto_archive_duration": thread.archive_minutes,
                        "archive_timestamp": written(distinct_time(thread.archive_changed)),
                        "create_timestamp": timestamp(thread.created),
                    },
                })
            }
        };
        with(with(common, named), particular)
    }

    fn top_level(self, channel: &Channel, channel_type: u8) -> Value {
        let overwrites = channel.overwrites.iter().map(|(id, overwrite)| {
            json!({
                "id": id.to_string(), "type": u8::from(self.world.accounts.contains_key(id)),
                "allow": overwrite.allow.to_string(), "deny": overwrite.deny.to_string(),
            })
        });
        json!({
            "type": channel_type, "position": 0, "parent_id": null, "topic": null, "nsfw": channel.age_restricted,
            "permission_overwrites": Value::from_iter(overwrites),
        })
    }
}

pub fn role(id: u64, role: &Role) -> Value {
    let fields = json!({
        "id": id.to_string(), "name": role.name, "permissions": "0", "position": 1, "flags": 0,
        "color": 0, "colors": { "primary_color": 0, "secondary_color": null, "tertiary_color": null },
        "hoist": false, "mentionable": false, "managed": role.managed_for.is_some(), "icon": null, "unicode_emoji": null,
    });
    match role.managed_for {
        Some(bot) => with(fields, json!({ "tags": { "bot_id": bot.to_string() } })),
        None => fields,
    }
}

/// A member without its user, as messages carry it.
pub fn partial_member(server: &Server, account: u64) -> Option<Value> {
    let member = server.members.get(&account)?;
    Some(json!({
        "nick": member.nickname, "roles": ids(&member.roles), "joined_at": timestamp(member.joined),
        "deaf": false, "mute": false, "pending": false, "flags": 0, "avatar": null, "premium_since": null,
    }))
}
