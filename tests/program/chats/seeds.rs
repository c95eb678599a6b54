//! A chat that stands before a bot's history.

use super::*;

async fn seeded(ada: Value) -> Rig {
    let mut rig = Rig::prepare(BINARY, json!({ "bots": { "ada": ada } })).await;
    let mut hidden = typed("Pat", "hidden");
    hidden["is_system"] = true.into();
    let chat = [json!({ "chat_metadata": {} }), typed("Pat", "a"), typed("Ada", "b"), hidden, typed("Pat", "c")];
    save_chat(&rig, "old.jsonl", &[&chat[..], &[typed("Ada", "d")]].concat());
    rig.start().await;
    rig
}

async fn prompt(rig: &Rig, channel: u64, asked: &str) -> Vec<String> {
    assert_eq!(rig.ask_as(channel, OPERATOR, asked).await, ["ada: hello"]);
    rig.model.last_request().lines()
}

#[tokio::test]
async fn it_fills_the_room_that_the_history_leaves_until_a_new_scene() {
    let rig = seeded(json!({ "seed": "old.jsonl", "history": { "messages": 5 } })).await;
    let whole = ["user| Pat: a", "assistant| b", "user| Pat: c", "assistant| d", "user| Operator: Ada, one"];
    assert_eq!(prompt(&rig, LOBBY, "Ada, one").await, whole);
    let later = [&whole[2..], &["assistant| hello", "user| Operator: Ada, two"]].concat();
    assert_eq!(prompt(&rig, LOBBY, "Ada, two").await, later);

    prompt(&rig, STUDY, "Ada, one").await;
    rig.ask_as(STUDY, OPERATOR, "!new scene").await;
    assert_eq!(prompt(&rig, STUDY, "Ada, anew").await, ["user| Operator: Ada, anew"]);
}

#[tokio::test]
async fn it_keeps_to_its_channels_follows_its_file_and_may_go_missing() {
    let rig = seeded(json!({ "seed": { "chat": "old.jsonl", "channels": ["study"] } })).await;
    assert_eq!(prompt(&rig, LOBBY, "Ada, one").await, ["user| Operator: Ada, one"]);
    assert_eq!(prompt(&rig, STUDY, "Ada, one").await[0], "user| Pat: a");
    save_chat(&rig, "old.jsonl", &[typed("Pat", &format!("now {}", token("ada")))]);
    let first = prompt(&rig, STUDY, "Ada, two").await.remove(0);
    assert!(first.starts_with("user| Pat: now ") && !first.contains(&token("ada")), "{first}");
    std::fs::remove_file(rig.path("old.jsonl")).unwrap();
    assert_eq!(prompt(&rig, STUDY, "Ada, three").await[0], "user| Operator: Ada, one");
    alert(&rig, "old.jsonl").await;
}

#[tokio::test]
async fn a_file_that_is_no_chat_is_named_by_check_by_a_rehearsal_and_by_an_alert() {
    let rig = seeded(json!({ "seed": "old.jsonl" })).await;
    assert!(rig.program.output(&["check"]).await.1.contains("0 warnings"));
    for (content, flaw) in [
        ("{oops\n{\"mes\":\"a\"}\n[]", "malformed rows are skipped, 2 of them"),
        ("", "it holds no chat message"),
        ("Pat: hello", "it holds no chat message"),
        (r#"[{"mes":"a"}]"#, "it holds no chat message"),
        (r#"{"name":"Mira","first_mes":"a"}"#, "it holds no chat message"),
    ] {
        std::fs::write(rig.path("old.jsonl"), content).unwrap();
        let (code, _, errors) = rig.program.output(&["check"]).await;
        assert!(code == 0 && errors.contains(&format!("old.jsonl: {flaw}")), "{content}: {errors}");
    }
    let (code, _, errors) = rig.program.output(&["rehearse", "--say", "Ada, hi"]).await;
    assert!(code == 0 && errors.contains("old.jsonl: it holds no chat message"), "{errors}");
    assert_eq!(prompt(&rig, LOBBY, "Ada, one").await, ["user| Operator: Ada, one"]);
    alert(&rig, "it holds no chat message").await;
}

#[tokio::test]
async fn each_speaker_of_a_group_keeps_their_name() {
    let rig = seeded(json!({ "seed": "old.jsonl" })).await;
    let in_group = |name: &str| json!({ "name": name, "mes": "hi", "original_avatar": format!("{name}.png") });
    save_chat(&rig, "old.jsonl", &[typed("Pat", "hi"), in_group("Zed"), typed("Pat", "and"), in_group("Ada")]);
    assert_eq!(prompt(&rig, LOBBY, "Ada, one").await[..2], ["user| Pat: hi\nZed: hi\nPat: and", "assistant| hi"]);
}
