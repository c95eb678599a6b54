//! One run's messages and reaction: what Discord has, what it should have, and the next request between the two.

use std::{sync::Arc, time::Duration};

use greenroom_domain::{BotKey, ChannelId, MessageId, Turn, ports::SendError};
use serde::{Deserialize, Serialize};

use crate::board::{Board, Pane, Panes};

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// About a day's worth.
const MOST_FAILURES: u32 = 3000;

pub struct Show {
    pub footprint: Footprint,
    /// Whose pace it shares. It stays the same if its thread cannot be opened, so one request is in flight at most.
    pub channel: ChannelId,
    /// Absent once the run has ended.
    pub board: Option<Board>,
    /// Absent for a run in a terminal, and for what an earlier process left.
    pub turn: Option<Arc<Turn>>,
    pub served_at: Duration,
    /// The footprint that the shelf has.
    pub shelved: Option<Footprint>,
    remains: Panes,
    /// What each message is known to say.
    shown: Panes,
    /// Someone has deleted these, or Discord refuses them.
    lost: Vec<Pane>,
    may_react: bool,
    failures: u32,
    retry_at: Duration,
}

/// All that another process needs to tidy up. It is shelved before anything new is shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprint {
    pub bot: BotKey,
    pub channel: ChannelId,
    /// The message that is reacted to.
    pub cause: Option<(ChannelId, MessageId)>,
    pub reaction: Option<String>,
    pub slots: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    pane: Pane,
    /// Absent until Discord has answered the post, which it may have taken all the same.
    id: Option<MessageId>,
    /// What it says if the run is cut short. Absent: it is deleted.
    remains: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Act {
    Unreact(String),
    Delete(Pane, MessageId),
    Post(Pane, String),
    Edit(Pane, MessageId, String),
    React(String),
    /// Nothing is left to do.
    Leave,
}

impl Footprint {
    pub fn new(bot: BotKey, channel: ChannelId, cause: Option<(ChannelId, MessageId)>) -> Self {
        Self { bot, channel, cause, reaction: None, slots: Vec::new() }
    }
}

impl Show {
    pub fn new(footprint: Footprint, board: Option<Board>, turn: Option<Arc<Turn>>) -> Self {
        let remains = footprint.slots.iter().filter_map(|slot| Some((slot.pane, slot.remains.clone()?))).collect();
        let (shelved, may_react) = (board.is_none().then(|| footprint.clone()), footprint.cause.is_some());
        let channel = footprint.channel;
        let (served_at, shown, lost, failures, retry_at) = Default::default();
        Self {
            footprint,
            channel,
            board,
            turn,
            served_at,
            shelved,
            remains,
            shown,
            lost,
            may_react,
            failures,
            retry_at,
        }
    }

    pub fn end(&mut self, now: Duration) {
        if let Some(board) = self.board.take() {
            self.remains = board.remains(now);
        }
    }

    /// Ends it, and gives all that another node needs in order to show what remains.
    pub fn into_legacy(mut self, now: Duration) -> Footprint {
        self.end(now);
        let Self { mut footprint, mut remains, lost, .. } = self;
        remains.retain(|pane, _| !lost.contains(pane));
        footprint.slots.iter_mut().for_each(|slot| slot.remains = remains.remove(&slot.pane));
        footprint.slots.extend(remains.into_iter().map(|(pane, text)| Slot { pane, id: None, remains: Some(text) }));
        footprint
    }

    /// All that is due, the most pressing first.
    pub fn due(&self, now: Duration) -> Vec<Act> {
        if now < self.retry_at {
            return Vec::new();
        }
        let (Footprint { reaction, slots, .. }, has_ended) = (&self.footprint, self.board.is_none());
        let mut wanted = self.board.as_ref().map_or_else(|| self.remains.clone(), |board| board.live(now));
        wanted.retain(|pane, _| !self.lost.contains(pane));
        let emoji = self.board.as_ref().filter(|_| self.may_react).and_then(|board| board.reaction(now));
        let mut acts = Vec::new();
        match (reaction, emoji) {
            (Some(old), new) if Some(old.as_str()) != new => acts.push(Act::Unreact(old.clone())),
            (None, Some(new)) => acts.push(Act::React(new.into())),
            _ => {}
        }
        for Slot { pane, id, .. } in slots {
            match (id, wanted.remove(pane)) {
                // Only posting again can tell whether there is a message to delete.
                (None, text) => acts.push(Act::Post(*pane, text.unwrap_or_else(|| "…".into()))),
                (Some(id), None) if has_ended => acts.insert(0, Act::Delete(*pane, *id)),
                (Some(id), Some(text)) if self.shown.get(pane) != Some(&text) => acts.push(Act::Edit(*pane, *id, text)),
                _ => {}
            }
        }
        acts.extend(wanted.into_iter().map(|(pane, text)| Act::Post(pane, text)));
        if has_ended && (acts.is_empty() || self.failures >= MOST_FAILURES) { vec![Act::Leave] } else { acts }
    }

    /// Brings the footprint to what it must be if the process dies during `act`.
    pub fn begin(&mut self, act: &Act, now: Duration) {
        self.served_at = now;
        let slots = &mut self.footprint.slots;
        match act {
            // A repeated post gives the first one's message, whatever that says.
            Act::Post(pane, _) if slots.iter().any(|slot| slot.pane == *pane) => _ = self.shown.remove(pane),
            Act::Post(pane, text) => {
                slots.push(Slot { pane: *pane, id: None, remains: None });
                self.shown.insert(*pane, text.clone());
            }
            Act::Edit(pane, ..) => {
                self.shown.remove(pane);
                // To the back, so that a busy message cannot starve the others.
                slots.sort_by_key(|slot| slot.pane == *pane);
            }
            Act::React(emoji) => self.footprint.reaction = Some(emoji.clone()),
            _ => {}
        }
        let mut remains = self.board.as_ref().map_or_else(|| self.remains.clone(), |board| board.remains(now));
        slots.iter_mut().for_each(|slot| slot.remains = remains.remove(&slot.pane));
    }

    /// `result` has the id of a post.
    pub fn finish(&mut self, act: Act, result: Result<Option<MessageId>, SendError>, now: Duration) {
        if let Err(SendError::Unavailable(_)) = result {
            self.failures += 1;
            self.retry_at = now + LONGEST_BACKOFF.min(Duration::from_secs(self.failures.into()));
            return;
        }
        self.failures = 0;
        let slots = &mut self.footprint.slots;
        match (act, result) {
            (Act::Post(pane, _), Ok(id)) => slots.iter_mut().filter(|it| it.pane == pane).for_each(|it| it.id = id),
            (Act::Edit(pane, _, text), Ok(_)) => _ = self.shown.insert(pane, text),
            (Act::Post(pane, _) | Act::Edit(pane, ..) | Act::Delete(pane, _), _) => {
                slots.retain(|slot| slot.pane != pane);
                self.lost.push(pane);
            }
            (Act::React(_), Err(_)) => (self.footprint.reaction, self.may_react) = (None, false),
            (Act::Unreact(_), _) => self.footprint.reaction = None,
            (Act::React(_) | Act::Leave, _) => {}
        }
    }
}
