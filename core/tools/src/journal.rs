//! A turn's calls on the shelves, one record each, from which a later attempt goes on.

use std::collections::BTreeSet;

use greenroom_domain::{
    BotKey, ChannelId, HistoryText, TurnKey, UserId,
    ports::{Record, StoreResult, ToolCall, ToolResult, ToolRound},
};
use greenroom_turn::{AuditEntry, AuditEvent, Backstage, Brief};
use serde::{Deserialize, Serialize};

use crate::{Tools, cut};

/// Even with every byte escaped, this fits in a record.
const LONGEST_RESULT: usize = 256 << 10;

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// As [`greenroom_turn::Caller::call`].
    pub id: String,
    pub turn: TurnKey,
    /// As [`Brief::part`].
    pub part: String,
    pub bot: BotKey,
    pub user: Option<UserId>,
    pub channel: ChannelId,
    /// On the first call of a round: what the model wrote besides.
    pub said: Option<HistoryText>,
    pub call: ToolCall,
    /// `group.name`. Absent: the bot has no such tool.
    pub tool: Option<String>,
    /// By its own account.
    pub is_read_only: bool,
    pub approved_by: Option<UserId>,
    pub state: State,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Pending,
    /// Its card may have been posted.
    Asked,
    Begun {
        attempt: u32,
        is_repeatable: bool,
    },
    Ended {
        ending: Ending,
        /// For `why` and the audit, so it holds no argument and no result.
        grounds: String,
        text: HistoryText,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Executed,
    Failed,
    Blocked,
    /// It had begun, and then the fleet or the turn crashed.
    Unknown,
}

impl Ending {
    pub fn event(self) -> AuditEvent {
        match self {
            Self::Executed => AuditEvent::Executed,
            Self::Failed | Self::Unknown => AuditEvent::Failed,
            Self::Blocked => AuditEvent::Blocked,
        }
    }
}

impl Entry {
    /// Whether an attempt before this one left it with effects that nobody knows.
    pub fn is_in_doubt(&self, now: u32) -> bool {
        match self.state {
            State::Begun { attempt, is_repeatable } => attempt < now && !is_repeatable,
            State::Ended { ending, .. } => ending == Ending::Unknown,
            State::Pending | State::Asked => false,
        }
    }

    pub fn audited(&self, event: AuditEvent, reason: &str) -> AuditEntry {
        let written = &self.call.arguments;
        AuditEntry {
            event,
            tool: self.tool.clone().unwrap_or_else(|| self.call.name.clone()),
            bot: Some(self.bot.clone()),
            user: self.user,
            channel: self.channel,
            message: self.turn.cause,
            approved_by: self.approved_by,
            reason: reason.into(),
            arguments: Some(serde_json::from_str(written).unwrap_or_else(|_| written.as_str().into())),
            took: None,
        }
    }
}

/// The calls of one bot or member in one turn. Changes reach the store only with `save`.
#[derive(Default)]
pub struct Journal {
    entries: Vec<Entry>,
    unsaved: BTreeSet<usize>,
}

impl Journal {
    pub fn of(entries: Vec<Entry>) -> Self {
        Self { entries, unsaved: BTreeSet::new() }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn push(&mut self, entry: Entry) {
        self.unsaved.insert(self.entries.len());
        self.entries.push(entry);
    }

    pub fn change(&mut self, position: usize) -> &mut Entry {
        self.unsaved.insert(position);
        &mut self.entries[position]
    }

    pub async fn save(&mut self, tools: &Tools, brief: &Brief) -> StoreResult<()> {
        let id = brief.id();
        let change = |&at: &usize| {
            let mut entry = self.entries[at].clone();
            if let State::Ended { text, .. } = &mut entry.state
                && text.as_str().len() > LONGEST_RESULT
            {
                *text = brief.redactor.history_text(&format!("{}\n[cut]", cut(text.as_str(), LONGEST_RESULT)));
            }
            Ok((format!("tools/{id}#{at:05}"), Some(Record::of(&entry)?)))
        };
        let changes = self.unsaved.iter().map(change).collect::<StoreResult<_>>()?;
        tools.journaled.lock().insert(brief.turn.key.clone());
        tools.backstage.shelf().change(changes).await?;
        self.unsaved.clear();
        Ok(())
    }

    /// From the call at `first` on. All have ended.
    pub fn rounds(&self, first: usize) -> impl Iterator<Item = ToolRound> {
        let result = |entry: &Entry| match &entry.state {
            State::Ended { ending, text, .. } => {
                Some(ToolResult { call: entry.call.clone(), text: text.clone(), is_error: *ending != Ending::Executed })
            }
            _ => None,
        };
        self.entries[first..].chunk_by(|_, next| next.said.is_none()).map(move |round| ToolRound {
            said: round[0].said.clone().unwrap_or_default(),
            results: round.iter().filter_map(result).collect(),
        })
    }
}

/// With their keys, the entries of the work whose id begins with `prefix`.
pub async fn read(backstage: &dyn Backstage, prefix: &str) -> StoreResult<Vec<(String, Entry)>> {
    backstage.shelf().all(&format!("tools/{prefix}")).await
}
