//! Trouble raises one alert, and health raises none.

use super::*;

async fn watchful(patch: Value) -> Rig {
    let mut rig = Rig::prepare(BINARY, patch).await;
    rig.file["watchdogs"] = json!({ "probe_every": "100ms", "stuck_after": "1s" });
    rig.save("fleet.yaml", rig.file.to_string());
    rig.start().await;
    rig
}

#[tokio::test]
async fn a_deaf_gateway_is_found_reconnected_and_reported() {
    let rig = watchful(json!({ "bots": { "bram": null } })).await;
    rig.stage.deafen(ADA).unwrap();
    let asked = rig.say("Ada, can you hear me?");
    alert(&rig, &format!("ada's gateway never sent message {asked}")).await;
    let (status, health) = rig.process().get("/healthz").await;
    assert!(status == 200 && health.starts_with("degraded") && health.contains("gateways"), "{health}");
    alert(&rig, "ada hears again").await;
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, asked), ["ada: hello"]);
    assert_eq!((rig.stage.stats(ADA).identifies, rig.stage.messages(OPS).len()), (2, 2));
}

/// As many probes as two hours hold by default, among all that might pass for a missed message.
#[tokio::test]
async fn a_quiet_fleet_is_left_alone_and_says_nothing() {
    let mut rig = Rig::prepare(BINARY, json!({ "watchdogs": { "probe_every": "20ms" } })).await;
    rig.stage.hide(STUDY, ADA).unwrap();
    rig.stage.hide(STUDY, BRAM).unwrap();
    rig.say("Ada, this was before your time");
    rig.start().await;
    rig.reconfigure(json!({ "watchdogs": { "probe_every": "1h" } })).await;
    rig.ask("Ada, hi").await;
    rig.stage.delete(rig.say("gone again")).unwrap();
    rig.ask("the last word").await;
    rig.stage.say(STUDY, OPERATOR, "Ada, out of your sight").unwrap();
    rig.reconfigure(json!({ "watchdogs": { "probe_every": "20ms" } })).await;
    let probes = || [ADA, BRAM].iter().map(|bot| rig.stage.requests(*bot, Route::ServerChannels)).sum::<usize>();
    let before = probes();
    until("two hours of probes have been made", async || probes() >= before + 120).await;
    assert_eq!([ADA, BRAM].map(|bot| (rig.stage.stats(bot).identifies, rig.stage.stats(bot).resumes)), [(1, 0); 2]);
    assert_eq!((rig.stage.messages(OPS).len(), rig.process().get("/healthz").await.1), (0, "ok\n".into()));
    assert_eq!(rig.model.requests().len(), 1, "a probe spends no tokens");
}

#[tokio::test]
async fn a_server_that_has_lost_the_model_is_reported_before_anyone_asks() {
    let rig = watchful(json!({})).await;
    rig.model.always([Piece::Status(404)]);
    rig.model.list(&["another"]);
    alert(&rig, "model mock is not serving").await;
    rig.model.list(&["mock"]);
    alert(&rig, "mock is serving again").await;
    assert_eq!(rig.stage.messages(OPS).len(), 2);
}

#[tokio::test]
async fn a_stuck_turn_is_reported_and_so_is_its_end() {
    let rig = watchful(json!({})).await;
    rig.model.always([Piece::Gate("go"), text("At last.")]);
    let asked = rig.say("Ada, hi");
    assert!(alert(&rig, "ada has made no progress").await.contains(&asked.to_string()));
    rig.model.open("go");
    alert(&rig, "no stuck turn any more").await;
}

#[tokio::test]
async fn a_channel_that_falls_behind_is_reported_while_others_answer() {
    let mut spinning =
        json!({ "path": plugin("fixtures/misbehaving-router"), "settings": { "do": "spin", "when": "banana" } });
    // Or on a busy machine the channel would catch up before the flood is in.
    spinning["quarantine_after"] = "never".into();
    let rig =
        fleet(json!({ "bots": { "ada": { "channels": ["lobby"], "plugins": { "router": ["builtin", spinning] } } } }))
            .await;
    let flood: Vec<u64> = (0..600).map(|n| rig.say(format!("banana {n}"))).collect();
    assert_eq!(rig.reason(flood[599], "bram").await, "overloaded");
    alert(&rig, "channel lobby is falling behind").await;
    rig.stage.say(STUDY, OPERATOR, "Bram, and here?").unwrap();
    rig.posted(STUDY, |post| post.author == BRAM).await;
}
