//! One thing that the fleet keeps. Memories, journal entries, facts, files and knowledge share the record, so that
//! scope, sharing, recall and forgetting are each written once.

use greenroom_domain::{BotKey, MessageId, Scope, UnixMs, UserId};
use serde::{Deserialize, Serialize};

/// A shorter run of digits in a text is a quantity, not a Discord id.
const SHORTEST_BARE_ID: usize = 15;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Zero until it is saved.
    pub id: u64,
    pub kind: Kind,
    pub category: Category,
    /// A name, title, key or file name.
    pub name: String,
    /// For a fact, its value. A file's is in its passages.
    pub text: String,
    pub note: String,
    pub actor: String,
    pub tags: Vec<String>,
    pub about: Vec<String>,
    /// Absent: all.
    pub bots: Option<Vec<BotKey>>,
    pub scope: Scope,
    pub pinned: bool,
    pub state: State,
    /// Absent: an operator.
    pub from: Option<Source>,
    /// Whose words were merged into it.
    pub also_from: Vec<UserId>,
    pub origin: Option<String>,
    pub content: Option<Content>,
    pub created: UnixMs,
    pub updated: UnixMs,
    /// How many earlier versions it has had.
    pub revisions: u32,
    /// Rises with each change of wording. Its passages and vectors are keyed by it, so a stale one is never read.
    pub edition: u32,
    /// How many passages are stored apart. A short text has none, and is its own passage.
    pub parts: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Memory,
    Journal,
    Fact,
    File,
    Knowledge,
}

/// A memory's `type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    User,
    Feedback,
    Project,
    Reference,
    Profile,
    Discovery,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Active,
    Proposed,
    Trashed,
    /// A proposal in the trash.
    Rejected,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub user: UserId,
    pub bot: BotKey,
    pub message: MessageId,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    pub sha256: String,
    pub size: u64,
    /// Why some or all of its text is not recalled.
    pub trouble: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    pub heading: Option<String>,
    pub text: String,
}

impl Entry {
    pub fn new(kind: Kind, scope: Scope, now: UnixMs) -> Self {
        Self {
            id: 0,
            kind,
            category: Category::Project,
            name: String::new(),
            text: String::new(),
            note: String::new(),
            actor: String::new(),
            tags: Vec::new(),
            about: Vec::new(),
            bots: None,
            scope,
            pinned: false,
            state: State::Active,
            from: None,
            also_from: Vec::new(),
            origin: None,
            content: None,
            created: now,
            updated: now,
            revisions: 0,
            edition: 0,
            parts: 0,
        }
    }

    /// How many texts it has in the index.
    pub fn passages(&self) -> u32 {
        if self.content.is_some() { self.parts } else { self.parts.max(1) }
    }

    /// What is embedded.
    pub fn prose(&self, passage: Option<&Passage>) -> String {
        let heading = passage.and_then(|passage| passage.heading.as_deref()).unwrap_or_default();
        let pieces = [&self.name, heading, passage.map_or(&self.text, |passage| &passage.text), &self.note];
        pieces.into_iter().filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("\n")
    }

    pub fn keywords(&self, passage: Option<&Passage>) -> String {
        self.tags.iter().chain(&self.about).fold(self.prose(passage), |text, label| text + "\n" + label)
    }

    pub fn is_worded_as(&self, other: &Self) -> bool {
        (&self.name, &self.text, &self.note, &self.content) == (&other.name, &other.text, &other.note, &other.content)
            && (&self.tags, &self.about) == (&other.tags, &other.about)
    }

    /// Pinning, accepting and trashing are no edits.
    pub fn is_edit_of(&self, old: &Self) -> bool {
        !self.is_worded_as(old) || (self.category, &self.bots, &self.scope) != (old.category, &old.bots, &old.scope)
    }

    pub fn subjects(&self) -> impl Iterator<Item = UserId> {
        self.about.iter().filter_map(|subject| subject.parse().ok().map(UserId))
    }

    /// Whether it is from or about that person, going by id alone.
    pub fn concerns(&self, person: UserId) -> bool {
        let id = person.to_string();
        let names_them = |text: &String| {
            let is_bare = id.len() >= SHORTEST_BARE_ID && text.split(|c: char| !c.is_ascii_digit()).any(|n| n == id);
            is_bare || text.contains(&format!("<@{id}>")) || text.contains(&format!("<@!{id}>"))
        };
        self.from.as_ref().is_some_and(|from| from.user == person)
            || self.also_from.contains(&person)
            || self.subjects().any(|subject| subject == person)
            || matches!(self.scope, Scope::Booth(_, visitor) if visitor == person)
            || [&self.name, &self.text, &self.note, &self.actor].into_iter().chain(&self.tags).any(names_them)
    }
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Memory, Self::Journal, Self::Fact, Self::File, Self::Knowledge];

    pub fn noun(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Journal => "journal entry",
            Self::Fact => "fact",
            Self::File => "file",
            Self::Knowledge => "knowledge file",
        }
    }
}

impl State {
    pub const ALL: [Self; 4] = [Self::Active, Self::Proposed, Self::Trashed, Self::Rejected];
    pub const IN_TRASH: [Self; 2] = [Self::Trashed, Self::Rejected];

    pub fn trashed(self) -> Self {
        if matches!(self, Self::Proposed | Self::Rejected) { Self::Rejected } else { Self::Trashed }
    }

    pub fn restored(self) -> Self {
        if matches!(self, Self::Proposed | Self::Rejected) { Self::Proposed } else { Self::Active }
    }
}
