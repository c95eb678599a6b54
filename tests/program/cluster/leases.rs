//! One node holds a token at a time, and the next takes up where the last left off.

use greenroom_stage::Stage;

use super::*;

fn lease(time: &str) -> Value {
    json!({ "cluster": { "lease": time } })
}

async fn taken_from(cluster: &Cluster, node: &str, bot: &str) {
    until("another node holds the bot", async || cluster.holder_of(bot).await != node).await;
}

async fn is_cut_off(node: &Node) {
    until("the node knows that it is cut off", async || node.status().await["cluster"]["cut_off"].is_string()).await;
}

/// Everything that a bot has posted, edited, deleted or reacted with, anywhere.
fn sent(stage: &Stage) -> usize {
    let routes = [Route::CreateMessage, Route::EditMessage, Route::DeleteMessage, Route::React];
    routes.into_iter().map(|route| stage.requests(ADA, route) + stage.requests(BRAM, route)).sum()
}

#[tokio::test]
async fn after_a_kill_the_next_holder_resumes_the_session_and_finishes_the_reply() {
    let mut cluster = cluster(2, json!({})).await;
    cluster.model.always(held_halfway());
    let asked = cluster.say("Ada, go on");
    let begun = shows_first_part(&cluster).await;
    let (holder, before) = (cluster.holder_of("ada").await, cluster.stage.stats(ADA));
    cluster.kill(holder).await;
    cluster.stage.forget_nonces(ADA).unwrap();
    // Only a replay of Ada's own session can bring a DM.
    let dm = cluster.stage.next_id();
    cluster.stage.add_dm(dm, ADA, MEMBER).unwrap();
    let missed = cluster.stage.say(dm, MEMBER, "are you there?").unwrap();
    cluster.model.open("go");

    cluster.settle().await;
    cluster.rest_after(missed).await;
    assert_eq!(cluster.replies_after(LOBBY, asked), ["ada: First part. Second part."]);
    assert_eq!(cluster.stage.message(begun).unwrap().text, "First part. Second part.");
    assert_eq!(cluster.replies_after(dm, missed), ["ada: First part. Second part."]);
    let after = cluster.stage.stats(ADA);
    assert!(after.identifies == before.identifies && after.resumes > before.resumes, "{before:?} became {after:?}");
}

#[tokio::test]
async fn a_node_that_is_cut_off_disconnects_first_stays_healthy_and_comes_back() {
    // A fifth of the lease parts its disconnecting from the takeover, and a busy machine needs that long.
    let cluster = cluster(2, lease("10s")).await;
    let holder = cluster.holder_of("ada").await;
    cluster.black_hole(holder);
    let asked = cluster.say("Ada, are you there?");
    taken_from(&cluster, holder, "ada").await;
    cluster.posted(LOBBY, |post| post.reply_to() == Some(asked)).await;
    let stats = cluster.stage.stats(ADA);
    assert_eq!((stats.identifies, stats.overlaps, stats.takeovers), (1, 0, 0));

    let node = cluster.node(holder);
    is_cut_off(node).await;
    assert_eq!([node.process().get("/healthz").await.0, node.process().get("/readyz").await.0], [200, 503]);
    assert_eq!(node.process().metric("greenroom_cluster_cut_off").await, Some(1.0));

    cluster.mend(holder);
    cluster.settle().await;
    let node = cluster.node(holder);
    until("it is ready again", async || node.process().get("/readyz").await.0 == 200).await;
    assert_eq!(node.status().await["cluster"]["cut_off"], Value::Null);
    assert_ne!(cluster.holder_of("ada").await, cluster.holder_of("bram").await);
    cluster.ask("all bots, hi").await;
    assert_eq!(cluster.replies_after(LOBBY, asked), ["ada: hello", "ada: hello", "bram: hello"]);
}

#[tokio::test]
async fn a_node_that_thaws_past_its_lease_does_not_send_the_reply_that_it_had_in_hand() {
    let cluster = cluster(2, json!({})).await;
    let holder = cluster.holder_of("ada").await;
    cluster.model.always([Piece::Gate("go"), text("Stale.")]);
    let asked = cluster.say("Ada, go on");
    cluster.model.asked(1).await;
    cluster.freeze(holder);
    cluster.model.always([text("Fresh.")]);
    cluster.model.open("go");
    cluster.posted(LOBBY, |post| post.reply_to() == Some(asked)).await;
    // Discord would otherwise drop a repeat, whatever the node did.
    cluster.stage.forget_nonces(ADA).unwrap();

    cluster.thaw(holder);
    cluster.node(holder).process().logged(|entry| entry["message"] == "the lease is lost").await;
    cluster.settle().await;
    cluster.ask("Ada, and now?").await;
    assert_eq!(cluster.replies_after(LOBBY, asked), ["ada: Fresh."; 2]);
    assert!(!ever_shown(&cluster, LOBBY).contains(&"Stale.".into()));
    assert!(!cluster.reactions(asked).contains(&"❌".into()));
}

#[tokio::test]
async fn nothing_is_sent_while_the_database_is_down_and_all_is_answered_afterwards() {
    let server = Postgres::start().await;
    let mut cluster = Cluster::prepare_on(BINARY, 2, server.database().await, json!({})).await;
    cluster.start().await;
    cluster.model.always([Piece::Gate("go"), text("At last.")]);
    let begun = cluster.say("Ada, go on");
    cluster.model.asked(1).await;
    // Her reaction would otherwise be on its way already.
    cluster.stage.wait_until(DEADLINE, |_| !cluster.reactions(begun).is_empty()).await.unwrap();

    server.stop(Shutdown::Fast).await;
    let before = sent(&cluster.stage);
    cluster.model.open("go");
    let early = cluster.stage.say(STUDY, OPERATOR, "Bram, are you there?").unwrap();
    cluster.stage.wait_until(DEADLINE, |stage| !stage.is_connected(ADA) && !stage.is_connected(BRAM)).await.unwrap();
    let late = cluster.stage.say(STUDY, OPERATOR, "Ada, and you?").unwrap();
    for node in &cluster.nodes {
        is_cut_off(node).await;
    }
    assert_eq!(sent(&cluster.stage), before);

    server.resume().await;
    cluster.settle().await;
    cluster.rest_after(early).await;
    cluster.rest_after(late).await;
    assert_eq!(cluster.replies_after(LOBBY, begun), ["ada: At last."]);
    let mut replies = cluster.replies_after(STUDY, early);
    replies.sort();
    assert_eq!(replies, ["ada: At last.", "bram: At last."]);
    assert_eq!([ADA, BRAM].map(|bot| cluster.stage.stats(bot).identifies), [1, 1]);
}

#[tokio::test]
async fn an_outage_that_is_shorter_than_the_lease_costs_no_connection() {
    let cluster = spread(json!({})).await;
    let before = cluster.stage.stats(BRAM);
    cluster.model.always([Piece::Gate("go"), text("Still here.")]);
    let asked = cluster.say("Bram, go on");
    cluster.model.asked(1).await;
    cluster.cut_off("south");
    cluster.model.open("go");
    let is_late = async || cluster.node("north").status().await["cluster"]["nodes"][1]["state"] == "late";
    until("the other node sees that it is late", is_late).await;
    assert_eq!(ever_shown(&cluster, LOBBY), NOTHING);

    cluster.mend("south");
    cluster.rest_after(asked).await;
    assert_eq!(cluster.replies_after(LOBBY, asked), ["bram: Still here."]);
    let after = cluster.stage.stats(BRAM);
    assert_eq!((after.identifies, after.resumes), (before.identifies, before.resumes));
    assert_eq!(cluster.model.askers(), ["bram"]);
}

#[tokio::test]
async fn the_count_of_identifies_follows_the_token_to_another_node() {
    let mut cluster = Cluster::prepare(BINARY, 2, json!({})).await;
    // With so few left, each must be ten minutes after the last, whose time only the store knows.
    cluster.stage.set_session_starts(ADA, 5).unwrap();
    cluster.start().await;
    let first = cluster.holder_of("ada").await;
    cluster.kill(first).await;
    cluster.stage.expire_session(ADA).unwrap();
    let holds_back = async || {
        let ada = &cluster.status().await["bots"][0];
        ada["node"] != first && ada["held_back"].as_str().is_some_and(|why| why.contains("600 s apart"))
    };
    until("the next holder waits", holds_back).await;
    assert_eq!(cluster.stage.stats(ADA).identifies, 1);
}

#[tokio::test]
async fn a_pinned_bot_waits_for_its_node_and_holds_up_no_other() {
    let mut cluster = spread(lease("5s")).await;
    cluster.kill("north").await;
    let asked = cluster.say("Ada and Bram, pick one");
    cluster.posted(LOBBY, |post| post.reply_to() == Some(asked)).await;
    cluster.settle().await;
    let ada = &cluster.status().await["bots"][0];
    assert!(ada["node"].is_null() && ada["unplaced"].as_str().unwrap().contains("north"), "{ada}");
    let (_, later) = (cluster.say("Ada, and this?"), cluster.say("Bram, and this?"));
    cluster.posted(LOBBY, |post| post.reply_to() == Some(later)).await;
    assert_eq!(cluster.replies_after(LOBBY, asked), ["bram: hello"; 2]);
    assert!(!cluster.stage.is_connected(ADA));

    cluster.restart("north").await;
    cluster.ask("a marker").await;
    assert_eq!(cluster.replies_after(LOBBY, asked), ["bram: hello", "bram: hello", "ada: hello", "ada: hello"]);
}

#[tokio::test]
async fn out_on_a_node_that_is_cut_off_takes_effect_when_it_is_back_unless_it_was_lifted_since() {
    let cluster = spread(lease("5s")).await;
    let (north, south) = (cluster.node("north"), cluster.node("south"));
    for is_lifted in [true, false] {
        cluster.cut_off("south");
        is_cut_off(south).await;
        for (command, words) in [(&["why", "1453000000000000000"][..], "is cut off"), (&["out"], "when it is back")] {
            let (code, _, errors) = south.program.output(command).await;
            assert!(code == 1 && errors.contains(words), "{errors}");
        }
        if is_lifted {
            // These are stored, whether or not they can be confirmed.
            north.program.output(&["out"]).await;
            north.program.output(&["out", "--lift"]).await;
        }
        cluster.mend("south");
        let is_as_meant = async |node: &Node| node.status().await["holds"]["out"] == !is_lifted;
        until("both nodes agree", async || is_as_meant(north).await && is_as_meant(south).await).await;
        cluster.settle().await;
    }
}
