//! The operator's commands in a cluster: on a node's machine, and on one that has only the file and the URL.

use super::*;
use crate::control::{printed, refuses, reported, says, shut_down};

/// What `doctor` finds with this verdict, a line for each.
pub async fn findings(rig: &Rig, verdict: &str) -> String {
    let (_, report, _) = rig.program.output(&["doctor", "--json"]).await;
    let report: Value = serde_json::from_str(&report).unwrap();
    let found = report["findings"].as_array().unwrap().iter().filter(|it| it["verdict"] == verdict);
    found.map(|it| format!("{} {}: {} → {}\n", it["check"], it["subject"], it["message"], it["remedy"])).collect()
}

#[tokio::test]
async fn a_machine_with_no_node_reads_the_whole_fleet_and_can_take_it_out() {
    let mut cluster = spread(json!({})).await;
    let desk = cluster.add_node();
    let desk: &Rig = cluster.node(desk);
    let asked = cluster.say("Bram, remember the heron");
    cluster.rest_after(asked).await;
    printed(&cluster, &["memory", "add", "The otter swims at six."]).await;
    printed(&cluster, &["fact", "set", "port", "8443"]).await;

    until("both bots show", async || reported(desk, &["status"]).await["ready"] == true).await;
    for rig in [&*cluster, desk] {
        says(rig, &["status"], &["2 of 2 bots connected", "2 nodes", "north", "south", "\n    bram\n"]).await;
        says(rig, &["why", &asked.to_string()], &["bram: answered"]).await;
        assert_eq!(findings(rig, "failure").await, "");
        assert!(findings(rig, "ok").await.contains("north with 1, south with 1"));
    }
    says(desk, &["export"], &["heron"]).await;
    says(desk, &["memory", "list"], &["otter"]).await;
    says(desk, &["recall", "otter"], &["swims"]).await;
    says(desk, &["fact", "list"], &["8443"]).await;
    for reading in [&["ledger", "list"][..], &["schedule", "list"], &["replay"], &["export", "all.jsonl"]] {
        printed(desk, reading).await;
    }
    refuses(desk, &["memory", "add", "No."], "--url").await;
    refuses(desk, &["restore", "all.jsonl", "--replace"], "a node's machine").await;
    refuses(desk, &["drain", "south"], "a node's machine").await;

    says(desk, &["out"], &["2 nodes running elsewhere"]).await;
    let connected = async || cluster.status().await["bots"].to_string().matches("\"connected\":true").count();
    until("every bot has disconnected", async || connected().await == 0).await;
    printed(desk, &["out", "--lift"]).await;
    until("every bot is back", async || connected().await == 2).await;
    assert_eq!(cluster.ask("Bram, are you back?").await, ["bram: hello"]);
    assert!(!desk.path("data/store").exists() && !cluster.path("data/store").exists());
}

#[tokio::test]
async fn an_absent_pin_and_a_differing_file_are_explained_with_their_remedies() {
    let mut cluster = spread(json!({})).await;
    assert!(cluster.terminate("south").await.success());
    cluster.settle().await;
    let asked = cluster.say("Bram, are you there?").to_string();
    for rig in [&*cluster, &**cluster.node("south")] {
        until("the message is decided", async || reported(rig, &["why", &asked]).await["state"] == "decided").await;
        says(rig, &["why", &asked], &["node     south", "waiting  no node holds", "greenroom run --node south"]).await;
        says(rig, &["status"], &["On no node", "south"]).await;
        assert!(findings(rig, "failure").await.contains("greenroom run --node south"));
    }

    cluster.restart("south").await;
    cluster.node_mut("south").reconfigure(json!({ "bots": { "bram": { "typing": false } } })).await;
    until("the difference shows", async || printed(&cluster, &["status"]).await.contains("another version")).await;
    says(&cluster, &["status"], &["south runs another version of these files:\n    fleet.yaml"]).await;
    assert!(findings(&cluster, "warning").await.contains("it runs another version of fleet.yaml"));
}

#[tokio::test]
async fn drain_moves_what_can_move_until_it_is_lifted() {
    let cluster = cluster(2, json!({ "cluster": { "lease": "10s" }, "bots": { "ada": { "node": "north" } } })).await;
    assert_eq!(cluster.holder_of("bram").await, "south");
    let drained = reported(&cluster, &["drain", "south"]).await;
    assert_eq!(drained, json!({ "node": "south", "moved": ["bram"], "kept": [] }));
    assert_eq!(cluster.holder_of("bram").await, "north");
    assert!(findings(&cluster, "warning").await.contains("greenroom drain south --lift"));
    refuses(&cluster, &["drain", "west"], "west").await;

    says(cluster.node("south"), &["drain", "--lift"], &["south takes bots again"]).await;
    cluster.settle().await;
    says(&cluster, &["drain"], &["north takes no bot", "no other node can run them: ada"]).await;
}

#[tokio::test]
async fn a_fleet_moves_from_sled_to_a_cluster_and_back() {
    let mut rig = fleet(json!({ "backfill": "0s" })).await;
    rig.ask("Ada, remember the heron").await;
    printed(&rig, &["pause", "bram"]).await;
    shut_down(&mut rig).await;
    let exported = reported(&rig, &["export", "sled.jsonl"]).await;

    let mut cluster = Cluster::around(rig, 1, Database::fresh().await);
    refuses(&cluster, &["export"], "no fleet has run").await;
    cluster.start().await;
    cluster.logged(|entry| entry["message"].as_str().is_some_and(|it| it.contains("greenroom restore"))).await;
    assert!(cluster.terminate("north").await.success());
    assert_eq!(reported(&cluster, &["restore", "sled.jsonl", "--replace"]).await, exported);
    cluster.start().await;
    assert_eq!(cluster.ask("Ada, remember the otter").await, ["ada: hello"]);
    assert!(cluster.model.last_request().lines().concat().contains("heron"));
    assert!(cluster.terminate("north").await.success());
    refuses(&cluster, &["status"], "no node of the cluster is running").await;
    let exported = reported(&cluster, &["export", "cluster.jsonl"]).await;

    let mut rig = Rig::prepare(BINARY, json!({})).await;
    let archive = cluster.path("cluster.jsonl");
    assert_eq!(reported(&rig, &["restore", archive.to_str().unwrap()]).await, exported);
    rig.start().await;
    says(&rig, &["export"], &["heron", "otter"]).await;
    says(&rig, &["status"], &["bram is paused"]).await;
}

#[tokio::test]
async fn a_rehearsal_needs_no_database_and_waits_for_no_node() {
    let patch = json!({ "cluster": { "postgres_url_env": "UNSET_URL" }, "bots": { "ada": { "node": "north" } } });
    says(&Rig::prepare(BINARY, patch).await, &["rehearse", "--say", "Ada, hi"], &["hello"]).await;
}
