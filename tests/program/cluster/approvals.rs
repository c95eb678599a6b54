//! Cards whose turn, bot and answer are on different nodes.

use futures::future::join_all;
use greenroom_stage::Message;

use super::*;
use crate::tools::audited;

/// Ada sends a message, which is allowed, and then writes a file, which needs approval.
fn writer(mut patch: Value) -> Value {
    let rules = json!([{ "effect": "allow", "tools": ["send_message"] }]);
    overlay(&mut patch, json!({ "tool_rules": rules, "bots": { "ada": { "tools": ["workspace", "discord"] } } }));
    patch
}

async fn card_of_a_write(cluster: &Cluster) -> Message {
    cluster.model.script(|request| match request.tool_results().len() {
        0 => vec![call("send_message", json!({ "text": "On it." }))],
        1 => vec![call("write_file", json!({ "path": "plan", "content": "once" }))],
        _ => vec![text("Over.")],
    });
    let asked = cluster.say("Ada, go");
    cluster.posted(LOBBY, |post| post.id > asked && post.labels() == ["Allow", "Deny"]).await
}

async fn ends(cluster: &Cluster, card: &Message, words: &str) {
    cluster.posted(LOBBY, |post| post.id == card.id && post.text.contains(words) && post.buttons.is_empty()).await;
    cluster.posted(LOBBY, |post| post.id > card.id && post.text == "Over.").await;
    cluster.rest().await;
}

fn writes(node: &Rig) -> Vec<String> {
    audited(node).iter().filter_map(|line| Some(line.strip_suffix(" workspace.write_file")?.into())).collect()
}

async fn endings(cluster: &Cluster, ending: &str) -> f64 {
    let name = format!(r#"greenroom_cards_total{{kind="approval",ending="{ending}"}}"#);
    join_all(cluster.present().map(|node| node.process().metric(&name))).await.into_iter().flatten().sum()
}

#[tokio::test]
async fn a_card_is_decided_once_from_any_node_and_expires_once() {
    let pins = json!({ "cluster": { "lease": "20s" }, "bots": { "ada": { "node": "south" } } });
    let mut cluster = cluster(3, writer(pins)).await;
    let card = card_of_a_write(&cluster).await;
    let listed = cluster.node("east").process().api("/api/cards").await;
    let route = format!("/api/cards/{}/answer", listed["cards"][0]["id"].as_str().unwrap());
    let racers = ["north", "east"].repeat(4).into_iter().map(|name| cluster.node(name).process());
    let answers = join_all(racers.map(|node| node.post(&route, json!({ "option": 0 })))).await;
    let mut statuses: Vec<_> = answers.iter().map(|(status, _)| *status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 409, 409, 409, 409, 409, 409, 409], "{answers:?}");
    ends(&cluster, &card, "An operator at the dashboard chose: Allow").await;
    assert_eq!(endings(&cluster, "answered").await, 1.0);

    cluster.reconfigure(json!({ "approvals": { "expire_after": "1s" } })).await;
    cluster.say("Ada, again");
    let expired = cluster.posted(LOBBY, |post| post.text.contains("expired with no answer")).await;
    ends(&cluster, &expired, "expired").await;
    assert_eq!(endings(&cluster, "expired").await, 1.0);
    assert_eq!(writes(cluster.node("south")), ["allowed", "executed", "blocked"]);
    assert_eq!(["north", "east"].map(|name| audited(cluster.node(name)).len()), [0, 0]);
}

#[tokio::test]
async fn a_waiting_card_and_its_journal_outlast_a_failover_and_a_drain() {
    let mut cluster = cluster(3, writer(json!({ "bots": { "bram": null } }))).await;
    let card = card_of_a_write(&cluster).await;
    let first = cluster.holder_of("ada").await;
    cluster.kill(first).await;
    let second = cluster.holder_of("ada").await;
    let (_, drained) = cluster.node(second).process().post("/api/drain", json!({})).await;
    assert_eq!(drained["moved"], json!(["ada"]), "{drained}");
    cluster.holder_of("ada").await;

    cluster.stage.tap(card.id, OPERATOR, "Allow").await.unwrap();
    ends(&cluster, &card, "chose: Allow").await;
    assert_eq!((cluster.stage.messages(LOBBY).len(), cluster.model.requests().len()), (4, 3));
    assert_eq!(cluster.nodes.iter().flat_map(|node| writes(node)).collect::<Vec<_>>(), ["allowed", "executed"]);
    let sent = cluster.nodes.iter().flat_map(|node| audited(node)).filter(|it| it == "executed discord.send_message");
    assert_eq!(sent.count(), 1);
    let program = &cluster.node(second).program;
    until("the journal is gone", async || !program.output(&["export"]).await.1.contains("tools/")).await;
}
