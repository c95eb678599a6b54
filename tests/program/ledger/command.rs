//! `greenroom ledger`, and what reaches `ops`.

use super::*;

#[tokio::test]
async fn of_a_thousand_racing_claims_one_wins_and_survives_a_crash() {
    let mut rig = plain_fleet().await;
    let winners = race::winners(&rig, |_| "repo/src".into()).await;
    rig.crash().await;
    let list = ledger(&rig, &["list", "--state", "all"]).await;
    assert_eq!((winners.len(), &list["total"], &list["items"][0]["owner"]), (1, &json!(1), &json!(winners[0])));
}

#[tokio::test]
async fn it_works_stopped_and_running_and_only_outcomes_are_posted_once() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    ledger(&rig, &["claim", "Fix the login", "--scope", "repo/auth", "--as", "sam"]).await;
    refused(&rig, &["claim", "Rename it all", "--scope", "repo"], "sam holds `repo/auth`").await;
    let leak = refused(&rig, &["status", "1", &token("ada"), "--as", "sam"], "holds a secret").await;
    assert!(!leak.contains(&token("ada")));
    ledger(&rig, &["done", "1", "Ada, ``` see @everyone", "--proof", "commit 4f2a", "--as", "sam"]).await;

    rig.start().await;
    let done = "**DONE** task 1 of `sam`\n```\nFix the login\nAda, ''' see @everyone\nProof: commit 4f2a\n```";
    assert_eq!(alert(&rig, "DONE").await.replace('\u{200b}', ""), done);
    ledger(&rig, &["claim", "Rename it all", "--scope", "repo", "--as", "ada"]).await;
    ledger(&rig, &["status", "2", "Halfway", "--as", "ada"]).await;
    refused(&rig, &["abandon", "2", "Mine now", "--as", "sam"], "only its owner").await;
    let (_, said, warned) = rig.program.output(&["restart", "ada", "--json"]).await;
    assert!(warned.contains("ada has an open claim on repo: task 2, Rename it all"), "{warned}");
    assert_eq!(serde_json::from_str::<Value>(&said).unwrap()["open_claims"][0]["id"], 2);
    let (_, listed, _) = rig.program.output(&["ledger", "list"]).await;
    assert!(listed.starts_with("2  claimed  ada  Rename it all: Halfway  repo (exclusive) until "), "{listed}");
    let (_, shown, _) = rig.program.output(&["ledger", "show", "2"]).await;
    assert!(shown.contains("STATUS by ada\n    Halfway"), "{shown}");

    rig.crash().await;
    rig.start().await;
    ledger(&rig, &["claim", "--id", "2", "--ttl", "1s"]).await;
    alert(&rig, "**EXPIRED** task 2").await;
    rig.rest().await;
    assert_eq!((ever_shown(&rig, OPS).len(), rig.model.askers().len()), (2, 0));
}

#[tokio::test]
async fn an_operators_handoff_waits_for_the_fleet_and_a_part_reports_to_its_whole() {
    let mut rig = Rig::prepare(BINARY, keepers()).await;
    rig.model.script(|request| match (request.bot(), &request.tool_results()[..]) {
        ("ada", []) => vec![call("tasks", json!({ "id": 1 }))],
        ("ada", [read]) if read.contains("task 2, is DONE") => vec![finishes()],
        ("ada", [_]) => vec![call("handoff", json!({ "to": "bram", "task": "Drain it", "scope": "svc/web/2" }))],
        ("bram", []) => vec![call("done", json!({ "id": 2, "proof": "0 connections" }))],
        _ => vec![text("So.")],
    });
    ledger(&rig, &["handoff", "ada", "Restart the web service", "--scope", "svc/web"]).await;
    rig.start().await;
    assert_eq!(kinds(&reaches(&rig, 1, "done").await), ["HANDOFF", "STATUS", "DONE"]);
    alert(&rig, "**DONE** task 1").await;
    assert_eq!((ever_shown(&rig, OPS).len(), ever_shown(&rig, LOBBY).len()), (2, 0));
}

#[tokio::test]
async fn a_coding_agents_reply_is_recorded_with_what_it_ran() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/peers/agent.py");
    let home = tempfile::tempdir().unwrap();
    let coder = json!({ "provider": "acp", "command": ["python3", script], "env": { "AGENT_HOME": home.path() } });
    let bram = json!({ "model": "coder", "model_settings": null });
    let rig = fleet(json!({ "models": { "coder": coder }, "bots": { "bram": bram } })).await;
    ledger(&rig, &["handoff", "bram", "Restart nginx", "--text", "do work"]).await;
    let task = reaches(&rig, 1, "done").await;
    assert_eq!(last_text(&task), "I restarted nginx.");
    assert!(task["entries"][1]["proof"].as_str().unwrap().contains("systemctl restart nginx"), "{task}");
    alert(&rig, "**DONE** task 1 of `bram`").await;
    assert_eq!(ever_shown(&rig, OPS).len(), 1);
}

#[tokio::test]
async fn a_card_closes_with_its_task_and_one_that_expires_blocks_it() {
    let mut rig = plain_fleet().await;
    let ask = async |rig: &Rig, id| {
        ledger(rig, &["claim", "Migrate", "--scope", "db", "--as", "sam"]).await;
        ledger(rig, &["needs-approval", id, "It locks the table.", "--as", "sam"]).await;
    };
    ask(&rig, "1").await;
    let card = rig.posted(OPS, |post| !post.buttons.is_empty()).await.id;
    ledger(&rig, &["abandon", "1", "Not today."]).await;
    rig.posted(OPS, |post| post.id == card && post.buttons.iter().all(|button| button.disabled)).await;

    rig.reconfigure(json!({ "approvals": { "expire_after": "1s" } })).await;
    ask(&rig, "2").await;
    assert!(alert(&rig, "**BLOCKED** task 2").await.contains("before the card expired"));
}
