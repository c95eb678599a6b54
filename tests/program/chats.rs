//! SillyTavern's chats, seeds and avatars.

mod avatars;
mod interop;
mod mirror;
mod seeds;

use std::path::{Path, PathBuf};

use super::*;

/// Where SillyTavern keeps its first user, with `tavern` as its data root.
pub const USER_DIR: &str = "tavern/default-user";

pub fn mirrored() -> Value {
    json!({ "sillytavern": { "user_dir": USER_DIR } })
}

pub fn make_user_dir(rig: &Rig) {
    std::fs::create_dir_all(rig.path(USER_DIR).join("characters")).unwrap();
}

async fn mirrored_fleet() -> Rig {
    let mut rig = Rig::prepare(BINARY, mirrored()).await;
    make_user_dir(&rig);
    rig.start().await;
    rig
}

pub fn chats_in(rig: &Rig, folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(rig.path(USER_DIR).join(folder)).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "jsonl")).collect()
}

/// The header and the rows.
pub fn read_chat(path: &Path) -> Vec<Value> {
    std::fs::read_to_string(path).unwrap().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

fn texts(chat: &[Value]) -> Vec<&str> {
    chat.iter().filter_map(|row| row["mes"].as_str()).collect()
}

/// The chat in `folder` that has just these rows, once there is one.
pub async fn chat_with(rig: &Rig, folder: &str, rows: &[&str]) -> PathBuf {
    let find = || chats_in(rig, folder).into_iter().find(|path| texts(&read_chat(path)) == rows);
    until(&format!("{folder} has a chat of {rows:?}"), async || find().is_some()).await;
    find().unwrap()
}

/// As SillyTavern does.
pub fn save_chat(rig: &Rig, path: impl AsRef<Path>, chat: &[Value]) {
    rig.save(path.as_ref().to_str().unwrap(), chat.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"));
}

pub fn typed(name: &str, text: &str) -> Value {
    json!({ "name": name, "is_user": name == "Pat", "send_date": "2026-03-04T08:05:07.042Z", "mes": text })
}
