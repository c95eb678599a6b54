//! One message of a chat file.

use greenroom_domain::{MessageId, UserId};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Line, Object};
use crate::digest;

/// Our key in `extra` and in `chat_metadata`.
pub const NAMESPACE: &str = "greenroom";
/// A longer text might not fit in a record.
const LONGEST_TEXT: usize = 200_000;
const LONGEST_NAME: usize = 80;

#[derive(Clone, Debug)]
pub struct Row {
    pub name: String,
    pub text: String,
    pub is_user: bool,
    pub is_narrator: bool,
    pub is_hidden: bool,
    /// In a group, the file of the speaker's card.
    pub card: Option<String>,
    /// That of its first swipe, which stays the same when another is chosen.
    pub date: Option<Value>,
    pub tag: Option<Tag>,
}

/// Ties a row to the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tag {
    pub id: MessageId,
    pub user_id: UserId,
    /// Who was being answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub for_user_id: Option<UserId>,
    pub revision: u64,
    /// The [`checksum`] of the row as it was written. That tells a person's edit from a text that is merely old.
    pub checksum: String,
}

pub fn checksum(text: &str, is_hidden: bool) -> String {
    digest(&[text, if is_hidden { "hidden" } else { "shown" }], 8)
}

impl Row {
    /// Absent if it is malformed.
    pub fn parse(line: &Line) -> Option<Self> {
        Self::of(&Object::parse(&line.text()?)?)
    }

    pub fn of(row: &Object) -> Option<Self> {
        let text = row.get::<String>("mes").filter(|text| text.len() <= LONGEST_TEXT)?;
        let extra: Object = row.get("extra").unwrap_or_default();
        let swipes: Vec<Object> = row.get("swipe_info").unwrap_or_default();
        let in_swipes = || swipes.iter().find_map(|swipe| swipe.get::<Object>("extra")?.get(NAMESPACE));
        let name = row.get::<String>("name").filter(|name| !name.trim().is_empty());
        Some(Self {
            name: name.unwrap_or("Someone".into()),
            text,
            is_user: row.is_set("is_user"),
            is_narrator: extra.get::<String>("type").as_deref() == Some("narrator"),
            is_hidden: row.is_set("is_system"),
            card: row.get("original_avatar"),
            date: swipes.first().and_then(|swipe| swipe.get("send_date")).or_else(|| row.get("send_date")),
            tag: extra.get(NAMESPACE).or_else(in_swipes),
        })
    }

    pub fn checksum(&self) -> String {
        checksum(&self.text, self.is_hidden)
    }

    /// Its name as one short line with no secret, fit to stand before its text in a prompt.
    pub fn speaker(&self, redactor: &greenroom_output::Redactor) -> String {
        redactor.mask(&self.name).chars().filter(|letter| !letter.is_control()).take(LONGEST_NAME).collect()
    }
}
