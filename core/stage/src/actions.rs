//! Changes to a conversation, each stored, logged and announced. REST and the Rust API check first, then call these.

use serde_json::{Value, json};

use crate::error::Result;
use crate::gateway::Topic;
use crate::state::State;
use crate::wire::{self, with};
use crate::world::{AllowedPings, Channel, ChannelKind, Message, MessageKind, ThreadState, insert_new};
use crate::{Activity, Draft, Reaction, Revision};

/// Beyond this, the oldest are forgotten.
const REVISION_LIMIT: usize = 1000;

pub const DEFAULT_ARCHIVE_MINUTES: u64 = 1440;

pub struct NewThread<'a> {
    pub id: u64,
    pub parent: u64,
    pub owner: u64,
    pub name: &'a str,
    pub archive_minutes: u64,
    /// Present for a private thread. Its owner is one too.
    pub members: Option<&'a [u64]>,
}

impl State {
    pub fn post(&mut self, id: u64, channel: u64, author: u64, draft: Draft, allowed: &AllowedPings) -> Result {
        let snapshot = match draft.kind {
            MessageKind::Forward(source) => {
                let source = self.world.message(source)?;
                Some(source.snapshot.clone().unwrap_or_else(|| Box::new(source.clone())))
            }
            _ => None,
        };
        let text = draft.text.clone();
        let mut message =
            Message { snapshot, pinged_reply: allowed.replied_user, ..Message::new(id, channel, author, draft) };
        message.attachments.iter_mut().for_each(|attachment| attachment.id = self.world.ids.next());
        message.pings = self.world.pings(&message, allowed);
        message.revisions.push(Revision { text: text.clone(), pings: message.pings.clone() });

        if self.world.channel(channel)?.thread().is_some_and(|thread| thread.archived) {
            self.update_thread(channel, |thread| thread.archived = false)?;
        }
        self.world.add_message(message.clone());
        if !message.is_system() {
            self.log.record(Activity::Posted { channel, message: id, author, text });
        }
        self.announce_message(&message, "MESSAGE_CREATE", |view| {
            with_nonce(view.message_event(&message), message.nonce.as_ref())
        });
        Ok(())
    }

    /// Only new text changes the pings.
    pub fn edit(&mut self, id: u64, text: Option<String>, allowed: &AllowedPings) -> Result {
        if let Some(text) = text {
            self.world.message_mut(id)?.text = text;
            self.world.message_mut(id)?.pings = self.world.pings(self.world.message(id)?, allowed);
        }
        let now = self.world.ids.next();
        let message = self.world.message_mut(id)?;
        message.edited = Some(now);
        let (text, pings) = (message.text.clone(), message.pings.clone());
        message.revisions.push(Revision { text: text.clone(), pings });
        if message.revisions.len() > REVISION_LIMIT {
            message.revisions.remove(0);
        }
        self.log.record(Activity::Edited { channel: message.channel, message: id, author: message.author, text });
        self.announce_update(id)
    }

    pub fn announce_update(&mut self, id: u64) -> Result {
        let message = self.world.message(id)?.clone();
        self.announce_message(&message, "MESSAGE_UPDATE", |view| view.message_event(&message));
        Ok(())
    }

    /// More than one message makes a bulk deletion.
    pub fn delete(&mut self, channel: u64, ids: &[u64]) -> Result {
        for &message in ids {
            self.world.message_mut(message)?.deleted = true;
            self.log.record(Activity::Deleted { channel, message });
        }
        let (name, event) = match ids {
            [id] => ("MESSAGE_DELETE", json!({ "id": id.to_string() })),
            _ => ("MESSAGE_DELETE_BULK", json!({ "ids": wire::ids(ids) })),
        };
        let event = with(event, json!({ "channel_id": channel.to_string() }));
        self.announce(Topic::Messages(channel), name, |view| view.placed(event.clone(), channel, None));
        Ok(())
    }

    /// Adds or removes a reaction. Repeating either does nothing.
    pub fn set_reaction(&mut self, id: u64, by: u64, emoji: &str, present: bool) -> Result {
        let message = self.world.message_mut(id)?;
        let reaction = Reaction { emoji: emoji.to_owned(), by };
        if message.reactions.contains(&reaction) == present {
            return Ok(());
        }
        let channel = message.channel;
        let mut event = json!({
            "user_id": by.to_string(), "channel_id": channel.to_string(), "message_id": id.to_string(),
            "emoji": wire::emoji(emoji), "burst": false, "type": 0,
        });
        let emoji = emoji.to_owned();
        let (name, member, activity) = if present {
            message.reactions.push(reaction);
            event["message_author_id"] = message.author.to_string().into();
            ("MESSAGE_REACTION_ADD", Some(by), Activity::Reacted { channel, message: id, by, emoji })
        } else {
            message.reactions.retain(|other| *other != reaction);
            ("MESSAGE_REACTION_REMOVE", None, Activity::Unreacted { channel, message: id, by, emoji })
        };
        self.log.record(activity);
        self.announce(Topic::Reactions(channel), name, |view| view.placed(event.clone(), channel, member));
        Ok(())
    }

    pub fn typing(&mut self, channel: u64, bot: u64) {
        self.log.record(Activity::Typing { channel, bot });
        let event = json!({
            "channel_id": channel.to_string(), "user_id": bot.to_string(), "timestamp": jiff::Timestamp::now().as_second(),
        });
        self.announce(Topic::Typing(channel), "TYPING_START", |view| view.placed(event.clone(), channel, Some(bot)));
    }

    /// If its id is that of a message in the parent, the thread starts from that message.
    pub fn open_thread(&mut self, new: NewThread) -> Result {
        let NewThread { id, parent, owner, name, archive_minutes, members } = new;
        let created = self.world.ids.next();
        let thread = ThreadState {
            parent,
            owner,
            created,
            archive_minutes,
            archived: false,
            archive_changed: created,
            locked: false,
            private: members.is_some(),
        };
        let mut channel = Channel::new(id, name, self.world.channel(parent)?.server, ChannelKind::Thread(thread));
        channel.members = members.map(|members| [members, &[owner]].concat()).unwrap_or_default();
        insert_new(&mut self.world.channels, "channel", id, channel.clone())?;
        self.log.record(Activity::ThreadStarted { parent, thread: id, owner, name: name.to_owned() });
        self.announce(Topic::Threads(id), "THREAD_CREATE", |view| {
            with(view.channel(&channel), json!({ "newly_created": true }))
        });
        if self.world.message(id).is_ok_and(|message| message.channel == parent) {
            self.announce_update(id)?;
            let starter = Draft { kind: MessageKind::ThreadStarter { parent }, ..Draft::default() };
            self.post(created, id, owner, starter, &AllowedPings::all_in_text(false))?;
        }
        Ok(())
    }

    pub fn update_thread(&mut self, id: u64, update: impl FnOnce(&mut ThreadState)) -> Result {
        let Some(Channel { kind: ChannelKind::Thread(thread), .. }) = self.world.channels.get_mut(&id) else {
            return Err(crate::error::unknown("thread", id));
        };
        let was_archived = thread.archived;
        update(thread);
        if thread.archived != was_archived {
            thread.archive_changed = self.world.ids.next();
        }
        let channel = self.world.channel(id)?.clone();
        self.announce(Topic::Threads(id), "THREAD_UPDATE", |view| view.channel(&channel));
        Ok(())
    }
}

/// A nonce comes back only in the creation's event and response, never from history.
pub fn with_nonce(message: Value, nonce: Option<&Value>) -> Value {
    match nonce {
        Some(nonce) => with(message, json!({ "nonce": nonce })),
        None => message,
    }
}
