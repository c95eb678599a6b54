//! The routes that list servers and their threads, and look up members and their voice states.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::call::Call;
use super::form::{self, Checked};
use super::refusal::{self, Refusal};
use crate::snowflake::distinct_time;
use crate::world::{ChannelKind, EVERYONE_PERMISSIONS, Permission, Server};

const SERVER_PAGE: u64 = 200;

impl Call<'_> {
    pub fn server(&self) -> Checked<&Server> {
        let server = self.state.world.servers.get(&self.target.server).ok_or(refusal::UNKNOWN_SERVER)?;
        refusal::MISSING_ACCESS.unless(server.members.contains_key(&self.bot)).map(|()| server)
    }

    /// One page, by id. With `before` alone it is the page that ends there.
    pub fn own_servers(&self) -> Checked<Value> {
        let number = |key| self.request.query.get(key).map(|value| form::parse_id(key, value)).transpose();
        let (before, after, limit) = (number("before")?, number("after")?, number("limit")?.unwrap_or(SERVER_PAGE));
        Refusal::invalid("limit", "NUMBER_TYPE_MAX", "Must be from 1 to 200.")
            .unless((1..=SERVER_PAGE).contains(&limit))?;
        let mut servers: Vec<_> = self.state.world.servers.values().collect();
        servers.retain(|it| {
            it.members.contains_key(&self.bot) && Some(it.id) > after && before.is_none_or(|id| it.id < id)
        });
        let skipped =
            if before.is_some() && after.is_none() { servers.len().saturating_sub(limit as usize) } else { 0 };
        let listed = |server: &&Server| {
            json!({
                "id": server.id.to_string(), "name": server.name, "icon": null, "banner": null, "features": [],
                "owner": server.owner == self.bot, "permissions": EVERYONE_PERMISSIONS.to_string(),
            })
        };
        Ok(servers.iter().skip(skipped).take(limit as usize).map(listed).collect())
    }

    pub fn member(&self) -> Checked<Value> {
        self.view().member(self.server()?, self.target.user).ok_or(refusal::UNKNOWN_MEMBER)
    }

    pub fn voice_state(&self, account: u64) -> Checked<Value> {
        let state = self.state.world.voice_states.get(&(self.server()?.id, account));
        let (state, view) = (state.ok_or(refusal::UNKNOWN_VOICE_STATE)?, self.view());
        Ok(view.placed(view.voice_state(account, state), state.channel, Some(account)))
    }

    pub fn active_threads(&self) -> Checked<Value> {
        Ok(json!({ "threads": self.view().active_threads_in(self.server()?.id), "members": [] }))
    }

    /// One page, the most recently archived first.
    pub fn archived_threads(&self) -> Checked<Value> {
        let parent = self.channel()?;
        refusal::WRONG_CHANNEL_TYPE.unless(matches!(parent.kind, ChannelKind::Text | ChannelKind::Forum))?;
        refusal::MISSING_ACCESS.unless(self.may(Permission::ReadHistory))?;
        let before = self.request.query.get("before").map_or(Ok(Timestamp::MAX), |time| time.parse());
        let before = before.map_err(|_| Refusal::invalid("before", "DATE_TIME_TYPE_PARSE", "Must be ISO 8601."))?;
        let mut threads: Vec<_> = self.state.world.threads_of(parent.id).collect();
        threads
            .retain(|(_, thread)| thread.archived && !thread.private && distinct_time(thread.archive_changed) < before);
        threads.sort_by_key(|(_, thread)| Reverse(thread.archive_changed));
        let limit = self.page_size()?;
        let page = Value::from_iter(threads.iter().take(limit).map(|(channel, _)| self.view().channel(channel)));
        Ok(json!({ "threads": page, "members": [], "has_more": threads.len() > limit }))
    }
}
