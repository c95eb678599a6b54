//! Any actor, or the whole process, may die in mid-conversation.

use std::collections::BTreeSet;

use super::*;

const ACTORS: [(&str, &str); 32] = [
    ("turn", "ada"),
    ("outbox", "ada"),
    ("gateway", "ada"),
    ("bot", "ada"),
    ("bots", "bots"),
    ("channel", "lobby"),
    ("channels", "channels"),
    ("rooms", "rooms"),
    ("model", "mock"),
    ("services", "services"),
    ("characters", "characters"),
    ("learning", "learning"),
    ("memory", "memory"),
    ("personas", "personas"),
    ("probes", "probes"),
    ("schedules", "schedules"),
    ("honesty", "honesty"),
    ("tools", "tools"),
    ("cards", "cards"),
    ("team", "team"),
    ("ledger", "ledger"),
    ("agents", "agents"),
    ("watch", "watch"),
    ("shell", "shell"),
    ("mcp_servers", "mcp_servers"),
    ("agent_pool", "agent_pool"),
    ("store", "store"),
    ("web", "web"),
    ("reloader", "reloader"),
    ("watchdog", "turns"),
    ("watchdogs", "watchdogs"),
    ("root", "root"),
];

fn series(metric: &str, kind: &str, name: &str) -> String {
    format!(r#"greenroom_actor_{metric}{{kind="{kind}",name="{name}"}}"#)
}

async fn is_parked(rig: &Rig, bot: usize) -> String {
    let cause = async || rig.process().api("/api/status").await["bots"][bot]["parked"].as_str().map(String::from);
    until("the bot is parked", async || cause().await.is_some()).await;
    cause().await.unwrap()
}

#[tokio::test]
async fn each_kind_of_actor_is_killed_in_mid_reply_and_the_conversation_goes_on() {
    let rig = plain_fleet().await;
    for (kind, name) in ACTORS {
        rig.model.always([text("First part. Second"), Piece::Gate(kind), text(" part.")]);
        let asked = rig.say("Ada, go on");
        rig.posted(LOBBY, |post| post.reply_to() == Some(asked)).await;
        let (_, page) = rig.process().get("/metrics").await;
        let kinds: BTreeSet<_> = page
            .lines()
            .filter_map(|line| line.strip_prefix("greenroom_actor_up{kind=\"")?.split('"').next())
            .collect();
        assert_eq!(kinds, ACTORS.iter().map(|(kind, _)| *kind).collect(), "this test covers every kind");

        let restarts = async || rig.process().metric(&series("restarts_total", kind, name)).await;
        let before = restarts().await;
        assert!(rig.process().kill_actor(kind, name).await, "{kind}");
        until("the restart shows", async || restarts().await > before).await;
        until("it is up", async || rig.process().metric(&series("up", kind, name)).await == Some(1.0)).await;

        rig.model.open(kind);
        rig.rest().await;
        assert_eq!(rig.replies_after(LOBBY, asked), ["ada: First part. Second part."], "{kind}");
        assert_eq!(rig.reactions(asked), ["✅"], "{kind}");
        assert_eq!(rig.ask("Ada, and the next?").await.len(), 1, "{kind}");
    }
    assert_eq!([ADA, BRAM].map(|bot| rig.stage.stats(bot).identifies), [1, 1], "a restart resumes");
}

#[tokio::test]
async fn an_outbox_takes_its_gateway_with_it_and_no_other_bot() {
    let rig = plain_fleet().await;
    rig.process().kill_actor("outbox", "ada").await;
    rig.stage.wait_until(DEADLINE, |stage| stage.stats(ADA).resumes == 1).await.unwrap();
    for (name, restarts) in [("ada", 1.0), ("bram", 0.0)] {
        assert_eq!(rig.process().metric(&series("restarts_total", "gateway", name)).await, Some(restarts));
    }
}

#[tokio::test]
async fn a_turn_that_keeps_crashing_is_set_aside() {
    let rig = plain_fleet().await;
    rig.model.always([Piece::Gate("never")]);
    let asked = rig.say("Ada, this one is cursed");
    for attempt in 1..=5 {
        rig.model.asked(attempt).await;
        rig.process().kill_actor("turn", "ada").await;
    }
    alert(&rig, "cut short 5 times").await;
    assert_eq!(rig.reason(asked, "ada").await, "crashed");
}

#[tokio::test]
async fn a_bot_set_never_to_restart_is_parked_alone_until_a_reload() {
    let rig = fleet(json!({ "bots": { "ada": { "restart": "never" } } })).await;
    rig.process().kill_actor("gateway", "ada").await;
    assert!(is_parked(&rig, 0).await.contains("killed"));
    assert_eq!(rig.process().metric(&series("up", "bot", "ada")).await, Some(0.0));
    assert_eq!(rig.process().metric(r#"greenroom_bot_connected{bot="ada"}"#).await, Some(0.0));
    assert_eq!(rig.ask("all bots, hi").await, ["bram: hello"]);
    alert(&rig, "ada is parked").await;

    rig.process().signal(Signal::HUP);
    alert(&rig, "ada is connected again").await;
    assert_eq!(rig.ask("Ada, welcome back, how are you?").await, ["ada: hello"]);
}

#[tokio::test]
async fn a_missing_intent_parks_one_bot_and_names_the_setting() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    rig.stage.grant_message_content(BRAM, false).unwrap();
    rig.start().await;
    assert!(is_parked(&rig, 1).await.contains("Message Content Intent"));
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello"]);
    assert_eq!(rig.process().get("/healthz").await.0, 200);
}

#[tokio::test]
async fn a_restart_storm_raises_one_alert() {
    let rig = plain_fleet().await;
    for _ in 0..5 {
        until("a kill lands", async || rig.process().kill_actor("model", "mock").await).await;
        rig.ask("Ada, hi").await;
    }
    alert(&rig, "model mock restarted 5 times").await;
    assert_eq!(rig.stage.messages(OPS).len(), 1);
}

#[tokio::test]
async fn sigterm_finishes_the_reply_and_keeps_new_messages_for_the_next_start() {
    let mut rig = plain_fleet().await;
    rig.model.always(held_halfway());
    let asked = rig.say("Ada, go on");
    shows_first_part(&rig).await;
    rig.process().signal(Signal::TERM);
    until("intake has closed", async || rig.process().get("/readyz").await.0 == 503).await;
    let late = rig.say("Bram, one more");
    until("it is stored", async || rig.process().api(&format!("/api/messages/{late}")).await["bots"].is_array()).await;
    rig.model.open("go");
    assert!(rig.take_process().wait().await.success());
    assert_eq!(rig.replies_after(LOBBY, asked), ["ada: First part. Second part."]);

    rig.start().await;
    rig.rest_after(late).await;
    assert_eq!(rig.replies_after(LOBBY, late), ["bram: First part. Second part."]);
    assert_eq!(rig.stage.stats(ADA).identifies, 1, "the session was left to be resumed");
}

#[tokio::test]
async fn after_kill_9_a_reply_is_finished_in_the_same_message() {
    let mut rig = plain_fleet().await;
    rig.model.always(held_halfway());
    let asked = rig.say("Ada and Bram, go on");
    shows_first_part(&rig).await;
    rig.crash().await;
    rig.model.always([text("Told afresh.")]);
    rig.start().await;
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, asked), ["ada: Told afresh.", "bram: Told afresh."]);
}
