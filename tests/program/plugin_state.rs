//! What plugins remember, in a running fleet.

use super::*;

fn remembering(kind: &str, settings: Value) -> Value {
    after_builtin(kind, &format!("fixtures/remembering-{kind}"), json!({ "settings": settings }))
}

async fn count_at(rig: &Rig, message: u64) -> u64 {
    let report = rig.process().api(&format!("/api/messages/{message}")).await;
    report["bots"][0]["verdict"]["detail"].as_str().unwrap().parse().unwrap()
}

#[tokio::test]
async fn state_is_each_bots_own_and_outlives_a_reload_a_crash_and_a_failed_call() {
    let mut rig = fleet(json!({ "defaults": remembering("persona", json!({})) })).await;
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello #1"]);
    assert_eq!(rig.ask("Bram, hi").await, ["bram: hello #1"]);
    rig.reconfigure(json!({ "defaults": remembering("persona", json!({ "do": "trap" })) })).await;
    assert_eq!(rig.ask("Ada, hi").await, NOTHING);
    rig.reconfigure(json!({ "defaults": remembering("persona", json!({})) })).await;
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello #2"]);
    rig.crash().await;
    rig.start().await;
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello #3"]);
}

#[tokio::test]
async fn channels_that_decide_at_once_each_count_once() {
    let rig = fleet(json!({ "bots": { "ada": remembering("router", json!({})) } })).await;
    let say = |n: usize| rig.stage.say([LOBBY, STUDY, OPS][n % 3], OPERATOR, format!("note {n}")).unwrap();
    let mut counts = Vec::new();
    for message in (0..60).map(say).collect::<Vec<_>>() {
        rig.rest_after(message).await;
        counts.push(count_at(&rig, message).await);
    }
    counts.sort_unstable();
    assert_eq!(counts, (1..=60).collect::<Vec<_>>());
}

/// The second plugin holds the decision open after the cooldown has begun.
#[tokio::test]
async fn a_crash_in_mid_decision_does_not_turn_a_cooldown_on_the_message_that_began_it() {
    let cooldown = json!({ "path": plugin("examples/cooldown"), "settings": { "seconds": 3600 } });
    let fixture = |settings| json!({ "path": plugin("fixtures/misbehaving-router"), "settings": settings, "limits": { "timeout": "60s" } });
    let (herald, spinner) = (fixture(json!({ "do": "log", "text": "halfway" })), fixture(json!({ "do": "spin" })));
    let chain = |chain: Value| json!({ "defaults": { "plugins": { "router": chain } } });
    let mut rig = fleet(chain(json!(["builtin", cooldown, herald, spinner]))).await;
    let asked = rig.stage.say(LOBBY, MEMBER, "Ada, hi").unwrap();
    rig.process().logged(|entry| entry["message"] == "halfway" && entry["plugin"] == "misbehaving-router").await;
    rig.reconfigure(chain(json!(["builtin", cooldown]))).await;
    rig.crash().await;
    rig.start().await;
    rig.rest_after(asked).await;
    assert_eq!(rig.replies_after(LOBBY, asked), ["ada: hello"]);
    assert_eq!(rig.ask_as(LOBBY, MEMBER, "Ada, again").await, NOTHING);
}
