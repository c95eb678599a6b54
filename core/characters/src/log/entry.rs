//! One row of the log.

use greenroom_domain::*;
use serde::{Deserialize, Serialize};

const MOST_TOUCHES: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// That of its first chunk.
    pub id: MessageId,
    /// The revision of the log at which it came.
    pub born: u64,
    /// And that at which it last changed.
    pub revision: u64,
    /// Absent once it is deleted. The entry stays, so that a stale tab cannot bring the row back.
    pub said: Option<Said>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub touches: Vec<Touch>,
    /// The keys of the records that point to it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub author: Author,
    /// Whose own history it joined.
    pub owner: UserId,
    pub answer: Option<AnswerTo>,
    /// In order, and never empty.
    pub chunks: Vec<(MessageId, HistoryText)>,
    pub mentions: Vec<Person>,
    /// The bots that admitted its author at the time.
    pub audience: Vec<BotKey>,
    /// What an answer said before it was regenerated.
    pub former: Vec<String>,
    pub is_hidden: bool,
    pub sent_at: UnixMs,
}

/// What one tab last made of a row. It saves that again and again, and it must count only once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    /// The view, and the mark that its file had when the tab loaded it.
    pub tab: (usize, u64),
    pub checksum: String,
    /// It came with a save of the whole file, so a later save of that tab which lacks the row has deleted it.
    pub is_saved: bool,
}

impl Entry {
    pub fn new(id: MessageId, revision: u64, said: Said) -> Self {
        Self { id, born: revision, revision, said: Some(said), touches: Vec::new(), aliases: Vec::new() }
    }

    pub fn last_id(&self) -> MessageId {
        self.said.as_ref().and_then(|said| said.chunks.last()).map_or(self.id, |(id, _)| *id)
    }

    pub fn touch_of(&self, tab: (usize, u64)) -> Option<&Touch> {
        self.touches.iter().find(|touch| touch.tab == tab)
    }

    pub fn touch(&mut self, touch: Touch) {
        self.touches.retain(|other| other.tab != touch.tab);
        self.touches.push(touch);
        self.touches.drain(..self.touches.len().saturating_sub(MOST_TOUCHES));
    }
}

impl Said {
    pub fn new(row: &HistoryRow, owner: UserId, audience: Vec<BotKey>) -> Self {
        Self {
            author: row.author.clone(),
            owner,
            answer: row.answer.clone(),
            chunks: vec![(row.id, row.text.clone())],
            mentions: row.mentions.clone(),
            audience,
            former: Vec::new(),
            is_hidden: false,
            sent_at: row.id.created_at(),
        }
    }

    /// As a chat shows it: whole, and with names for mentions.
    pub fn text(&self) -> String {
        let whole = self.chunks.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n");
        self.mentions.iter().fold(whole, |text, Person { id, name, .. }| {
            let name = format!("@{name}");
            text.replace(&format!("<@{id}>"), &name).replace(&format!("<@!{id}>"), &name)
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = MessageId> {
        self.chunks.iter().map(|(id, _)| *id)
    }

    /// As the history has them.
    pub fn rows(&self) -> impl Iterator<Item = (UserId, HistoryRow)> {
        self.chunks.iter().map(|(id, text)| {
            let row = HistoryRow::new(*id, self.author.clone(), text.clone());
            (self.owner, HistoryRow { mentions: self.mentions.clone(), answer: self.answer.clone(), ..row })
        })
    }
}
