//! Tools: what a bot is offered, and what comes back from a call.

mod audit;
mod built_in;
mod crashes;
mod rules;

use std::fs;

use greenroom_stage::Message;

use super::{control::printed, *};

/// Ada has `tools`, and her workspace is `notes`.
async fn equipped(tools: Value, rules: Value) -> Rig {
    roomy(json!({ "tool_rules": rules, "bots": { "ada": { "tools": tools, "workspace": "notes" } } })).await
}

/// With a model in whose context nothing is cut to fit.
async fn roomy(mut patch: Value) -> Rig {
    patch["models"] = json!({ "mock": { "context_tokens": 32768 } });
    fleet(patch).await
}

fn allow_all() -> Value {
    json!([{ "effect": "allow", "tools": ["*"] }])
}

/// In each turn the model makes these calls, one to a round, and then says "hello".
fn plan(rig: &Rig, calls: impl Into<Vec<Piece>>) {
    let calls = calls.into();
    rig.model.script(move |request| vec![calls.get(request.tool_results().len()).cloned().unwrap_or(text("hello"))]);
}

fn write(path: &str, content: &str) -> Piece {
    call("write_file", json!({ "path": path, "content": content }))
}

/// Has Ada make the calls in one round for `author`, and returns their results.
async fn results_as(rig: &Rig, channel: u64, author: u64, calls: impl Into<Vec<Piece>>) -> Vec<String> {
    let calls = calls.into();
    rig.model
        .script(move |request| if request.tool_results().is_empty() { calls.clone() } else { vec![text("hello")] });
    assert_eq!(rig.ask_as(channel, author, "Ada, go").await.last().unwrap(), "ada: hello");
    rig.model.last_request().tool_results()
}

async fn results(rig: &Rig, calls: impl Into<Vec<Piece>>) -> Vec<String> {
    results_as(rig, LOBBY, OPERATOR, calls).await
}

#[track_caller]
fn assert_hold(texts: &[String], words: &[&str]) {
    let each_holds = texts.iter().zip(words).all(|(text, words)| text.contains(words));
    assert!(texts.len() == words.len() && each_holds, "{texts:#?} lack {words:#?}");
}

/// The first open card after `message`.
async fn card(rig: &Rig, message: u64) -> Message {
    rig.posted(LOBBY, |post| post.id > message && !post.buttons.is_empty()).await
}

async fn settle(rig: &Rig, asked: u64, label: &str) -> Vec<String> {
    rig.stage.tap(card(rig, asked).await.id, OPERATOR, label).await.unwrap();
    rig.rest_after(asked).await;
    rig.model.last_request().tool_results()
}

pub fn audit_lines(rig: &Rig, file: &str) -> Vec<Value> {
    let lines = fs::read_to_string(rig.path(file)).unwrap_or_default();
    lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// Each as "event tool".
pub fn audited(rig: &Rig) -> Vec<String> {
    let brief = |line: &Value| format!("{} {}", line["event"].as_str().unwrap(), line["tool"].as_str().unwrap());
    audit_lines(rig, "data/audit.jsonl").iter().map(brief).collect()
}

async fn is_journaled(rig: &Rig) -> bool {
    printed(rig, &["export"]).await.contains("tools/")
}

#[tokio::test]
async fn a_bot_has_only_the_tools_that_it_lists() {
    let rig = equipped(json!(["workspace.list_files", "memory.recall"]), allow_all()).await;
    let calls = [write("a", "b"), call("workspace.list_files", json!({})), call("recall", json!({ "query": "x" }))];
    assert_hold(&results(&rig, calls).await, &["no tool named `write_file`", "[empty]", ""]);
    assert_eq!(rig.model.last_request().tools(), ["recall", "list_files"]);
    assert_eq!(
        audited(&rig)[..3],
        ["blocked write_file", "allowed workspace.list_files", "executed workspace.list_files"]
    );
    let executed = r#"greenroom_tool_calls_total{bot="ada",group="memory",result="executed"}"#;
    assert_eq!(rig.process().metric(executed).await, Some(1.0));

    rig.model.always([text("hello")]);
    rig.ask("Bram, and you?").await;
    assert_eq!(rig.model.last_request().tools(), NOTHING);
}

#[tokio::test]
async fn a_listed_tool_that_does_not_exist_fails_the_turn_by_name() {
    let rig = equipped(json!(["workspace.read_flie"]), json!([])).await;
    let asked = rig.say("Ada, go");
    rig.rest_after(asked).await;
    assert_eq!(rig.reason(asked, "ada").await, "tool_failed");
    assert!(alert(&rig, "has no tool `read_flie`").await.contains("read_file"));
}

#[tokio::test]
async fn malformed_arguments_go_back_to_the_model_and_ask_nobody() {
    let rig = equipped(json!(["workspace"]), json!([])).await;
    let written = ["{\"path\": ", "[]", "", r#"{"path": 1, "content": ""}"#].map(|it| malformed_call("write_file", it));
    assert_hold(&results(&rig, written).await, &["not valid JSON", "a JSON object", "`path` is missing", "\"string\""]);
    assert_eq!(ever_shown(&rig, LOBBY), ["hello"]);
    assert_hold(&results(&rig, [malformed_call("list_files", "")]).await, &["[empty]"]);
}

#[tokio::test]
async fn the_loop_is_bounded_and_a_result_is_cut() {
    let ada = json!({ "tools": ["workspace"], "tool_limits": { "rounds": 2, "result_size": "1KiB" } });
    let rig = roomy(json!({ "bots": { "ada": ada } })).await;
    rig.model.always([call("read_file", json!({ "path": "x/".repeat(700) }))]);
    let asked = rig.say("Ada, go");
    rig.rest_after(asked).await;
    assert_eq!((rig.reason(asked, "ada").await, rig.model.requests().len()), ("tool_limit".into(), 3));
    let result = &rig.model.last_request().tool_results()[1];
    assert!(result.len() == 1024 && result.contains("[cut, of "), "{result}");
}
