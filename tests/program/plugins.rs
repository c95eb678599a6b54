//! Plugins in a running fleet: they decide taste, and nothing else.

use super::*;

fn misbehaving(kind: &str, settings: Value) -> Value {
    let path = plugin(&format!("fixtures/misbehaving-{kind}"));
    json!({ "plugins": { kind: ["builtin", { "path": path, "settings": settings }] } })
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
