//! One chat file: which entries it shows, and how far it has been written.

use std::path::{Path, PathBuf};

use greenroom_domain::{BotKey, MessageId};
use serde::{Deserialize, Serialize};

use super::{Entry, Key};
use crate::chat::Stamp;

/// Beyond this, the file is compared with the log.
const MOST_PENDING: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub conversation: Key,
    /// Its position among the conversation's views.
    pub number: usize,
    /// The file's, without `.jsonl`.
    pub name: String,
    /// Each with the revision at which it joined. More than one make a group.
    pub members: Vec<(BotKey, u64)>,
    /// Its scene lies between these.
    pub from: Option<MessageId>,
    pub until: Option<MessageId>,
    /// The stem of a lone member's card, once that is known.
    pub stem: Option<String>,
    /// New entries that the file lacks, each with its revision.
    pub pending: Vec<(u64, MessageId)>,
    /// The latest revision that needs more than an append.
    pub outdated_at: Option<u64>,
    /// The file when it was last in step, with its mark, its newest row, and how many rows were malformed.
    pub written: Option<Stamp>,
    pub mark: u64,
    pub newest: Option<MessageId>,
    pub malformed: usize,
    /// The file when a person's changes were last taken from it.
    pub read: Option<Stamp>,
}

impl View {
    pub fn is_group(&self) -> bool {
        self.members.len() > 1
    }

    pub fn is_open(&self) -> bool {
        self.until.is_none()
    }

    pub fn is_due(&self) -> bool {
        self.outdated_at.is_some() || !self.pending.is_empty()
    }

    pub fn has(&self, bot: &BotKey) -> bool {
        self.members.iter().any(|(member, _)| member == bot)
    }

    pub fn start(&self) -> MessageId {
        self.from.unwrap_or(MessageId(0))
    }

    pub fn spans(&self, id: MessageId) -> bool {
        Some(id) > self.from && self.until.is_none_or(|until| id < until)
    }

    pub fn path(&self, user_dir: &Path) -> Option<PathBuf> {
        let folder = match self.is_group() {
            true => user_dir.join("group chats"),
            false => user_dir.join("chats").join(self.stem.as_ref()?),
        };
        // A restored record is not to be trusted with a path.
        let is_one_part = |part: &String| Path::new(part).file_name().is_some_and(|name| name == part.as_str());
        self.stem.iter().chain([&self.name]).all(is_one_part).then(|| folder.join(format!("{}.jsonl", self.name)))
    }

    /// The revision from which the file shows this entry, if it does.
    pub fn shows_since(&self, entry: &Entry) -> Option<u64> {
        let said = entry.said.as_ref().filter(|_| self.spans(entry.id))?;
        let is_anothers = !self.is_group() && said.answer.as_ref().is_some_and(|answer| !self.has(&answer.bot));
        let admitting = self.members.iter().filter(|(bot, _)| !is_anothers && said.audience.contains(bot));
        admitting.map(|(_, joined)| entry.born.max(*joined)).min()
    }

    pub fn note(&mut self, before: Option<&Entry>, after: &Entry) {
        let is_shown = |entry: &Entry| self.shows_since(entry).is_some();
        if !is_shown(after) && !before.is_some_and(is_shown) {
            return;
        }
        if after.born != after.revision || self.pending.len() >= MOST_PENDING {
            self.outdated_at = Some(after.revision);
        } else if !self.pending.contains(&(after.born, after.id)) {
            self.pending.push((after.born, after.id));
        }
    }

    /// The file now has all up to `revision`.
    pub fn caught_up(&mut self, revision: u64) {
        self.pending.retain(|(born, _)| *born > revision);
        self.outdated_at = self.outdated_at.filter(|outdated_at| *outdated_at > revision);
    }
}
