//! Bots spread over the nodes with few moves, and are handed over with nothing lost.

use std::{cell::Cell, collections::BTreeMap, time::Duration};

use greenroom_stage::Bot;

use super::*;
use crate::control::{printed, reported};

/// Each bot's node.
async fn holders(cluster: &Cluster) -> BTreeMap<String, String> {
    let (status, word) = (cluster.status().await, |value: &Value| value.as_str().unwrap().to_owned());
    status["bots"].as_array().unwrap().iter().map(|bot| (word(&bot["name"]), word(&bot["node"]))).collect()
}

fn logins(rig: &Rig, bot: u64) -> u32 {
    rig.stage.stats(bot).identifies + rig.stage.stats(bot).resumes
}

#[tokio::test]
async fn a_node_that_joins_gets_its_share_and_no_other_bot_moves() {
    let keys: Vec<_> = (0..12).map(|number| format!("bot{number}")).collect();
    let mut bots = Value::from_iter(keys.iter().map(|key| (key.clone(), bot(key))));
    (bots["ada"], bots["bram"]) = (Value::Null, Value::Null);
    let mut cluster = Cluster::prepare(BINARY, 2, json!({ "bots": bots, "cluster": { "lease": "10s" } })).await;
    cluster.save(".env", keys.iter().map(|key| format!("{}={}\n", token_env(key), token(key))).collect::<String>());
    let accounts: BTreeMap<_, _> = keys.into_iter().map(|key| (key, cluster.stage.next_id())).collect();
    for (key, &id) in &accounts {
        cluster.stage.add_bot(Bot::new(id, key, token(key))).unwrap();
        cluster.stage.join(SERVER, id).unwrap();
    }
    cluster.start().await;
    let before = holders(&cluster).await;
    let logins_before: Vec<_> = accounts.values().map(|id| logins(&cluster, *id)).collect();

    let joiner = cluster.add_node();
    cluster.start().await;
    let after = holders(&cluster).await;
    assert_eq!([0, 1, 2].map(|at| after.values().filter(|node| *node == NODES[at]).count()), [4; 3]);
    for ((key, &id), logins_before) in accounts.iter().zip(logins_before) {
        let has_moved = after[key] == joiner;
        assert!(has_moved || after[key] == before[key], "{before:?} became {after:?}");
        assert_eq!(logins(&cluster, id) - logins_before, u32::from(has_moved), "{key}");
        assert_eq!((cluster.stage.stats(id).identifies, cluster.stage.stats(id).takeovers), (1, 0), "{key}");
    }
}

#[tokio::test]
async fn a_drain_its_lifting_and_sigterm_lose_no_message() {
    let mut cluster = cluster(2, json!({ "cluster": { "lease": "10s" } })).await;
    cluster.model.always([Piece::Pause(Duration::from_millis(30)), text("Here.")]);
    let (stage, asked, is_over) = (cluster.stage.clone(), Cell::new(0), Cell::new(false));
    let traffic = async {
        while !is_over.get() {
            let question = stage.say(LOBBY, OPERATOR, "Ada and Bram, are you there?").unwrap();
            asked.set(asked.get() + 1);
            let answers = || stage.messages(LOBBY).iter().filter(|post| post.reply_to() == Some(question)).count();
            stage.wait_until(DEADLINE, |_| answers() >= 2).await.unwrap();
            // A bot is rebalanced only between turns.
            tokio::time::sleep(Duration::from_millis(150)).await;
        }
    };
    let upgrade = async {
        let own = if cluster.holder_of("ada").await == "north" { "ada" } else { "bram" };
        let drained = reported(cluster.node("south"), &["drain", "north"]).await;
        assert_eq!((&drained["moved"], &drained["kept"]), (&json!([own]), &json!([])));
        assert_eq!([cluster.holder_of("ada").await, cluster.holder_of("bram").await], ["south"; 2]);
        assert_eq!(cluster.node("south").status().await["cluster"]["nodes"][0]["state"], "draining");

        printed(cluster.node("north"), &["drain", "--lift"]).await;
        let are_apart = async || cluster.holder_of("ada").await != cluster.holder_of("bram").await;
        until("the bots have spread again", are_apart).await;

        assert!(cluster.terminate("south").await.success());
        // With no node on its machine, `status` reads the database: the lease has ended, and was not left to run out.
        let status = reported(cluster.node("south"), &["status"]).await;
        assert_eq!(status["cluster"]["nodes"].as_array().unwrap().len(), 1);
        cluster.settle().await;
        is_over.set(true);
    };
    tokio::join!(traffic, upgrade);
    cluster.ask("Ada and Bram, one more").await;
    let (questions, mut replies) = (asked.get() + 1, cluster.replies_after(LOBBY, 0));
    replies.sort();
    assert_eq!(replies, [["ada: Here."].repeat(questions), ["bram: Here."].repeat(questions)].concat());
    assert_eq!(cluster.model.requests().len(), 2 * questions, "no turn was cut short");
    for stats in [ADA, BRAM].map(|bot| stage.stats(bot)) {
        assert_eq!((stats.identifies, stats.overlaps, stats.takeovers), (1, 0, 0));
    }
}

#[tokio::test]
async fn nodes_whose_files_differ_are_reported_and_neither_fight_nor_answer_twice() {
    let mut cluster = spread(json!({ "cluster": { "lease": "8s" } })).await;
    // North wants the token that south holds, under another name. Only south has Cleo.
    let (rename, add) = (json!({ "bram": null, "bert": bot("bram") }), json!({ "cleo": bot("cleo") }));
    cluster.node_mut("north").reconfigure(json!({ "bots": rename })).await;
    cluster.node_mut("south").reconfigure(json!({ "bots": add })).await;
    assert_eq!(cluster.holder_of("cleo").await, "south");
    let accounts = [ADA, BRAM, CLEO];
    let before = accounts.map(|bot| logins(&cluster, bot));
    for bot in accounts {
        let asked = cluster.say(format!("<@{bot}> are you there?"));
        cluster.posted(LOBBY, |post| post.reply_to() == Some(asked)).await;
    }

    // It comes after three leases, in which there was time for many moves.
    assert!(alert(&cluster, "fleet.yaml").await.contains("south"));
    for (node, other) in cluster.nodes.iter().zip([1, 0]) {
        assert_eq!(node.status().await["cluster"]["nodes"][other]["differs"], json!(["fleet.yaml"]));
    }
    assert_eq!(accounts.map(|bot| logins(&cluster, bot)), before);

    cluster.node_mut("south").reconfigure(json!({ "bots": rename })).await;
    cluster.node_mut("north").reconfigure(json!({ "bots": add })).await;
    cluster.settle().await;
    cluster.ask("Bert, and now?").await;
    assert_eq!(cluster.replies_after(LOBBY, 0), ["ada: hello", "bram: hello", "cleo: hello", "bram: hello"]);
    assert_eq!(accounts.map(|bot| cluster.stage.stats(bot).overlaps + cluster.stage.stats(bot).takeovers), [0; 3]);
}

#[tokio::test]
async fn a_reload_on_one_node_after_another_adds_a_bot_and_removes_it() {
    let mut cluster = spread(json!({})).await;
    let before = [ADA, BRAM].map(|bot| logins(&cluster, bot));
    cluster.reconfigure(json!({ "bots": { "cleo": bot("cleo") } })).await;
    cluster.settle().await;
    assert_eq!(cluster.ask("all bots, hi").await, ["ada: hello", "bram: hello", "cleo: hello"]);
    let agree = async || cluster.node("north").status().await["cluster"]["nodes"][1]["differs"] == json!([]);
    until("the files agree again", agree).await;

    cluster.reconfigure(json!({ "bots": { "cleo": null } })).await;
    let is_gone = async || !cluster.stage.is_connected(CLEO) && !cluster.status().await.to_string().contains("cleo");
    until("Cleo has logged out and has no lease", is_gone).await;
    assert_eq!(cluster.ask("all bots, hi").await, ["ada: hello", "bram: hello"]);
    assert_eq!([ADA, BRAM].map(|bot| logins(&cluster, bot)), before);
}
