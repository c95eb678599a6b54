//! Servers, channels, accounts and messages, as plain data.

mod message;
mod permissions;
mod pings;

use std::collections::{BTreeMap, BTreeSet};

pub use message::{Attachment, Button, Message, MessageKind, Reaction, Revision};
pub use permissions::{EVERYONE_PERMISSIONS, Overwrite, Permission};
pub use pings::{Allowed, AllowedPings, Pings};

use crate::StageError;
use crate::error::{Result, unknown};
use crate::snowflake::Snowflakes;

/// Beyond this, the oldest are forgotten.
const MESSAGE_LIMIT: usize = 100_000;

#[derive(Default)]
pub struct World {
    /// Where attachments are served.
    pub files_url: String,
    pub ids: Snowflakes,
    pub servers: BTreeMap<u64, Server>,
    pub channels: BTreeMap<u64, Channel>,
    pub accounts: BTreeMap<u64, Account>,
    pub messages: BTreeMap<u64, Message>,
    /// By server and account.
    pub voice_states: BTreeMap<(u64, u64), VoiceState>,
    /// Each message's channel and id.
    by_channel: BTreeSet<(u64, u64)>,
}

pub struct Server {
    pub id: u64,
    pub name: String,
    /// An id that no account has, since an owner would be above every overwrite.
    pub owner: u64,
    /// Without `@everyone`, whose id is the server's.
    pub roles: BTreeMap<u64, Role>,
    pub members: BTreeMap<u64, Member>,
}

pub struct Role {
    pub name: String,
    pub managed_for: Option<u64>,
}

pub struct Member {
    pub nickname: Option<String>,
    pub roles: Vec<u64>,
    /// A snowflake, for its time.
    pub joined: u64,
}

#[derive(Clone, Default)]
pub struct VoiceState {
    pub channel: u64,
    /// For a bot, the id of the gateway session that asked for it.
    pub session: String,
    /// What admits it to the voice server. Absent once that has revoked it.
    pub token: Option<String>,
    pub self_mute: bool,
    pub self_deaf: bool,
}

pub struct Account {
    pub name: String,
    pub kind: AccountKind,
    pub refuses_dms: bool,
    /// Its picture's hash.
    pub avatar: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccountKind {
    Human,
    Bot,
    Webhook { channel: u64, application: Option<u64> },
}

#[derive(Clone)]
pub struct Channel {
    pub id: u64,
    pub name: String,
    /// Absent in a DM.
    pub server: Option<u64>,
    pub kind: ChannelKind,
    /// By the id of a role or an account.
    pub overwrites: BTreeMap<u64, Overwrite>,
    pub last_message: Option<u64>,
    pub age_restricted: bool,
    /// Of a private thread.
    pub members: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChannelKind {
    Text,
    Voice,
    Forum,
    Thread(ThreadState),
    Dm([u64; 2]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ThreadState {
    pub parent: u64,
    pub owner: u64,
    /// A snowflake, for its time.
    pub created: u64,
    pub archive_minutes: u64,
    pub archived: bool,
    /// A snowflake, for the time at which it was last opened, archived or reopened.
    pub archive_changed: u64,
    pub locked: bool,
    pub private: bool,
}

impl World {
    pub fn new(files_url: String) -> Self {
        Self { files_url, ..Self::default() }
    }

    pub fn add_message(&mut self, message: Message) {
        self.channels.entry(message.channel).and_modify(|channel| channel.last_message = Some(message.id));
        self.by_channel.insert((message.channel, message.id));
        self.messages.insert(message.id, message);
        if self.messages.len() > MESSAGE_LIMIT
            && let Some((id, oldest)) = self.messages.pop_first()
        {
            self.by_channel.remove(&(oldest.channel, id));
        }
    }

    pub fn server(&mut self, id: u64) -> Result<&mut Server> {
        self.servers.get_mut(&id).ok_or(unknown("server", id))
    }

    pub fn channel(&self, id: u64) -> Result<&Channel> {
        self.channels.get(&id).ok_or(unknown("channel", id))
    }

    pub fn account(&self, id: u64) -> Result<&Account> {
        self.accounts.get(&id).ok_or(unknown("account", id))
    }

    pub fn member(&mut self, server: u64, account: u64) -> Result<&mut Member> {
        self.server(server)?.members.get_mut(&account).ok_or(StageError::NotMember { account, server })
    }

    /// A message that has not been deleted.
    pub fn message(&self, id: u64) -> Result<&Message> {
        self.messages.get(&id).filter(|message| !message.deleted).ok_or(unknown("message", id))
    }

    pub fn message_mut(&mut self, id: u64) -> Result<&mut Message> {
        self.messages.get_mut(&id).filter(|message| !message.deleted).ok_or(unknown("message", id))
    }

    /// Oldest first, with the deleted ones.
    pub fn messages_in(&self, channel: u64) -> impl DoubleEndedIterator<Item = &Message> {
        self.by_channel.range((channel, 0)..=(channel, u64::MAX)).filter_map(|(_, id)| self.messages.get(id))
    }

    pub fn threads_of(&self, parent: u64) -> impl Iterator<Item = (&Channel, ThreadState)> {
        let threads = self.channels.values().filter_map(|channel| Some((channel, channel.thread()?)));
        threads.filter(move |(_, thread)| thread.parent == parent)
    }

    /// Each with its account.
    pub fn voice_states_in(&self, server: u64) -> impl Iterator<Item = (u64, &VoiceState)> {
        self.voice_states.range((server, 0)..=(server, u64::MAX)).map(|((_, account), state)| (*account, state))
    }

    pub fn occupants(&self, channel: u64) -> Vec<u64> {
        self.voice_states.iter().filter(|(_, it)| it.channel == channel).map(|((_, account), _)| *account).collect()
    }

    pub fn server_of(&self, channel: u64) -> Option<&Server> {
        self.servers.get(&self.channels.get(&channel)?.server?)
    }

    pub fn dm_between(&self, one: u64, other: u64) -> Option<u64> {
        let kinds = [ChannelKind::Dm([one, other]), ChannelKind::Dm([other, one])];
        self.channels.values().find(|channel| kinds.contains(&channel.kind)).map(|channel| channel.id)
    }
}

impl Server {
    pub fn managed_role(&self, bot: u64) -> Option<u64> {
        self.roles.iter().find(|(_, role)| role.managed_for == Some(bot)).map(|(id, _)| *id)
    }
}

impl ThreadState {
    pub fn wire_type(self) -> u8 {
        if self.private { 12 } else { 11 }
    }
}

impl Channel {
    pub fn new(id: u64, name: &str, server: Option<u64>, kind: ChannelKind) -> Self {
        let (overwrites, members) = Default::default();
        Self { id, name: name.to_owned(), server, kind, overwrites, last_message: None, age_restricted: false, members }
    }

    pub fn thread(&self) -> Option<ThreadState> {
        match self.kind {
            ChannelKind::Thread(thread) => Some(thread),
            _ => None,
        }
    }

    /// The channel whose overwrites apply: a thread follows its parent.
    pub fn governing(&self) -> u64 {
        self.thread().map_or(self.id, |thread| thread.parent)
    }
}

pub fn insert_new<T>(map: &mut BTreeMap<u64, T>, what: &'static str, id: u64, value: T) -> Result {
    if id == 0 || map.contains_key(&id) {
        return Err(StageError::BadId { what, id });
    }
    map.insert(id, value);
    Ok(())
}
