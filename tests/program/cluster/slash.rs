//! Slash commands speak for every node, whichever gets them.

use super::*;
use crate::slash::{held_by, says, tell};

fn file(node: &Rig) -> String {
    std::fs::read_to_string(node.path("fleet.yaml")).unwrap()
}

#[tokio::test]
async fn they_are_registered_once_and_tell_of_the_whole_cluster() {
    let mut cluster = spread(json!({ "slash": { "bot": "bram" } })).await;
    held_by(&cluster, BRAM).await;
    let status = tell(&cluster, "/status").await;
    for words in ["Node `north`: up, bots 1, leads", "`ada`: connected, on `north`", "`bram`: connected, on `south`"] {
        says(status.clone(), words);
    }
    says(says(tell(&cluster, "/logs containing:joined").await, "[north] joined"), "[south] joined");

    // Only the lead's file counts, so the other node does not take them back.
    cluster.node_mut("north").reconfigure(json!({ "slash": { "bot": "ada" } })).await;
    held_by(&cluster, ADA).await;
    until("the files differ", async || tell(&cluster, "/status").await.contains("**differs** in fleet")).await;
    assert_eq!([ADA, BRAM].map(|bot| cluster.stage.requests(bot, Route::PutCommands)), [1, 2]);
}

#[tokio::test]
async fn a_change_is_written_on_every_node_or_names_those_that_lack_it() {
    let cluster = spread(json!({ "bots": { "bram": { "persona": "You are Bram." } } })).await;
    let south = cluster.node("south");
    held_by(&cluster, ADA).await;
    says(tell(&cluster, "/admit person @Stranger bot:bram").await, "The node `south` has it too.");
    assert_eq!(cluster.ask_as(LOBBY, STRANGER, "all bots, hi").await, ["bram: hello"]);
    for line in ["/mode names:anywhere follow_up:off", "/presence bram status:idle activity:watching text:birds"] {
        says(tell(&cluster, line).await, "The node `south` has it too.");
    }
    says(tell(&cluster, "/persona set bram text:You are Bram, a pirate.").await, "as version 2");
    assert!(file(south).contains("a pirate") && file(south).contains("birds") && file(south).contains("anywhere"));
    assert_eq!(tell(&cluster, "/persona history bram").await.lines().count(), 2);

    south.save("fleet.yaml", "bots: [");
    until("south has rejected it", async || south.status().await["rejected_reload"].is_string()).await;
    says(tell(&cluster, "/dismiss person @Stranger").await, "The node `south` did not take it");
    says(tell(&cluster, "/persona set bram text:You are Bram, a monk.").await, "on every node but south");
}
