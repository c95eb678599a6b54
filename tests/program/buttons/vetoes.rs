//! Taking back what a bot's tool wrote to the memory.

use super::*;

async fn write(rig: &Rig, tool: &'static str, arguments: Value) -> Message {
    let card = card_for(rig, tool, arguments).await;
    rig.rest().await;
    card
}

async fn undo(rig: &Rig, card: &Message) {
    tap(rig, card, MEMBER, "Undo").await;
    settles(rig, card, &format!("Undone by <@{MEMBER}>")).await;
}

async fn read(rig: &Rig, tool: &'static str, arguments: Value) -> String {
    script(rig, tool, arguments);
    rig.ask("Ada, go").await.concat()
}

#[tokio::test]
async fn a_veto_removes_exactly_its_own_write_even_after_a_crash() {
    let mut rig = fleet(json!({})).await;
    let canary = write(&rig, "remember", json!({ "text": "The canary is yellow" })).await;
    write(&rig, "remember", json!({ "text": "Backups run on Sundays" })).await;
    assert!(canary.text.contains("saved a memory") && canary.text.contains("canary") && canary.pings.users.is_empty());
    assert_eq!(
        read(&rig, "remember", json!({ "text": "The canary is yellow" })).await,
        "ada: Result: That is known already."
    );
    rig.crash().await;
    rig.start().await;
    is_refused(&rig, &canary, STRANGER, "Undo", "Only").await;
    undo(&rig, &canary).await;
    let left = rig.process().api("/api/memories").await.to_string();
    assert!(left.contains("Sundays") && !left.contains("canary"), "{left}");
}

#[tokio::test]
async fn a_replaced_value_comes_back_and_one_that_was_changed_since_stays() {
    let rig = fleet(json!({})).await;
    let fact = |value: &str| json!({ "key": "bird", "value": value });
    let file = |text: &str| json!({ "name": "bird.md", "text": text });
    for (writer, arguments, reader, which) in [
        ("file_write", &file as &dyn Fn(&str) -> Value, "file_read", json!({ "id": 1 })),
        ("fact_set", &fact, "fact_get", json!({ "key": "bird" })),
    ] {
        let first = write(&rig, writer, arguments("canary")).await;
        let second = write(&rig, writer, arguments("parrot")).await;
        is_refused(&rig, &first, OPERATOR, "Undo", "has been changed since").await;
        assert!(read(&rig, reader, which.clone()).await.contains("parrot"));
        undo(&rig, &second).await;
        assert!(read(&rig, reader, which.clone()).await.contains("canary"));
        undo(&rig, &first).await;
        assert!(!read(&rig, reader, which).await.contains("canary"));
    }
}
