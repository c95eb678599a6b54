//! A chat's first line. A tab saves it as it loaded it, so our mark in it tells which rows that tab has ever seen.

use serde_json::json;

use super::{Line, NAMESPACE, Object};
use crate::digest;

#[derive(Clone, Debug)]
pub struct Header(Object);

impl Header {
    /// Its `integrity` never changes, not even if the file is made anew: a tab's save would be refused, and lost.
    pub fn new(chat: &str) -> Self {
        let hex = digest(&[chat], 15);
        let uuid = format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..]);
        let mut header = Object::default();
        header.set("chat_metadata", json!({ "integrity": uuid }));
        header.set("user_name", "unused");
        header.set("character_name", "unused");
        Self(header)
    }

    pub fn parse(line: &Line) -> Option<Self> {
        let object = Object::parse(&line.text()?)?;
        let is_header = ["chat_metadata", "user_name", "character_name"].iter().any(|key| object.has(key));
        (is_header && !object.has("mes")).then_some(Self(object))
    }

    /// The revision of the log when this file was last written. It is 0 if the header is not that of `chat`.
    pub fn mark(&self, chat: &str) -> u64 {
        let ours = self.0.get::<Object>("chat_metadata").and_then(|metadata| metadata.get::<Object>(NAMESPACE));
        let ours = ours.filter(|ours| ours.get::<String>("chat").as_deref() == Some(chat));
        ours.and_then(|ours| ours.get::<String>("mark")?.parse().ok()).unwrap_or(0)
    }

    pub fn marked(mut self, chat: &str, mark: u64) -> String {
        let ours = json!({ "chat": chat, "mark": format!("{mark:020}") });
        self.0.within("chat_metadata", |metadata| metadata.set(NAMESPACE, ours));
        self.0.to_line()
    }

    /// As it stands in the line. All have one length, so that one can be written over another.
    pub(super) fn spelling(mark: u64) -> String {
        format!("\"mark\":\"{mark:020}\"")
    }
}
