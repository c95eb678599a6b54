//! An agent's requests for permission are cards.

use greenroom_stage::Message;

use super::*;

async fn card(rig: &Rig) -> Message {
    rig.posted(LOBBY, |post| !post.buttons.is_empty()).await
}

#[tokio::test]
async fn a_card_has_the_agents_options_and_only_an_approver_can_choose() {
    let rig = agent_fleet(json!({})).await;
    rig.stage.say(LOBBY, MEMBER, "Ada, do ask").unwrap();
    let card = card(&rig).await;
    assert_eq!(card.labels(), ["Allow once", "Never", "Reject"]);
    assert_eq!(card.pings.users, [OPERATOR, MEMBER], "who may decide, and who asked");
    assert_has(&card.text, &["agent.execute", "Clean up", "make clean"]);
    until("it is still read", async || log(&rig).iter().any(|entry| entry["error"]["code"] == -32601)).await;

    rig.stage.tap(card.id, STRANGER, "Never").await.unwrap();
    rig.stage.tap(card.id, OPERATOR, "Allow once").await.unwrap();
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, card.id), ["ada: The answer was yes."]);
    assert_eq!(audit(&rig), ["allowed agent.execute", "executed agent.execute"]);
}

#[tokio::test]
async fn an_expired_card_rejects_once() {
    let rig = agent_fleet(json!({ "approvals": { "expire_after": "1s" } })).await;
    assert_eq!(rig.ask("Ada, do ask").await.last().unwrap(), "ada: The answer was no.");
    assert_eq!(audit(&rig), ["blocked agent.execute"]);
}

#[tokio::test]
async fn a_rule_denies_without_a_card() {
    let rule = json!({ "effect": "deny", "tools": ["agent.execute"], "users": [MEMBER.to_string()] });
    let rig = agent_fleet(json!({ "tool_rules": [rule] })).await;
    assert_eq!(rig.ask_as(LOBBY, MEMBER, "Ada, do ask").await, ["ada: The answer was no."]);
    rig.say("Ada, do ask");
    rig.stage.tap(card(&rig).await.id, OPERATOR, "Never").await.unwrap();
    rig.posted(LOBBY, |post| post.text == "The answer was never.").await;
    assert_eq!(audit(&rig), ["blocked agent.execute"; 2]);
}

#[tokio::test]
async fn stop_cancels_the_turn_and_its_question_and_leaves_no_process() {
    let rig = agent_fleet(json!({})).await;
    let asked = rig.say("Ada, do ask");
    let card = card(&rig).await.id;
    let queued = rig.say("Ada, and then this");
    rig.ask("stop").await;
    all_end(&rig).await;
    assert_eq!([rig.reason(asked, "ada").await, rig.reason(queued, "ada").await], ["stopped"; 2]);
    let mut last = log(&rig).into_iter().filter(|entry| entry["id"] != "read").rev();
    assert_eq!(last.next().unwrap()["result"], json!({ "outcome": { "outcome": "cancelled" } }));
    assert_eq!(last.next().unwrap()["method"], "session/cancel");
    rig.posted(LOBBY, |post| post.id == card && post.buttons.is_empty()).await;
    assert_eq!(rig.ask("Ada, go on").await, ["ada: Turn 2."]);
}

#[tokio::test]
async fn a_deny_that_comes_while_the_card_is_open_beats_its_approval() {
    let mut rig = agent_fleet(json!({})).await;
    rig.say("Ada, do ask");
    let card = card(&rig).await.id;
    rig.reconfigure(json!({ "tool_rules": [{ "effect": "deny", "tools": ["agent.execute"] }] })).await;
    rig.stage.tap(card, OPERATOR, "Allow once").await.unwrap();
    rig.posted(LOBBY, |post| post.text.ends_with("The answer was no.")).await;
    assert_eq!(audit(&rig), ["blocked agent.execute"]);
}
