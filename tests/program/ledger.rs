//! The ledger: its command, handoffs between bots, agents on other machines, and `greenroom mcp`.

mod agents;
mod command;
mod handoffs;
mod race;
mod restoring;
mod server;

use super::*;

const AGENT_TOKEN: &str = "the-builders-own-long-token";

/// Both bots keep the ledger, and need no approval to.
fn keepers() -> Value {
    json!({ "defaults": { "tools": ["ledger"] }, "tool_rules": [{ "effect": "allow", "tools": ["ledger.*"] }] })
}

fn keepers_with(patch: Value) -> Value {
    let mut file = keepers();
    file.as_object_mut().unwrap().extend(patch.as_object().unwrap().clone());
    file
}

fn add_to_env(rig: &Rig, lines: &str) {
    rig.save(".env", std::fs::read_to_string(rig.path(".env")).unwrap() + lines);
}

async fn ledger(rig: &Rig, arguments: &[&str]) -> Value {
    let (code, said, errors) = rig.program.output(&[&["ledger", "--json"], arguments].concat()).await;
    assert_eq!(code, 0, "{errors}");
    serde_json::from_str(&said).unwrap()
}

async fn refused(rig: &Rig, arguments: &[&str], words: &str) -> String {
    let (code, _, errors) = rig.program.output(&[&["ledger"], arguments].concat()).await;
    assert!(code == 1 && errors.contains(words), "{code}: {errors}");
    errors
}

/// The task, once it is in that state.
async fn reaches(rig: &Rig, id: u64, state: &str) -> Value {
    let route = format!("/api/ledger/{id}");
    until(&format!("task {id} is {state}"), async || rig.process().api(&route).await["state"] == state).await;
    rig.process().api(&route).await
}

fn kinds(task: &Value) -> Vec<&str> {
    task["entries"].as_array().unwrap().iter().map(|entry| entry["kind"].as_str().unwrap()).collect()
}

fn last_text(task: &Value) -> &str {
    task["entries"].as_array().unwrap().last().unwrap()["text"].as_str().unwrap()
}

fn prompt(request: &Request) -> String {
    request.lines().into_iter().rfind(|line| line.starts_with("user|")).unwrap()
}

/// Ada hands task 1 to `to`, and passes on its outcome. Any other bot takes the steps of `work`, one to a request.
fn ada_hands_off(rig: &Rig, to: &'static str, work: Vec<Vec<Piece>>) {
    let handoff = json!({ "to": to, "task": "Restart the web service", "text": "It is web-2.", "scope": "svc/web" });
    rig.model.script(move |request| match (request.bot(), request.tool_results().len()) {
        ("ada", _) if prompt(request).contains("It is DONE.") => vec![text("It is back.")],
        ("ada", _) if prompt(request).contains("has news of task") => vec![text("Not yet.")],
        ("ada", 0) => vec![call("handoff", handoff.clone())],
        ("ada", _) => vec![text("One moment.")],
        (_, step) => work[step].clone(),
    });
}

fn finishes() -> Piece {
    call("done", json!({ "id": 1, "text": "Restarted web-2.", "proof": "systemctl says active" }))
}

async fn says(rig: &Rig, channel: u64, words: &str) {
    rig.posted(channel, |post| post.text == words).await;
    rig.rest().await;
}
