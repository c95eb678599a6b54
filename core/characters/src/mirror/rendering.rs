//! From an entry to its line.

use std::collections::BTreeMap;

use greenroom_domain::{BotKey, FROM_ELSEWHERE};
use jiff::Timestamp;
use serde_json::json;

use super::cast::Role;
use crate::{
    chat::{NAMESPACE, Object, Tag, checksum},
    log::{Entry, Said},
};

pub struct Renderer {
    pub roles: BTreeMap<BotKey, Role>,
    pub is_group: bool,
}

impl Renderer {
    /// Of the row as it stands, all is kept that the log knows nothing of. A deleted entry gives no line.
    pub fn line(&self, entry: &Entry, standing: Option<Object>) -> String {
        let Some(said) = &entry.said else { return String::new() };
        let (mut row, text) = (standing.unwrap_or_else(|| self.new_row(entry, said)), said.text());
        let tag = Tag {
            id: entry.id,
            user_id: said.author.id(),
            for_user_id: Some(said.owner).filter(|owner| ![said.author.id(), FROM_ELSEWHERE].contains(owner)),
            revision: entry.revision,
            checksum: checksum(&text, said.is_hidden),
        };
        set_swipes(&mut row, &said.former, &text, &tag);
        row.set("mes", text);
        row.set("is_system", said.is_hidden);
        row.within("extra", |extra| extra.set(NAMESPACE, tag));
        row.to_line()
    }

    fn new_row(&self, entry: &Entry, said: &Said) -> Object {
        let role = said.answer.as_ref().and_then(|answer| self.roles.get(&answer.bot));
        let is_narrator = said.answer.is_none() && said.author.id() == FROM_ELSEWHERE && !said.author.is_human();
        let mut row = Object::default();
        row.set("name", role.map_or(&said.author.person.name, |role| &role.name));
        row.set("is_user", said.answer.is_none() && !is_narrator);
        row.set("send_date", format!("{:.3}", Timestamp::from_millisecond(said.sent_at).unwrap_or_default()));
        if is_narrator {
            row.set("extra", json!({ "type": "narrator" }));
        }
        if let Some(Role { stem, .. }) = role.filter(|_| self.is_group) {
            let in_url: String = stem.bytes().map(escaped).collect();
            row.set("original_avatar", format!("{stem}.png"));
            row.set("force_avatar", format!("/thumbnail?type=avatar&file={in_url}.png"));
            row.set("extra", json!({ "gen_id": entry.id.created_at() }));
        }
        row
    }
}

fn escaped(byte: u8) -> String {
    if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { format!("%{byte:02X}") }
}

fn set_swipes(row: &mut Object, former: &[String], text: &str, tag: &Tag) {
    let mut swipes: Vec<String> = row.get("swipes").unwrap_or_default();
    let shown = row.get("swipe_id").unwrap_or(0);
    let is_offered = swipes.iter().any(|swipe| swipe == text);
    if let Some(edited) = swipes.get_mut(shown).filter(|swipe| !is_offered && !former.contains(swipe)) {
        *edited = text.into();
    }
    if swipes.is_empty() && former.is_empty() {
        return;
    }
    for wanted in former.iter().map(String::as_str).chain([text]) {
        if swipes.iter().all(|swipe| swipe != wanted) {
            swipes.push(wanted.into());
        }
    }
    let mut details: Vec<Object> = row.get("swipe_info").unwrap_or_default();
    let mut blank = Object::default();
    blank.set("send_date", row.get::<serde_json::Value>("send_date"));
    details.resize(swipes.len(), blank);
    // Choosing a swipe replaces the row's `extra` with that swipe's.
    details.iter_mut().for_each(|detail| detail.within("extra", |extra| extra.set(NAMESPACE, tag)));
    row.set("swipe_id", swipes.iter().position(|swipe| swipe == text));
    row.set("swipes", swipes);
    row.set("swipe_info", details);
}
