//! What holds on one machine holds when Ada is on one node and Bram on another.

use super::*;
use crate::control::{printed, reported};

/// How many verdicts all the nodes have given this bot on this message.
fn verdicts(cluster: &Cluster, message: u64, bot: &str) -> usize {
    let (entries, id) = (cluster.nodes.iter().flat_map(|node| node.process().log()), message.to_string());
    entries.filter(|entry| entry["message"] == "decided" && entry["id"] == *id && entry["bot"] == bot).count()
}

#[tokio::test]
async fn a_message_is_decided_once_and_answered_in_the_files_order_wherever_it_is_said() {
    let cluster = spread(json!({ "channels": { "study": { "auto_thread": true } } })).await;
    cluster.model.script(|request| vec![text(format!("So says {}.", request.bot()))]);
    let both = ["ada: So says ada.", "bram: So says bram."];
    cluster.stage.duplicate_events(BRAM, true).unwrap();
    let asked = ["Bram and Ada, pick one", "all bots, and then?", "Ada and Bram, why?"].map(|it| cluster.say(it));
    cluster.rest_after(asked[2]).await;
    assert_eq!(cluster.replies_after(LOBBY, asked[0]), both.repeat(3));
    assert!(cluster.model.requests()[1].lines().concat().contains("So says ada."));

    // One gateway is enough, whichever node has it, and the late copy changes nothing.
    for late in [ADA, BRAM] {
        cluster.stage.hold_events(late).unwrap();
        assert_eq!(cluster.ask("all bots, hi").await, both);
        cluster.stage.release_events(late).unwrap();
    }

    let opener = cluster.stage.say(STUDY, OPERATOR, "Ada and Bram, at length").unwrap();
    cluster.rest_after(opener).await;
    assert_eq!(cluster.stage.threads(STUDY).len(), 1);
    assert_eq!(cluster.replies_after(opener, 0), both);
    assert_eq!(cluster.ask_as(opener, MEMBER, "Bram, what else?").await, both[1..]);
    for (bot, reply) in [ADA, BRAM].into_iter().zip(both) {
        let dm = cluster.stage.next_id();
        cluster.stage.add_dm(dm, bot, MEMBER).unwrap();
        assert_eq!(cluster.ask_as(dm, MEMBER, "a private word").await, [reply]);
    }
    assert_eq!(cluster.model.requests().len(), 6 + 4 + 3 + 2);
    assert_eq!(asked.map(|message| ["ada", "bram"].map(|bot| verdicts(&cluster, message, bot))), [[1, 1]; 3]);
}

#[tokio::test]
async fn bots_on_two_nodes_share_one_cap_and_one_stop() {
    let cluster = spread(json!({ "channels": { "lobby": { "max_bot_turns": 4, "replies_per_bot": 99 } } })).await;
    let other = |request: &Request| if request.bot() == "ada" { BRAM } else { ADA };
    cluster.model.script(move |request| vec![text(format!("<@{}> what is your view?", other(request)))]);
    assert_eq!(cluster.ask("Ada, begin").await.len(), 1 + 4);
    assert_eq!(cluster.model.askers(), ["ada", "bram", "ada", "bram", "ada"]);
    assert_eq!(cluster.reason(cluster.stage.messages(LOBBY).pop().unwrap().id, "bram").await, "turn_cap");

    // The stop comes only by the gateway of the node that is not running the turn.
    cluster.model.always([Piece::Gate("never"), text("Too late.")]);
    for (question, running) in [("Ada and Bram, go on", ADA), ("Bram, go on", BRAM)] {
        let calls = cluster.model.requests().len();
        let asked = cluster.say(question);
        cluster.model.asked(calls + 1).await;
        cluster.stage.hold_events(running).unwrap();
        cluster.ask("stop").await;
        cluster.model.released().await;
        cluster.stage.release_events(running).unwrap();
        assert_eq!(cluster.reason(asked, "bram").await, "stopped");
        assert_eq!((cluster.replies_after(LOBBY, asked).len(), cluster.model.requests().len()), (0, calls + 1));
    }
}

#[tokio::test]
async fn two_nodes_that_spend_at_once_keep_to_one_budget() {
    // At worst $0.40 a call, so a dollar has room for two.
    let priced = json!({ "context_tokens": 4000, "max_tokens": 1000, "price": { "input": 100, "output": 100 } });
    let cluster = spread(json!({ "models": { "mock": priced }, "budget": { "cost_per_day": 1 } })).await;
    cluster.model.always([Piece::Gate("go"), text("Dear."), Piece::Usage(3000, 1000)]);
    // A DM is decided by its bot's node, so both nodes reserve.
    let dms = BOTS[..2].iter().map(|&(key, bot)| {
        let dm = cluster.stage.next_id();
        cluster.stage.add_dm(dm, bot, MEMBER).unwrap();
        (key, dm)
    });
    let dms: Vec<_> = dms.collect();
    let asked = dms.repeat(4).into_iter().map(|(key, dm)| (key, cluster.stage.say(dm, MEMBER, "hi").unwrap()));
    let mut refused = 0;
    for (key, message) in asked.collect::<Vec<_>>() {
        refused += usize::from(cluster.reason(message, key).await == "over_budget");
    }
    cluster.model.open("go");
    cluster.rest().await;
    assert_eq!((refused, cluster.model.requests().len()), (6, 2));
    alert(&cluster, "`budget.cost_per_day` has no room").await;
}

#[tokio::test]
async fn pause_restart_and_out_reach_a_bot_from_another_node() {
    let cluster = spread(json!({})).await;
    let (north, south) = (cluster.node("north"), cluster.node("south"));
    cluster.model.always([Piece::Gate("never")]);
    cluster.say("Bram, go on");
    cluster.model.asked(1).await;
    printed(north, &["pause", "bram"]).await;
    cluster.model.released().await;
    cluster.model.always([text("hello")]);
    assert_eq!(cluster.ask("all bots, hi").await, ["ada: hello"]);
    assert_eq!(reported(south, &["resume", "bram"]).await["paused"], json!([]));
    assert_eq!(cluster.ask("Bram, hi").await, ["bram: hello"]);

    cluster.stage.close_socket(BRAM, 4014).unwrap();
    until("the other node knows why", async || north.status().await["bots"][1]["parked"].is_string()).await;
    printed(north, &["restart", "bram"]).await;
    assert!(cluster.stage.is_connected(BRAM));

    printed(south, &["out"]).await;
    cluster.stage.wait_until(DEADLINE, |stage| !stage.is_connected(ADA) && !stage.is_connected(BRAM)).await.unwrap();
    assert_eq!(north.status().await["holds"]["out"], true);
    let meanwhile = cluster.say("all bots, are you there?");
    printed(north, &["out", "--lift"]).await;
    cluster.stage.wait_until(DEADLINE, |stage| stage.is_connected(ADA) && stage.is_connected(BRAM)).await.unwrap();
    cluster.settle().await;
    cluster.ask("all bots, and now?").await;
    assert_eq!(cluster.replies_after(LOBBY, meanwhile), ["ada: hello", "bram: hello"]);
}
