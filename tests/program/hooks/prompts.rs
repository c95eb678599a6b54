//! Permission prompts, as cards.

use super::*;

/// The recorded `Write`, as far as its prompt. With the hook that waits, and its card.
async fn asking(rig: &Rig) -> (Child, u64) {
    let (events, before) = (recorded(), rig.stage.next_id());
    hook(rig, &HERE, &events[2]).await;
    let waiting = start(rig.program.command(&HERE), &events[3]).await;
    let card = rig.posted(LOBBY, |post| post.id > before && post.labels() == ["Allow", "Deny"]).await;
    assert!(card.text.contains("wants to use Write") && card.text.contains("file_path: /home/sam/shop/a.txt"));
    assert_eq!(card.pings.users, [OPERATOR]);
    (waiting, card.id)
}

async fn is_left_to_the_terminal(rig: &Rig, (waiting, card): (Child, u64), words: &str) {
    let (code, answer, complaint) = outcome(waiting).await;
    assert!(code != 2 && answer.is_null() && !complaint.is_empty(), "{code} {answer}");
    rig.posted(LOBBY, |post| post.id == card && post.buttons.is_empty() && post.text.contains(words)).await;
}

#[tokio::test]
async fn an_operators_tap_is_the_decision() {
    let rig = mirroring(json!({})).await;
    for (label, behavior, trace) in [("Allow", "allow", "▸ Write a.txt"), ("Deny", "deny", "⊘ Write a.txt")] {
        let (waiting, card) = asking(&rig).await;
        rig.posted(LOBBY, |post| post.text.contains("Write a.txt (awaits approval)")).await;
        rig.stage.tap(card, MEMBER, "Allow").await.unwrap();
        rig.stage.tap(card, OPERATOR, label).await.unwrap();
        let (code, answer, _) = outcome(waiting).await;
        assert_eq!((code, &answer["hookEventName"]), (0, &json!("PermissionRequest")));
        assert_eq!(answer["decision"]["behavior"], behavior);
        rig.posted(LOBBY, |post| post.text.contains(trace)).await;
    }
}

#[tokio::test]
async fn a_card_outlasts_one_poll_and_then_expires() {
    let rig = mirroring(json!({ "approvals": { "expire_after": "13s" } })).await;
    is_left_to_the_terminal(&rig, asking(&rig).await, "expired").await;
    assert_eq!(rig.stage.all_messages(LOBBY).iter().filter(|post| post.text.contains("wants to use")).count(), 1);
}

#[tokio::test]
async fn a_card_is_withdrawn_when_the_terminal_has_decided_or_the_fleet_has_died() {
    let mut rig = mirroring(json!({})).await;
    let asked = asking(&rig).await;
    hook(&rig, &HERE, &recorded()[4]).await;
    is_left_to_the_terminal(&rig, asked, "Withdrawn").await;

    let asked = asking(&rig).await;
    rig.crash().await;
    rig.start().await;
    is_left_to_the_terminal(&rig, asked, "Withdrawn").await;
}

#[tokio::test]
async fn a_question_and_what_is_too_long_to_read_get_no_card() {
    let rig = mirroring(json!({})).await;
    for (tool, command) in [("AskUserQuestion", String::new()), ("Bash", "x".repeat(300_000))] {
        let prompt = event("PermissionRequest", json!({ "tool_name": tool, "tool_input": { "command": command } }));
        assert_eq!(hook(&rig, &HERE, &prompt).await, Value::Null);
    }
    assert!(rig.stage.messages(LOBBY).iter().all(|post| post.buttons.is_empty()));
}
