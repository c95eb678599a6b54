//! The file in `groups`, without which SillyTavern does not list a group chat.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use greenroom_domain::{BotKey, decode_text, spec::Fleet};
use serde_json::{Value, json};

use super::cast::Role;
use crate::{
    chat::{Object, Replacement, Stamp},
    digest,
    log::{Conversation, View},
};

const LARGEST_FILE: u64 = 8 << 20;

/// One for each conversation, with a chat for each scene.
pub struct Group {
    id: String,
    name: String,
    members: Vec<String>,
    chat: String,
}

impl Group {
    pub fn of(fleet: &Fleet, of: &Conversation, view: &View, roles: &BTreeMap<BotKey, Role>) -> Option<Self> {
        view.is_group().then(|| Self {
            // SillyTavern's own are numbers.
            id: u64::from_str_radix(&digest(&[&of.key.to_string()], 6), 16).unwrap_or_default().to_string(),
            name: of.label(fleet),
            members: roles.values().map(|role| format!("{}.png", role.stem)).collect(),
            chat: view.name.clone(),
        })
    }

    pub fn path(&self, user_dir: &Path) -> PathBuf {
        user_dir.join("groups").join(format!("{}.json", self.id))
    }

    /// Adds what the file lacks, and leaves the rest as a person has set it.
    pub fn ensure(&self, path: &Path) -> io::Result<()> {
        let stamp = Stamp::at(path)?;
        let text = match stamp {
            Some(stamp) if stamp.bytes > LARGEST_FILE => return Err(io::Error::other("it is too large for a group")),
            Some(_) => decode_text(&fs::read(path)?),
            None => json!({ "id": self.id, "name": self.name, "disabled_members": [] }).to_string(),
        };
        let mut group = Object::parse(&text).ok_or(io::Error::other("it is not a JSON object; mend or delete it"))?;
        let has_new_member = add(&mut group, "members", &self.members);
        if add(&mut group, "chats", std::slice::from_ref(&self.chat)) {
            group.set("chat_id", &self.chat);
        } else if !has_new_member {
            return Ok(());
        }
        let mut replacement = Replacement::of(path)?;
        replacement.to.write_all(group.to_line().as_bytes())?;
        replacement.finish(stamp).map(drop)
    }
}

/// Returns whether any was missing.
fn add(group: &mut Object, key: &str, wanted: &[String]) -> bool {
    let mut list: Vec<Value> = group.get(key).unwrap_or_default();
    let length = list.len();
    for item in wanted.iter().map(|item| json!(item)) {
        if !list.contains(&item) {
            list.push(item);
        }
    }
    group.set(key, &list);
    list.len() > length
}
