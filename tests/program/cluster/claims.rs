//! One ledger, written from every node.

use futures::future::join_all;

use super::*;

async fn claim(node: &Rig, name: String, scope: &str) -> Option<u64> {
    let route = format!("/api/ledger/claim?as={name}");
    let (status, task) = node.process().post(&route, json!({ "task": "race", "scope": scope })).await;
    assert!(status == 200 || status == 409, "{task}");
    task["id"].as_u64().filter(|_| status == 200)
}

#[tokio::test]
async fn of_racing_claims_one_wins_and_no_two_tasks_share_a_number() {
    let cluster = cluster(3, json!({ "cluster": { "lease": "20s" } })).await;
    let scopes: Vec<_> = (0..6).map(|n| format!("repo/{n}")).collect();
    let racers = (0..36).map(|n| claim(&cluster.nodes[n % 3], format!("racer{n}"), &scopes[n / 6]));
    let won = join_all(racers).await;
    assert!(won.chunks(6).all(|rivals| rivals.iter().flatten().count() == 1), "{won:?}");
    let mut numbers: Vec<_> = won.into_iter().flatten().collect();
    numbers.sort_unstable();
    assert_eq!(numbers, [1, 2, 3, 4, 5, 6]);
    for node in &cluster.nodes {
        assert_eq!(node.process().api("/api/ledger").await["total"], 6);
    }
}

#[tokio::test]
async fn a_handoff_between_nodes_wakes_once_and_is_told_once_though_the_lead_dies() {
    let mut cluster = cluster(
        3,
        json!({
            "defaults": { "tools": ["ledger"] },
            "tool_rules": [{ "effect": "allow", "tools": ["ledger.*"] }],
            "bots": { "ada": { "node": "east" }, "bram": { "node": "south" } },
        }),
    )
    .await;
    cluster.model.script(|request| match (request.bot(), request.tool_results().len()) {
        ("ada", _) if request.lines().concat().contains("It is DONE.") => vec![text("It is back.")],
        ("ada", 0) => vec![call("handoff", json!({ "to": "bram", "task": "Restart the web service" }))],
        ("ada", _) => vec![text("One moment.")],
        (_, 0) => vec![Piece::Gate("go"), call("done", json!({ "id": 1, "proof": "systemctl says active" }))],
        _ => vec![text("Recorded.")],
    });
    let asked = cluster.say("Ada, have it restarted");
    cluster.model.asked(3).await;
    cluster.kill("north").await;
    cluster.model.open("go");
    cluster.posted(LOBBY, |post| post.text == "It is back.").await;
    cluster.posted(OPS, |post| post.text.contains("**DONE** task 1")).await;
    cluster.rest().await;
    assert_eq!(cluster.replies_after(LOBBY, asked), ["ada: One moment.", "ada: It is back."]);
    assert_eq!(cluster.stage.messages(OPS).iter().filter(|post| post.text.contains("task 1")).count(), 1);
    assert_eq!(cluster.model.askers().iter().filter(|bot| *bot == "bram").count(), 2);

    // South now leads and waits at the card, which east posts. The woken turn, on east, records no outcome.
    cluster.model.always([text("Noted.")]);
    cluster.restart("north").await;
    let north = cluster.node("north").process();
    assert_eq!(claim(&cluster, "ada".into(), "svc/db").await, Some(2));
    assert_eq!(north.post("/api/ledger/needs_approval", json!({ "id": 2, "text": "Drop it?" })).await.0, 200);
    let card = cluster.posted(OPS, |post| post.labels() == ["Allow", "Deny"]).await;
    cluster.stage.tap(card.id, OPERATOR, "Allow").await.unwrap();
    cluster.posted(OPS, |post| post.text.contains("**BLOCKED** task 2") && post.text.contains("Noted.")).await;
    let task = north.api("/api/ledger/2").await;
    let kinds: Vec<_> = task["entries"].as_array().unwrap().iter().map(|entry| &entry["kind"]).collect();
    assert_eq!(kinds, ["CLAIM", "NEEDS-APPROVAL", "APPROVED", "BLOCKED"]);
}
