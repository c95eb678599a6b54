//! Speaking as any account. Permissions are not checked here; only REST enforces them.

use serde_json::json;

use super::Stage;
use crate::actions::{DEFAULT_ARCHIVE_MINUTES, NewThread};
use crate::error::{Result, ensure};
use crate::state::State;
use crate::world::{AccountKind, AllowedPings, ChannelKind, MessageKind};
use crate::{Draft, StageError};

impl Stage {
    /// Posts as a human, a webhook or any bot, and returns the message's id.
    pub fn say(&self, channel: u64, author: u64, draft: impl Into<Draft>) -> Result<u64> {
        let draft = draft.into();
        self.shared.change(|state| {
            let is_forum = state.world.channel(channel)?.kind == ChannelKind::Forum;
            ensure(!is_forum, || format!("forum {channel} holds only posts; use `add_forum_post`"))?;
            state.check_draft(channel, author, &draft)?;
            let (id, allowed) = (state.world.ids.next(), AllowedPings::all_in_text(draft.reply_ping));
            state.post(id, channel, author, draft, &allowed).map(|()| id)
        })
    }

    /// Returns the id of the post, which its thread and its first message share.
    pub fn add_forum_post(&self, forum: u64, author: u64, title: &str, draft: impl Into<Draft>) -> Result<u64> {
        let draft = draft.into();
        self.shared.change(|state| {
            let is_forum = state.world.channel(forum)?.kind == ChannelKind::Forum;
            ensure(is_forum, || format!("channel {forum} is not a forum; use `add_thread`"))?;
            state.check_draft(forum, author, &draft)?;
            let (id, archive_minutes) = (state.world.ids.next(), DEFAULT_ARCHIVE_MINUTES);
            state.open_thread(NewThread {
                id,
                parent: forum,
                owner: author,
                name: title,
                archive_minutes,
                members: None,
            })?;
            state.post(id, id, author, draft, &AllowedPings::all_in_text(false)).map(|()| id)
        })
    }

    /// Edits as the author. A reply keeps its ping, or its lack of one.
    pub fn edit(&self, message: u64, text: impl Into<String>) -> Result {
        let text = text.into();
        self.shared.change(|state| {
            let old = state.world.message(message)?;
            state.check_length(old.author, &text)?;
            state.edit(message, Some(text), &AllowedPings::all_in_text(old.pinged_reply))
        })
    }

    /// Adds a link preview: a MESSAGE_UPDATE that is no edit.
    pub fn unfurl(&self, message: u64, title: &str, description: &str) -> Result {
        self.shared.change(|state| {
            let preview = json!({ "type": "link", "title": title, "description": description });
            state.world.message_mut(message)?.embeds.push(preview);
            state.announce_update(message)
        })
    }

    pub fn delete(&self, message: u64) -> Result {
        self.delete_all(&[message])
    }

    /// Deletes messages of one channel at once, as MESSAGE_DELETE_BULK if there are several.
    pub fn delete_all(&self, messages: &[u64]) -> Result {
        let messages: Vec<u64> = std::collections::BTreeSet::from_iter(messages.iter().copied()).into_iter().collect();
        let Some(&first) = messages.first() else { return Ok(()) };
        self.shared.change(|state| {
            let channel = state.world.message(first)?.channel;
            messages.iter().try_for_each(|message| state.check_in_channel(*message, channel))?;
            state.delete(channel, &messages)
        })
    }

    pub fn react(&self, message: u64, by: u64, emoji: &str) -> Result {
        self.shared.change(|state| {
            state.check_present(state.world.message(message)?.channel, by)?;
            state.set_reaction(message, by, emoji, true)
        })
    }
}

impl State {
    /// Whether the account has any standing in the channel.
    pub(super) fn check_present(&self, channel: u64, account: u64) -> Result {
        let place = self.world.channel(channel)?;
        let elsewhere = || format!("account {account} does not belong to channel {channel}");
        match (self.world.account(account)?.kind, self.world.server_of(channel)) {
            (AccountKind::Webhook { channel: home, .. }, _) => ensure(place.governing() == home, elsewhere),
            (_, Some(server)) if server.members.contains_key(&account) => Ok(()),
            (_, Some(server)) => Err(StageError::NotMember { account, server: server.id }),
            (_, None) => ensure(matches!(place.kind, ChannelKind::Dm(pair) if pair.contains(&account)), elsewhere),
        }
    }

    fn check_draft(&self, channel: u64, author: u64, draft: &Draft) -> Result {
        self.check_present(channel, author)?;
        self.check_length(author, &draft.text)?;
        let is_webhook = matches!(self.world.account(author)?.kind, AccountKind::Webhook { .. });
        ensure(is_webhook || draft.username.is_none(), || {
            format!("account {author} is no webhook, so it has one name")
        })?;
        match draft.kind {
            MessageKind::Reply(message) => self.check_in_channel(message, channel),
            MessageKind::Forward(message) => self.world.message(message).map(drop),
            _ => Ok(()),
        }
    }

    fn check_in_channel(&self, message: u64, channel: u64) -> Result {
        ensure(self.world.message(message)?.channel == channel, || {
            format!("message {message} is not in channel {channel}")
        })
    }

    /// Every human is taken to have Nitro.
    fn check_length(&self, author: u64, text: &str) -> Result {
        let limit = if self.world.account(author)?.kind == AccountKind::Human { 4000 } else { 2000 };
        ensure(text.chars().count() <= limit, || format!("Discord takes at most {limit} characters; split the message"))
    }
}
