//! Coding agents, played by `tests/peers/agent.py`.

mod failures;
mod files;
mod hermes;
mod permissions;
mod sessions;
mod turns;

use std::path::PathBuf;

use super::*;

/// Ada is the agent. No turn is long enough for a ping, unless `patch` says so.
pub async fn prepare(patch: Value) -> Rig {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/peers/agent.py");
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    std::fs::create_dir(rig.path("agent")).unwrap();
    let env = json!({ "AGENT_HOME": rig.path("agent") });
    rig.file["models"]["coder"] =
        json!({ "provider": "acp", "command": ["python3", script], "env": env, "stall_after": "1h" });
    rig.file["bots"]["ada"] = json!({ "token_env": token_env("ada"), "model": "coder", "persona": "Be exact." });
    merge(&mut rig.file, patch);
    rig.save("fleet.yaml", format!("{:#}", rig.file));
    rig
}

async fn agent_fleet(patch: Value) -> Rig {
    let mut rig = prepare(patch).await;
    rig.start().await;
    rig
}

fn coder(keys: Value) -> Value {
    json!({ "models": { "coder": keys } })
}

/// All that the agent's children have been sent, with the `pid` of each.
fn log(rig: &Rig) -> Vec<Value> {
    let log = std::fs::read_to_string(rig.path("agent/log")).unwrap_or_default();
    log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

fn received(rig: &Rig, method: &str) -> Vec<Value> {
    log(rig).into_iter().filter(|entry| entry["method"] == method).collect()
}

async fn receives(rig: &Rig, method: &str, times: usize) {
    until(method, async || received(rig, method).len() >= times).await;
}

fn prompts(rig: &Rig) -> Vec<String> {
    let text = |prompt: &Value| prompt["params"]["prompt"][0]["text"].as_str().unwrap().into();
    received(rig, "session/prompt").iter().map(text).collect()
}

pub fn workspaces(rig: &Rig) -> Vec<PathBuf> {
    received(rig, "start").iter().map(|start| start["params"]["cwd"].as_str().unwrap().into()).collect()
}

/// Its children in the order of starting, and then what they started.
pub fn processes(rig: &Rig) -> Vec<u64> {
    let (children, strays) = (received(rig, "start"), received(rig, "stray"));
    let ids = children.iter().map(|child| &child["pid"]).chain(strays.iter().map(|stray| &stray["params"]));
    ids.map(|id| id.as_u64().unwrap()).collect()
}

pub fn is_running(process: u64) -> bool {
    let listed = std::process::Command::new("ps").args(["-o", "stat=", "-p", &process.to_string()]).output().unwrap();
    listed.stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

pub async fn all_end(rig: &Rig) {
    assert!(!processes(rig).is_empty());
    until("the agent's processes have ended", async || !processes(rig).into_iter().any(is_running)).await;
}

/// Why Ada's turn on `message` failed, as "reason: detail".
async fn failure(rig: &Rig, message: u64) -> String {
    rig.rest_after(message).await;
    let report = rig.process().api(&format!("/api/messages/{message}")).await;
    let ada = report["bots"].as_array().unwrap().iter().find(|entry| entry["bot"] == "ada").unwrap();
    let field = |name: &str| ada["outcome"]["failed"][name].as_str().unwrap_or_else(|| panic!("{ada}"));
    format!("{}: {}", field("reason"), field("detail"))
}

fn audit(rig: &Rig) -> Vec<String> {
    let entry = |line| {
        let entry: Value = serde_json::from_str(line).unwrap();
        format!("{} {}", entry["event"].as_str().unwrap(), entry["tool"].as_str().unwrap())
    };
    std::fs::read_to_string(rig.path("data/audit.jsonl")).unwrap().lines().map(entry).collect()
}

async fn logs_prompt_tokens(rig: &Rig, tokens: u64) {
    let turns = || std::fs::read_to_string(rig.path("turns.jsonl")).unwrap_or_default();
    until("the usage is logged", async || turns().contains(&format!(r#""prompt_tokens":{tokens},"#))).await;
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in {text:?}"));
}
