//! Tests that drive the real program through the stage.
#![cfg(test)]

mod access;
mod addressing;
mod agents;
mod authoring;
mod budgets;
mod buttons;
mod cards;
mod chaos;
mod chats;
mod cluster;
mod commands;
mod context;
mod control;
mod dashboard;
mod data;
mod delivery;
mod deployment;
mod doctor;
mod durability;
mod forgetting;
mod guards;
mod history;
mod hooks;
mod importing;
mod init;
mod layers;
mod learning;
mod ledger;
mod loops;
mod manual;
mod mcp;
mod memory;
mod models;
mod plugin_state;
mod plugins;
mod quarantine;
mod real_models;
mod reload;
mod replay;
mod reposts;
mod rounds;
mod scenes;
mod schedules;
mod shell;
mod slash;
mod stop;
mod supervision;
mod teams;
mod tools;
mod voice;
mod watchdogs;
mod watching;
mod why;

use greenroom_rig::*;
use greenroom_stage::{Activity, Draft, Failure, Route};
use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_greenroom");
const NOTHING: [&str; 0] = [];

async fn fleet(patch: Value) -> Rig {
    let mut rig = Rig::prepare(BINARY, patch).await;
    rig.start().await;
    rig
}

async fn plain_fleet() -> Rig {
    fleet(json!({})).await
}

/// A bot's keys for a chain of `builtin` and then `entry`, whose `path` is under `plugins/dist`.
fn after_builtin(kind: &str, name: &str, mut entry: Value) -> Value {
    entry["path"] = plugin(name).into();
    json!({ "plugins": { kind: ["builtin", entry] } })
}

/// A reply that posts its first sentence, and then waits for the gate "go".
fn held_halfway() -> [Piece; 3] {
    [text("First part. Second"), Piece::Gate("go"), text(" part.")]
}

async fn shows_first_part(rig: &Rig) -> u64 {
    rig.posted(LOBBY, |post| post.text == "First part.").await.id
}

async fn alert(rig: &Rig, words: &str) -> String {
    rig.posted(OPS, |post| post.text.contains(words)).await.text
}

/// Every text that Discord has ever shown from a bot, through all edits.
fn ever_shown(rig: &Rig, channel: u64) -> Vec<String> {
    let posts =
        rig.stage.all_messages(channel).into_iter().filter(|post| bot_key(post.author).is_some() && !post.is_system());
    posts.flat_map(|post| post.revisions).map(|revision| revision.text).collect()
}
