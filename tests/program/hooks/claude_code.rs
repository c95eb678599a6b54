//! Claude Code itself, with the printed settings and a scripted model on loopback.

use std::sync::Arc;

use axum::{Json, Router, routing::post};
use parking_lot::Mutex;

use super::{memory::remember, *};

/// Writes one file, then another, and ends. As Anthropic's Messages API streams it.
fn reply(request: &Value, project: &str) -> String {
    let results = request["messages"].to_string().matches(r#""tool_result""#).count();
    let (file, is_last) = (["kept.txt", "refused.txt"].get(results), results > 1 || request["tools"][0].is_null());
    let words = if is_last { "All done.".into() } else { format!("Step {results}.") };
    let mut blocks = vec![(json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": words }))];
    if let Some(file) = file.filter(|_| !is_last) {
        let input = json!({ "file_path": format!("{project}/{file}"), "content": "hello\n" }).to_string();
        let call = json!({ "type": "tool_use", "id": format!("toolu_{results}"), "name": "Write", "input": {} });
        blocks.push((call, json!({ "type": "input_json_delta", "partial_json": input })));
    }
    let usage = json!({ "input_tokens": 100, "output_tokens": 10 });
    let message = json!({ "id": format!("msg_{results}"), "role": "assistant", "content": [], "usage": usage });
    let mut events = vec![json!({ "type": "message_start", "message": message })];
    for (index, (block, delta)) in blocks.into_iter().enumerate() {
        events.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        events.push(json!({ "type": "content_block_delta", "index": index, "delta": delta }));
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let delta = json!({ "stop_reason": if is_last { "end_turn" } else { "tool_use" } });
    events.extend([
        json!({ "type": "message_delta", "delta": delta, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]);
    events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())).collect()
}

#[tokio::test]
#[ignore = "run by make test-claude-code"]
async fn claude_code_is_mirrored_obeys_its_cards_and_shares_the_memory() {
    let program = std::env::var("GREENROOM_CLAUDE_CODE").expect("GREENROOM_CLAUDE_CODE, from scripts/claude-code.sh");
    let rig = mirroring(json!({})).await;
    remember(&rig, "Releases go out on Tuesdays.", &[]).await;
    rig.save("settings.json", rig.program.output(&[&HERE[..], &["--print-settings"]].concat()).await.1);
    let (project, requests) = (rig.path("shop"), Arc::new(Mutex::new(String::new())));
    std::fs::create_dir(&project).unwrap();

    let (seen, folder) = (requests.clone(), project.display().to_string());
    let messages = async move |Json(request): Json<Value>| {
        seen.lock().push_str(&request["messages"].to_string());
        ([("content-type", "text/event-stream")], reply(&request, &folder))
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/v1/messages", post(messages))).into_future());
    let claude = |arguments: &[&str]| {
        let mut command = tokio::process::Command::new(&program);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", rig.path("home")).current_dir(&project);
        command.env("ANTHROPIC_BASE_URL", &url).env("ANTHROPIC_API_KEY", "placeholder");
        command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").args(["--permission-mode", "default"]);
        command.arg("--settings").arg(rig.path("settings.json")).args(arguments);
        command.stdin(Stdio::null()).kill_on_drop(true).spawn().unwrap()
    };

    let mut running = claude(&["--print", "Write the files."]);
    for (file, label) in [("kept.txt", "Allow"), ("refused.txt", "Deny")] {
        let card = rig.posted(LOBBY, |post| post.text.contains(file) && !post.buttons.is_empty()).await;
        rig.stage.tap(card.id, OPERATOR, label).await.unwrap();
    }
    assert!(timeout(DEADLINE, running.wait()).await.unwrap().unwrap().success());
    assert_eq!([project.join("kept.txt").exists(), project.join("refused.txt").exists()], [true, false]);
    assert!(["go out on Tuesdays", "denied in Discord"].iter().all(|words| requests.lock().contains(words)));
    let trace = "+ ✓ Write kept.txt\n ┌ kept.txt: +1 -0\n+│hello\n- ⊘ Write refused.txt (blocked)";
    for text in
        [format!("💭 {NAME}\n> Step 0."), format!("🔧 {NAME}\n```diff\n{trace}"), format!("🖥️ {NAME}\nAll done.")]
    {
        rig.posted(LOBBY, |post| post.text.starts_with(&text)).await;
    }

    assert!(timeout(DEADLINE, claude(&["--continue", "--print", "/compact"]).wait()).await.unwrap().unwrap().success());
    let snapshot = &rig.process().api("/api/journal").await["items"][0]["text"];
    assert_eq!(snapshot, "User: Write the files.\n\nClaude: Step 0.\n\nClaude: Step 1.\n\nClaude: All done.");
}
