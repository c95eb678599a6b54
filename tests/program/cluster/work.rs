//! The shell, child processes and the showing of work, on whichever node has the bot.

use std::fs;

use super::*;
use crate::{
    agents::{self, all_end, processes},
    shell::{LINGERS, all_have_ended, lifeline, runs, shows},
    tools::audited,
    watching::comes_to_show,
};

async fn forget(node: &Rig, person: u64) -> Value {
    let (status, answer) = node.process().post(&format!("/api/forget/{person}"), json!({})).await;
    assert_eq!(status, 200, "{answer}");
    answer["removed"].clone()
}

#[tokio::test]
async fn the_shell_runs_on_its_own_node_which_another_s_start_leaves_alone() {
    // Bram alone serves the lobby, from north, while the shell is with the file's first bot.
    let bots = json!({ "ada": { "node": "south", "channels": ["study"] }, "bram": { "node": "north" } });
    let mut cluster = spread(json!({ "shell": { "channels": ["lobby"] }, "bots": bots })).await;
    let alive = lifeline(cluster.node("south")).await;
    let command = cluster.say(LINGERS);
    let display = shows(&cluster, command, "started").await;
    assert!(display.text.ends_with("On the node `south`"), "{}", display.text);
    cluster.add_node();
    cluster.start().await;
    cluster.stage.tap(display.id, OPERATOR, "Cancel").await.unwrap();
    shows(&cluster, command, "cancelled").await;
    all_have_ended(alive).await;
    assert!(!ever_shown(&cluster, LOBBY).concat().contains("cut short"));
    assert_eq!(cluster.nodes.iter().map(|node| runs(node)).collect::<Vec<_>>(), [0, 1, 0]);
    assert_eq!(audited(cluster.node("south")), ["allowed shell.command", "failed shell.command"]);

    assert_eq!(forget(cluster.node("east"), OPERATOR).await["shell"], 1);
    assert_eq!(forget(cluster.node("south"), OPERATOR).await["shell"], 0);
}

#[tokio::test]
async fn a_lost_lease_ends_a_command_and_the_next_node_says_so() {
    let cluster = cluster(2, json!({ "shell": { "channels": ["lobby"] } })).await;
    let host = cluster.holder_of("ada").await;
    let (alive, next) = (lifeline(cluster.node(host)).await, cluster.other_than(host));
    let command = cluster.say(LINGERS);
    shows(&cluster, command, "started").await;
    cluster.cut_off(host);
    all_have_ended(alive).await;
    assert!(shows(&cluster, command, "cut short when its node").await.text.contains(host));
    cluster.settle().await;
    assert!(shows(&cluster, cluster.say("!echo x >> ran"), "exit 0").await.text.contains(next));
    assert_eq!([host, next].map(|name| runs(cluster.node(name))), [1, 1]);
}

#[tokio::test]
async fn agents_and_servers_run_where_their_bot_is_and_end_when_it_leaves() {
    let server = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/peers/mcp_server.py");
    let patch = json!({
        "cluster": { "lease": "20s" },
        "mcp_servers": { "peer": { "command": ["python3", server] } },
        "bots": { "bram": { "node": "south", "tools": ["peer"] } },
    });
    let mut cluster = Cluster::around(agents::prepare(patch).await, 2, Database::fresh().await);
    cluster.start().await;
    assert_eq!(cluster.ask("Ada, hello").await.len(), 1);
    assert!(cluster.ask("Ada, /new").await[0].contains("begins a new session"));
    let started_in = fs::canonicalize(cluster.node("north").path("data")).unwrap();
    assert!(agents::workspaces(&cluster)[0].starts_with(started_in));
    assert!(processes(&cluster).into_iter().all(agents::is_running));
    let is_up = r#"greenroom_actor_up{kind="mcp_server",name="peer"}"#;
    until("south runs the server", async || cluster.node("south").process().metric(is_up).await == Some(1.0)).await;
    assert_eq!(cluster.node("north").process().metric(is_up).await, None);

    assert_eq!(cluster.process().post("/api/drain", json!({})).await.1["moved"], json!(["ada"]));
    all_end(&cluster).await;
    assert_eq!(cluster.holder_of("ada").await, "south");
    assert_eq!((cluster.ask("Ada, hello again").await.len(), processes(&cluster).len()), (1, 2));
}

#[tokio::test]
async fn progress_is_left_to_its_node_until_that_dies_and_a_retry_button_moves_too() {
    let watch = json!({ "narration": "collapse", "retry": true });
    let bots = json!({ "ada": { "tools": ["workspace"] }, "bram": null });
    let mut cluster = cluster(1, json!({ "channels": { "lobby": { "watch": watch } }, "bots": bots })).await;
    cluster.model.always([Piece::Status(400)]);
    let mut offers = Vec::new();
    for person in [OPERATOR, MEMBER] {
        let asked = cluster.stage.say(LOBBY, person, "Ada, what is the time?").unwrap();
        offers.push(cluster.posted(LOBBY, |post| post.id > asked && post.labels() == ["Retry"]).await.id);
    }
    cluster.model.script(|request| match request.tool_results().is_empty() {
        true => vec![text("Let me look."), call("list_files", json!({}))],
        false => vec![Piece::Gate("go"), text("Noon.")],
    });
    cluster.say("Ada, look it up");
    let narration = cluster.posted(LOBBY, |post| post.text.starts_with('💭')).await.id;
    cluster.add_node();
    cluster.start().await;
    assert_eq!(forget(cluster.node("south"), MEMBER).await["watch"], 1);
    assert!(cluster.stage.messages(LOBBY).iter().any(|post| post.id == narration));

    cluster.kill("north").await;
    cluster.model.open("go");
    cluster.holder_of("ada").await;
    let forgotten = cluster.stage.tap(offers[1], MEMBER, "Retry").await.unwrap();
    assert_eq!(forgotten, greenroom_stage::TapResponse::Whisper("This button no longer works.".into()));
    cluster.stage.tap(offers[0], OPERATOR, "Retry").await.unwrap();
    let failed = "⚠️ **Ada** could not answer: the model failed.";
    comes_to_show(&cluster, LOBBY, &[failed, &format!("{failed} 🔁 Retried by <@{OPERATOR}>."), "Noon.", "Noon."])
        .await;
}

#[tokio::test]
async fn the_record_of_progress_goes_once_no_nodes_file_has_its_bot() {
    let channels = json!({ "lobby": { "watch": { "narration": "collapse" } } });
    let bots = json!({ "bram": { "tools": ["workspace"] } });
    let mut cluster = spread(json!({ "cluster": { "lease": "5s" }, "channels": channels, "bots": bots })).await;
    cluster.model.script(|request| match request.tool_results().is_empty() {
        true => vec![text("Let me look."), call("list_files", json!({}))],
        false => vec![Piece::Gate("never"), text("Noon.")],
    });
    cluster.say("Bram, look it up");
    cluster.posted(LOBBY, |post| post.text.starts_with('💭')).await;
    cluster.kill("south").await;
    assert_eq!(stored(&cluster, "watch/show/").await, 1);
    cluster.node_mut("north").reconfigure(json!({ "bots": { "bram": null } })).await;
    until("the record has gone", async || stored(&cluster, "watch/show/").await == 0).await;
}

#[tokio::test]
async fn a_terminal_reports_to_any_node_and_its_card_outlasts_a_drain() {
    let bots = json!({ "ada": { "channels": ["study"] }, "bram": { "node": null, "channels": ["lobby"] } });
    let cluster = spread(json!({ "bots": bots })).await;
    let report = async |event: Value, subagent: Value| {
        let body = json!({
            "bot": "bram", "channel": "lobby", "session": "s", "title": "Shop", "event": event, "subagent": subagent,
        });
        let (status, answer) = cluster.node("north").process().post("/api/terminal", body).await;
        assert_eq!(status, 200, "{answer}");
        answer["answer"].clone()
    };
    report(json!({ "prompted": "" }), json!({ "id": "1", "name": "scout", "task": "find the keys" })).await;
    // So long a report stays in the database for a while.
    report(json!({ "prompted": format!("{} {}", token("ada"), "walrus ".repeat(2000)) }), Value::Null).await;
    for (words, count) in [("walrus".to_owned(), "1"), (token("ada"), "0")] {
        let bytes = words.bytes().map(|byte| byte.to_string()).collect::<Vec<_>>().join(",");
        let letters = format!("SELECT count(*) FROM greenroom.letters WHERE position('{bytes}' IN body) > 0");
        assert_eq!(cluster.database.sql(&letters).await, count);
    }
    let command = cluster.stage.say(LOBBY, OPERATOR, "!agents").unwrap();
    let listed = cluster.posted(LOBBY, |post| post.reply_to() == Some(command)).await;
    assert!(listed.text.contains("find the keys"), "{}", listed.text);

    let asking = json!({ "asking": { "tool": { "name": "Write" }, "card": { "id": "c", "detail": "a.txt" } } });
    let waiting = async {
        loop {
            match report(asking.clone(), Value::Null).await {
                answer if answer == "pending" => {}
                answer => return answer,
            }
        }
    };
    let tapping = async {
        let card = cluster.posted(LOBBY, |post| post.labels() == ["Allow", "Deny"]).await;
        assert_eq!(cluster.node("south").process().post("/api/drain", json!({})).await.1["moved"], json!(["bram"]));
        cluster.holder_of("bram").await;
        cluster.stage.tap(card.id, OPERATOR, "Allow").await.unwrap();
    };
    assert_eq!(tokio::join!(waiting, tapping).0, "allowed");
}
