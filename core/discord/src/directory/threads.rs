//! One server's threads and forum posts.

use std::collections::BTreeMap;

use greenroom_domain::{ChannelId, UserId};
use serde::{Deserialize, Serialize};

use crate::wire;

/// Discord limits the active threads of a server, but not the archived ones. Those can be fetched again.
pub const ARCHIVED_KEPT: usize = 16;

#[derive(Default, Serialize, Deserialize)]
pub struct Threads(BTreeMap<ChannelId, Thread>);

#[derive(Serialize, Deserialize)]
pub struct Thread {
    pub name: Box<str>,
    pub parent: ChannelId,
    pub owner: Option<UserId>,
    pub private: bool,
    /// Not the opposite of `private`: a thread of an unknown type is neither.
    pub public: bool,
    pub joined: bool,
    pub locked: bool,
    archived: bool,
}

impl Threads {
    pub fn get(&self, id: ChannelId) -> Option<&Thread> {
        self.0.get(&id)
    }

    /// `moderator`: whether the bot hears of private threads without being in them.
    pub fn put(&mut self, thread: &wire::Channel, parent: ChannelId, moderator: bool) {
        let id = ChannelId(thread.id.get());
        let metadata = thread.thread_metadata.as_ref();
        let archived = metadata.is_some_and(|metadata| *metadata.archived == Some(true));
        if archived {
            self.make_room_for_archived();
        }
        let earlier = self.get(id);
        let thread = Thread {
            name: thread.name.text().into(),
            parent,
            owner: thread.owner_id.map(|owner| UserId(owner.get())).or(earlier.and_then(|earlier| earlier.owner)),
            private: thread.is_private_thread(),
            public: thread.is_public_thread(),
            joined: thread.member.is_some() || earlier.map_or(!moderator, |earlier| earlier.joined),
            locked: metadata.is_some_and(|metadata| *metadata.locked == Some(true)),
            archived,
        };
        self.0.insert(id, thread);
    }

    pub fn set_joined(&mut self, id: ChannelId, joined: bool) {
        if let Some(thread) = self.0.get_mut(&id) {
            thread.joined = joined;
        }
    }

    pub fn disown(&mut self, person: UserId) {
        for thread in self.0.values_mut() {
            thread.owner.take_if(|owner| *owner == person);
        }
    }

    pub fn remove_where(&mut self, doomed: impl Fn(ChannelId, &Thread) -> bool) {
        self.0.retain(|id, thread| !doomed(*id, thread));
    }

    fn make_room_for_archived(&mut self) {
        let newest_first = self.0.iter().rev().filter(|(_, thread)| thread.archived);
        if let Some(oldest) = newest_first.map(|(id, _)| *id).nth(ARCHIVED_KEPT - 1) {
            self.0.remove(&oldest);
        }
    }
}
