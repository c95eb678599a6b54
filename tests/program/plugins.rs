//! Plugins in a running fleet: they decide taste, and nothing else.

use super::*;

fn misbehaving(kind: &str, settings: Value) -> Value {
    after_builtin(kind, &format!("fixtures/misbehaving-{kind}"), json!({ "settings": settings }))
}

#[tokio::test]
async fn a_router_that_fails_costs_one_decision_of_one_bot() {
    let mut rig = plain_fleet().await;
    for (failures, act) in (1..).zip(["trap", "spin", "exhaust_memory", "overflow_stack", "huge_output", "wrong_count"])
    {
        rig.reconfigure(json!({ "bots": { "ada": misbehaving("router", json!({ "do": act, "when": "banana" })) } }))
            .await;
        let asked = rig.say("Ada and Bram, banana?");
        rig.rest_after(asked).await;
        assert_eq!(rig.replies_after(LOBBY, asked), ["bram: hello"], "{act}");
        assert_eq!(rig.reason(asked, "ada").await, "plugin_failed");
        let counted = rig.process().metric(r#"greenroom_plugin_failures_total{plugin="misbehaving-router"}"#).await;
        assert_eq!(counted, Some(f64::from(failures)));
        assert_eq!(rig.ask("Ada, apple?").await, ["ada: hello"]);
    }
    alert(&rig, "misbehaving-router").await;
}

#[tokio::test]
async fn no_router_lifts_the_gate_the_stop_or_the_cap() {
    let rig = fleet(json!({ "defaults": misbehaving("router", json!({ "do": "answer_everyone" })) })).await;
    assert_eq!(rig.ask_as(LOBBY, STRANGER, "anyone?").await, NOTHING);
    assert_eq!(rig.ask("stop").await, NOTHING);
    assert_eq!(rig.ask("anyone?").await.len(), 2 + 2);
}

#[tokio::test]
async fn raw_text_never_gets_past_a_failed_persona() {
    let rig = fleet(json!({ "defaults": misbehaving("persona", json!({ "do": "trap", "when": "banana" })) })).await;
    rig.model.always([text("A banana. And more.")]);
    let asked = rig.say("Ada, fruit?");
    rig.rest_after(asked).await;
    assert_eq!(ever_shown(&rig, LOBBY), NOTHING);
    assert_eq!((rig.reason(asked, "ada").await, rig.reactions(asked)), ("plugin_failed".into(), vec!["❌".into()]));
}

#[tokio::test]
async fn the_host_guard_has_the_last_word_after_a_persona() {
    let added = format!(" @everyone {}", token("ada"));
    let rig = fleet(json!({ "defaults": misbehaving("persona", json!({ "do": "append", "text": added })) })).await;
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello @\u{200b}everyone [redacted]"]);
}

#[tokio::test]
async fn the_built_in_persona_keeps_a_bot_in_its_own_voice() {
    let rig = plain_fleet().await;
    rig.model.always([text("**Ada:** I think the user is right.\nBram: I agree with Ada.\nOperator: thanks")]);
    assert_eq!(rig.ask("Ada, am I right?").await, ["ada: I think Operator is right."]);
}

#[tokio::test]
async fn a_filter_with_no_router_before_it_is_named_as_the_cause() {
    let alone = json!({ "plugins": { "router": [plugin("fixtures/misbehaving-router")] } });
    let rig = fleet(json!({ "bots": { "ada": alone } })).await;
    let asked = rig.say("Ada, hi");
    rig.rest_after(asked).await;
    let report = rig.process().api(&format!("/api/messages/{asked}")).await;
    assert!(report["bots"][0]["verdict"]["detail"].as_str().unwrap().contains("`builtin` is not in"), "{report}");
}

#[tokio::test]
async fn plugins_that_spin_hold_up_neither_heartbeats_nor_other_bots() {
    let mut spinning = misbehaving("persona", json!({ "do": "spin" }));
    spinning["plugins"]["persona"][1]["limits"] = json!({ "timeout": "8s" });
    let mut rig = Rig::prepare(BINARY, json!({ "bots": { "ada": spinning } })).await;
    rig.stage.set_heartbeat_interval(std::time::Duration::from_secs(3));
    rig.start().await;
    let spun = [LOBBY, STUDY].map(|channel| rig.stage.say(channel, OPERATOR, "Ada, hi").unwrap());
    rig.model.asked(2).await;
    let asked = rig.stage.say(OPS, OPERATOR, "Bram, hi").unwrap();
    rig.posted(OPS, |post| post.reply_to() == Some(asked)).await;
    assert!(spun.iter().all(|message| !rig.reactions(*message).contains(&"❌".into())), "they are still spinning");
    rig.rest().await;
    assert_eq!(rig.reason(spun[0], "ada").await, "plugin_failed");
    let stats = rig.stage.stats(ADA);
    assert!(stats.heartbeats >= 2 && (stats.identifies, stats.resumes) == (1, 0), "{stats:?}");
}
