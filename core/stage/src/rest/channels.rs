//! The routes for history, typing, reactions and threads.

use std::collections::BTreeSet;

use serde_json::Value;

use super::call::Call;
use super::form::{self, Checked};
use super::refusal::{self, Refusal};
use crate::actions::{DEFAULT_ARCHIVE_MINUTES, NewThread};
use crate::world::{ChannelKind, Permission};

const THREAD_NAME_LIMIT: usize = 100;
const ARCHIVE_MINUTES: [u64; 4] = [60, 1440, 4320, 10080];
const DISTINCT_REACTION_LIMIT: usize = 20;

impl Call<'_> {
    /// One page, newest first.
    pub fn history(&self) -> Checked<Value> {
        let channel = self.channel()?.id;
        refusal::MISSING_ACCESS.unless(self.channel()?.kind != ChannelKind::Voice || self.may(Permission::Connect))?;
        let number = |key: &str| self.request.query.get(key).map(|value| form::parse_id(key, value)).transpose();
        let limit = self.page_size()?;
        let readable = self.may(Permission::ReadHistory);
        let all: Vec<_> = self.state.world.messages_in(channel).filter(|it| readable && !it.deleted).collect();
        let older_than = |id| all.partition_point(|message| message.id < id);
        let ending_at = |end: usize| end.saturating_sub(limit)..end;
        let starting_at = |start: usize| start..start + limit;
        let page = match (number("around")?, number("before")?, number("after")?) {
            (Some(around), ..) => starting_at(older_than(around).saturating_sub(limit / 2)),
            (_, Some(before), _) => ending_at(older_than(before)),
            (.., Some(after)) => starting_at(older_than(after.saturating_add(1))),
            _ => ending_at(all.len()),
        };
        Ok(all.iter().take(page.end).skip(page.start).rev().map(|message| self.view().message(message)).collect())
    }

    pub fn page_size(&self) -> Checked<usize> {
        let asked = self.request.query.get("limit").map_or(Ok(50), |value| form::parse_id("limit", value))?;
        let limit = usize::try_from(asked).ok().filter(|limit| (1..=100).contains(limit));
        limit.ok_or_else(|| Refusal::invalid("limit", "NUMBER_TYPE_MAX", "Must be from 1 to 100."))
    }

    pub fn typing(&mut self) -> Checked<()> {
        let channel = self.writable_channel()?.id;
        self.state.typing(channel, self.bot);
        Ok(())
    }

    pub fn set_reaction(&mut self, present: bool) -> Checked<()> {
        let (message, emoji) = (self.message()?, self.target.emoji.as_str());
        refusal::UNKNOWN_EMOJI.unless(could_be_emoji(emoji))?;
        self.require_unarchived()?;
        if present {
            self.require(Permission::ReadHistory)?;
            let there: BTreeSet<&str> = message.reactions.iter().map(|reaction| reaction.emoji.as_str()).collect();
            if !there.contains(emoji) {
                self.require(Permission::React)?;
                refusal::TOO_MANY_REACTIONS.unless(there.len() < DISTINCT_REACTION_LIMIT)?;
            }
        }
        Ok(self.state.set_reaction(self.target.message, self.bot, emoji, present)?)
    }

    pub fn start_thread(&mut self) -> Checked<Value> {
        match self.channel()?.kind {
            ChannelKind::Text => self.require(Permission::CreateThreads)?,
            ChannelKind::Dm(_) | ChannelKind::Forum | ChannelKind::Voice | ChannelKind::Thread(_) => {
                return Err(refusal::WRONG_CHANNEL_TYPE);
            }
        }
        let (message, body) = (self.message()?, self.body()?);
        let name = form::text("name", &body["name"], THREAD_NAME_LIMIT)?;
        Refusal::invalid("name", "BASE_TYPE_BAD_LENGTH", "Must be between 1 and 100 in length.")
            .unless(!name.is_empty())?;
        let archive_minutes = match &body["auto_archive_duration"] {
            Value::Null => DEFAULT_ARCHIVE_MINUTES,
            minutes => minutes.as_u64().filter(|minutes| ARCHIVE_MINUTES.contains(minutes)).ok_or_else(|| {
                Refusal::invalid("auto_archive_duration", "BASE_TYPE_CHOICES", "Must be 60, 1440, 4320 or 10080.")
            })?,
        };
        refusal::SYSTEM_MESSAGE.unless(!message.is_system())?;
        let (id, parent) = (message.id, message.channel);
        refusal::THREAD_EXISTS.unless(self.state.world.channel(id).is_err())?;
        self.state.open_thread(NewThread { id, parent, owner: self.bot, name, archive_minutes, members: None })?;
        Ok(self.view().channel(self.state.world.channel(id)?))
    }
}

/// Judged by shape alone: `name:id`, or a short run of symbols. That refuses the usual slips, `:eyes:` and `eyes`.
fn could_be_emoji(emoji: &str) -> bool {
    match emoji.rsplit_once(':') {
        Some((name, id)) => !name.is_empty() && id.parse::<u64>().is_ok_and(|id| id != 0),
        None => {
            let is_keycap_base = |it: char| it.is_ascii_digit() || matches!(it, '#' | '*');
            !emoji.is_ascii()
                && emoji.chars().count() <= 10
                && emoji.chars().all(|it| !it.is_ascii() || is_keycap_base(it))
        }
    }
}
