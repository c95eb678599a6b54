//! A node that has lost its lease comes back to what the others have done meanwhile.

use reqwest::Method;

use super::*;
use crate::memory::{recalled, send};

async fn remember(node: &Rig, text: &str) -> Value {
    send(node, Method::POST, "memories", json!({ "text": text })).await["id"].take()
}

async fn recall(node: &Rig, word: &str) -> Vec<Value> {
    let found = node.process().api(&format!("/api/recall?q={word}")).await;
    found["items"].as_array().unwrap().iter().map(|item| item["id"].clone()).collect()
}

/// The number of its task, unless the scope is taken.
async fn claim(node: &Rig, name: &str, scope: &str) -> Option<u64> {
    let route = format!("/api/ledger/claim?as={name}");
    let (status, task) = node.process().post(&route, json!({ "task": "Tidy up", "scope": scope })).await;
    assert!(status == 200 || status == 409, "{task}");
    task["id"].as_u64().filter(|_| status == 200)
}

async fn finish(node: &Rig, name: &str, task: u64) {
    let route = format!("/api/ledger/done?as={name}");
    let (status, answer) = node.process().post(&route, json!({ "id": task, "proof": "It is tidy" })).await;
    assert_eq!(status, 200, "{answer}");
}

#[tokio::test]
async fn a_node_that_rejoins_serves_and_extends_the_memory_and_the_ledger_as_they_now_are() {
    let cluster = spread(json!({ "cluster": { "lease": "5s" } })).await;
    let (north, south) = (cluster.node("north"), cluster.node("south"));
    assert_eq!(remember(north, "The walrus is grey.").await, 1);
    assert_eq!(remember(north, "The puffin is loud.").await, 2);
    assert_eq!(claim(north, "ann", "docs").await, Some(1));

    cluster.cut_off("north");
    north.process().logged(|entry| entry["message"] == "the lease is lost").await;
    send(south, Method::PATCH, "memories/1", json!({ "text": "The otter is brown." })).await;
    send(south, Method::DELETE, "memories/2", json!({})).await;
    assert_eq!(remember(south, "The heron is tall.").await, 3);
    finish(south, "ann", 1).await;
    assert_eq!(claim(south, "bob", "site").await, Some(2));
    cluster.posted(OPS, |post| post.text.contains("**DONE** task 1")).await;

    cluster.mend("north");
    cluster.settle().await;
    for (word, ids) in [("walrus", &[][..]), ("puffin", &[]), ("otter", &[1]), ("heron", &[3])] {
        assert_eq!(recall(north, word).await, ids, "{word}");
    }
    cluster.ask("Ada, which heron?").await;
    assert_eq!(recalled(&cluster, "which heron?"), [r#"memory: "The heron is tall.""#]);
    assert_eq!(claim(north, "ann", "site").await, None);

    assert_eq!(remember(north, "The seal is sleek.").await, 4);
    assert_eq!(claim(north, "cy", "docs").await, Some(3));
    finish(north, "bob", 2).await;
    assert_eq!(recall(south, "seal").await, [4]);
    assert_eq!(claim(south, "bob", "docs").await, None);
    cluster.posted(OPS, |post| post.text.contains("**DONE** task 2")).await;
    assert_eq!(cluster.stage.messages(OPS).iter().filter(|post| post.text.contains("**DONE**")).count(), 2);

    // It follows the other node's writes again, too.
    assert_eq!(remember(south, "The crab is red.").await, 5);
    assert_eq!(recall(north, "crab").await, [5]);
}
