//! A schedule runs where its bot is, once.

use super::*;
use crate::schedules::{job, listed, next_run, run};

async fn fired(node: &Rig) -> Option<f64> {
    node.process().metric(r#"greenroom_schedule_runs_total{schedule="job",result="fired"}"#).await
}

#[tokio::test]
async fn a_run_outlives_its_node_and_the_next_holder_keeps_the_times() {
    let mut cluster = Cluster::prepare(BINARY, 2, job(json!({}))).await;
    cluster.model.always(held_halfway());
    cluster.start().await;
    let holder = cluster.holder_of("ada").await;
    let heir = cluster.other_than(holder);
    cluster.reconfigure(job(json!({ "every": "1s" }))).await;
    let post = shows_first_part(&cluster).await;
    until("the run is on record", async || listed(cluster.node(heir)).await["last"]["state"] == "running").await;
    let id = listed(cluster.node(heir)).await["last"]["id"].take();

    cluster.kill(holder).await;
    let busy = r#"greenroom_schedule_runs_total{schedule="job",result="busy"}"#;
    until("the heir skips times", async || cluster.node(heir).process().metric(busy).await >= Some(2.0)).await;
    assert_eq!(listed(cluster.node(heir)).await["last"]["id"], id);
    assert_eq!(fired(cluster.node(heir)).await, None);

    cluster.model.asked(2).await;
    cluster.model.always([text("Good morning.")]);
    cluster.model.open("go");
    cluster.posted(LOBBY, |post| post.text == "Good morning.").await;
    let replies = cluster.replies_after(LOBBY, post - 1);
    assert_eq!(replies[..2], ["ada: First part. Second part.", "ada: Good morning."]);
}

#[tokio::test]
async fn a_digest_is_run_and_read_from_a_node_that_does_not_hold_its_bot() {
    let mut cluster = spread(job(json!({ "prompt": null, "digest": ["study"] }))).await;
    cluster.model.always([text("They planned a trip.")]);
    cluster.stage.say(STUDY, MEMBER, "we leave at nine").unwrap();
    let south = cluster.node("south");
    run(south, "job").await;
    let id = next_run(south, &Value::Null).await;
    assert_eq!(south.process().api("/api/schedules/job/digest").await["text"], "They planned a trip.");
    assert_eq!((fired(cluster.node("north")).await, fired(south).await), (Some(1.0), None));

    // Its record stays while any node's file has it, and goes with its bot.
    cluster.node_mut("south").reconfigure(json!({ "schedules": null })).await;
    cluster.node_mut("south").reconfigure(job(json!({ "prompt": null, "digest": ["study"] }))).await;
    cluster.reconfigure(json!({ "bots": { "ada": { "node": "south" } } })).await;
    until("Ada has moved", async || cluster.holder_of("ada").await == "south").await;
    assert_eq!(listed(&cluster).await["last"]["id"], id);
    assert!(run(&cluster, "job").await.contains("nothing was said"));
    assert_eq!(cluster.replies_after(LOBBY, 0), ["ada: They planned a trip."]);
}
