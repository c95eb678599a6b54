//! Agents on other machines: their tokens and their webhooks.

use std::sync::Arc;

use axum::{Router, http::StatusCode, routing::post};
use parking_lot::Mutex;

use super::*;

type Calls = Arc<Mutex<Vec<String>>>;

/// The webhook answers with each of `statuses` in turn, and then with the last for ever.
async fn with_builder(statuses: &'static [u16]) -> (Rig, Calls) {
    let (listener, calls) = (tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(), Calls::default());
    let (url, heard) = (format!("http://{}/hook-s3cr3t", listener.local_addr().unwrap()), calls.clone());
    let answer = move |body: String| {
        heard.lock().push(body);
        let status = statuses[heard.lock().len().min(statuses.len()) - 1];
        std::future::ready((StatusCode::from_u16(status).unwrap(), [("location", "/hook-s3cr3t")]))
    };
    tokio::spawn(axum::serve(listener, Router::new().route("/hook-s3cr3t", post(answer))).into_future());
    let builder = json!({ "token_env": "BUILDER_TOKEN", "webhook_env": "BUILDER_HOOK", "wakes": ["bram"] });
    let mut rig = Rig::prepare(BINARY, keepers_with(json!({ "ledger": { "agents": { "builder": builder } } }))).await;
    add_to_env(&rig, &format!("BUILDER_TOKEN={AGENT_TOKEN}\nBUILDER_HOOK={url}\n"));
    rig.start().await;
    (rig, calls)
}

/// All that the command wrote, after its exit code.
async fn as_builder(rig: &Rig, arguments: &[&str]) -> String {
    let mut command = rig.program.command(&[arguments, &["-c", "elsewhere.yaml"]].concat());
    command.env("GREENROOM_URL", format!("http://{}", rig.process().address)).env("GREENROOM_TOKEN", AGENT_TOKEN);
    let output = command.output().await.unwrap();
    format!("{} {}", output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[tokio::test]
async fn a_token_opens_the_ledger_alone_under_one_name_until_a_reload_takes_it() {
    let (mut rig, _) = with_builder(&[204]).await;
    ledger(&rig, &["claim", "Mine", "--scope", "docs"]).await;
    for (arguments, words) in [
        (&["ledger", "claim", "Build", "--scope", "repo", "--as", "ada"][..], "0 Task 2 is claimed by builder: repo"),
        (&["ledger", "abandon", "1", "Not mine"], "only its owner"),
        (&["ledger", "handoff", "ada", "Review"], "only to bram, by `ledger.agents.builder.wakes`"),
        (&["memory", "list"], "opens the ledger alone"),
    ] {
        let said = as_builder(&rig, arguments).await;
        assert!(said.contains(words), "{said}");
    }
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    for route in ["status", "export", "ledgers", "people"] {
        let request = client.get(format!("http://{}/api/{route}", rig.process().address));
        assert_eq!(request.bearer_auth(AGENT_TOKEN).send().await.unwrap().status(), 403, "{route}");
    }
    rig.reconfigure(json!({ "ledger": null })).await;
    assert!(as_builder(&rig, &["ledger", "list"]).await.contains("refused the token"));
}

#[tokio::test]
async fn a_webhook_is_tried_again_after_a_crash_and_the_agents_outcome_is_told() {
    let (mut rig, calls) = with_builder(&[503, 204]).await;
    ada_hands_off(&rig, "builder", Vec::new());
    rig.ask("Ada, have the web service restarted").await;
    until("the webhook is called", async || !calls.lock().is_empty()).await;
    rig.crash().await;
    rig.start().await;
    until("it has answered", async || rig.process().api("/api/ledger/1").await["expires"].is_string()).await;
    assert!(calls.lock().len() >= 2 && calls.lock().iter().all(|body| body == r#"{"task":1}"#));
    assert!(as_builder(&rig, &["ledger", "show", "1"]).await.contains("It is web-2."));
    assert!(as_builder(&rig, &["ledger", "done", "1", "--proof", "build 88"]).await.starts_with('0'));
    says(&rig, LOBBY, "It is back.").await;
}

#[tokio::test]
async fn a_redirect_is_not_followed_and_the_failure_shows_without_the_url() {
    let (rig, calls) = with_builder(&[307]).await;
    ledger(&rig, &["handoff", "builder", "Build"]).await;
    assert!(alert(&rig, "**BLOCKED** task 1").await.contains("its webhook answered 307"));
    alert(&rig, "ledger.agents.builder.webhook_env").await;
    assert_eq!(calls.lock().len(), 1);
    assert!(!format!("{:?}{:?}", rig.process().log(), ever_shown(&rig, OPS)).contains("s3cr3t"));
}

#[tokio::test]
async fn an_agent_wakes_a_bot_and_is_woken_by_the_outcome() {
    let (rig, calls) = with_builder(&[200]).await;
    ada_hands_off(&rig, "bram", vec![vec![finishes()], vec![text("So.")]]);
    as_builder(&rig, &["ledger", "handoff", "bram", "Restart the web service"]).await;
    until("the webhook is called", async || !calls.lock().is_empty()).await;
    assert!(as_builder(&rig, &["ledger", "show", "1"]).await.contains("Proof: systemctl says active"));
}

#[tokio::test]
async fn a_rehearsal_wakes_no_agent_and_leaves_the_audit_and_the_data_alone() {
    let (mut rig, calls) = with_builder(&[204]).await;
    let (rules, audit) = (json!([{ "effect": "allow", "tools": ["*"] }]), json!({ "file": "audit.jsonl" }));
    let defaults = json!({ "tools": ["ledger", "workspace.write_file"] });
    rig.reconfigure(json!({ "defaults": defaults, "tool_rules": rules, "audit": audit })).await;
    // The second turn reads the task until its wake is over, which is when it has an expiry.
    rig.model.script(|request| match (prompt(request).contains("again"), request.tool_results().last()) {
        (false, None) => vec![
            call("write_file", json!({ "path": "note", "content": "x" })),
            call("handoff", json!({ "to": "builder", "task": "Build" })),
        ],
        (true, last) if last.is_none_or(|task| task.contains(r#""expires":null"#)) => {
            vec![call("tasks", json!({ "id": 1 }))]
        }
        _ => vec![text("So.")],
    });
    let (code, _, errors) = rig.program.output(&["rehearse", "--say", "Ada, go", "--say", "Ada, again"]).await;
    assert_eq!(code, 0, "{errors}");
    assert!(rig.model.requests()[1].tool_results()[0].contains("Wrote 1 bytes"));
    assert!(rig.model.last_request().tool_results().last().unwrap().contains(r#""owner":"builder""#));
    assert!(calls.lock().is_empty() && !rig.path("audit.jsonl").exists() && !rig.path("data/workspaces").exists());
}
