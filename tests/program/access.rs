//! The host gate, and the reason that each silence leaves behind.

use super::*;

#[tokio::test]
async fn each_gate_records_its_own_reason() {
    let denied = 100_000_000_000_000_009_u64;
    let ada = json!({ "deny": { "users": [denied.to_string()] } });
    let rig = fleet(json!({ "bots": { "ada": ada }, "channels": { "lobby": { "settle": "0s" } } })).await;
    rig.stage.add_human(denied, "Operator").unwrap();
    rig.stage.join(SERVER, denied).unwrap();
    let mention = || Draft::new(format!("<@{ADA}> what now?"));
    for (channel, author, draft, reason) in [
        (LOBBY, STRANGER, mention(), "not_allowed"),
        (LOBBY, denied, mention(), "denied"),
        (LOBBY, OUTSIDE_BOT, mention(), "bots_not_allowed"),
        (LOBBY, ADA, mention(), "own_message"),
        (LOBBY, OPERATOR, mention().system(6), "system_message"),
        (ATTIC, OPERATOR, mention(), "other_channel"),
        (LOBBY, OPERATOR, Draft::new("nice weather"), "not_addressed"),
        (LOBBY, OPERATOR, Draft::new("stop"), "stop_command"),
    ] {
        assert_eq!(rig.reason(rig.stage.say(channel, author, draft).unwrap(), "ada").await, reason);
        let series = format!(r#"greenroom_decisions_total{{bot="ada",verdict="silent",reason="{reason}"}}"#);
        assert_eq!(rig.process().metric(&series).await, Some(1.0), "{reason}");
    }
    assert_eq!(rig.model.askers(), NOTHING);
    assert!(rig.process().api("/api/messages/1").await["error"].as_str().unwrap().contains("no bot has seen"));
}

#[tokio::test]
async fn a_bot_that_cannot_see_a_channel_is_no_candidate() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    rig.stage.hide(STUDY, BRAM).unwrap();
    rig.start().await;
    let asked = rig.stage.say(STUDY, OPERATOR, "Bram, are you here?").unwrap();
    assert_eq!(rig.reason(asked, "bram").await, "cannot_see");
}

#[tokio::test]
async fn a_handoff_lends_no_rights() {
    let rig = fleet(json!({ "bots": { "bram": { "allow": { "users": [] } } } })).await;
    rig.model.script(|request| vec![text(if request.bot() == "ada" { "@Bram can you do it?" } else { "Yes." })]);
    assert_eq!(rig.ask_as(LOBBY, MEMBER, "Ada, get Bram to do it").await.len(), 1);
    assert_eq!(rig.reason(rig.stage.messages(LOBBY)[1].id, "bram").await, "opener_not_allowed");
    assert_eq!(
        rig.ask("Ada, get Bram to do it").await,
        [format!("ada: <@{BRAM}> can you do it?"), "bram: Yes.".into()]
    );
}

#[tokio::test]
async fn a_public_bot_keeps_its_dms_closed() {
    let rig = fleet(json!({ "defaults": { "allow": { "users": ["*"] } } })).await;
    let dm = rig.stage.next_id();
    rig.stage.add_dm(dm, ADA, STRANGER).unwrap();
    assert_eq!(rig.ask_as(LOBBY, STRANGER, "Ada, hi").await, ["ada: hello"]);
    assert_eq!(rig.reason(rig.stage.say(dm, STRANGER, "hi").unwrap(), "ada").await, "dms_closed");
}
