//! Only an operator's own new message runs.

use super::*;

/// Returns what `why` says of it. A command that does run follows, since the shell takes its orders in turn.
async fn refused(rig: &Rig, message: u64) -> String {
    rig.rest_after(message).await;
    assert!(run(rig, "!true").await.contains("exit 0"));
    assert_eq!(runs(rig), 0);
    assert_eq!(
        audited(rig).iter().filter(|it| it.starts_with("allowed")).count(),
        rig.stage.messages(LOBBY).iter().filter(|it| it.text == "!true").count()
    );
    printed(rig, &["why", &message.to_string()]).await
}

#[tokio::test]
async fn it_is_off_unless_the_file_says_so() {
    let rig = plain_fleet().await;
    assert_eq!(rig.ask(MARK).await, NOTHING);
    assert_eq!(rig.reason(rig.say(MARK), "ada").await, "not_addressed");
}

#[tokio::test]
async fn no_other_person_and_no_other_channel() {
    let rig = fleet(with_shell(json!({}))).await;
    let (thread, dm) = (rig.stage.next_id(), rig.stage.next_id());
    rig.stage.add_thread(LOBBY, thread, "aside", OPERATOR).unwrap();
    rig.stage.add_dm(dm, ADA, OPERATOR).unwrap();
    for (channel, author, cause) in [
        (LOBBY, MEMBER, "not in `operators`"),
        (LOBBY, STRANGER, "not in `operators`"),
        (STUDY, OPERATOR, "not in `shell.channels`"),
        (thread, OPERATOR, "not in `shell.channels`"),
        (dm, OPERATOR, "direct message"),
    ] {
        let why = refused(&rig, rig.stage.say(channel, author, MARK).unwrap()).await;
        assert!(why.contains(cause), "{why}");
    }
    assert_eq!(audited(&rig).iter().filter(|it| it.starts_with("blocked")).count(), 4);
}

#[tokio::test]
async fn no_bot_webhook_or_model_even_if_listed_as_an_operator() {
    const WEBHOOK: u64 = 500_000_000_000_000_001;
    let mut file = with_shell(json!({}));
    file["operators"] = json!([OPERATOR, OUTSIDE_BOT, WEBHOOK, ADA].map(|id| id.to_string()));
    let rig = fleet(file).await;
    rig.stage.add_webhook(LOBBY, WEBHOOK, "Operator").unwrap();
    for author in [OUTSIDE_BOT, WEBHOOK] {
        refused(&rig, rig.stage.say(LOBBY, author, MARK).unwrap()).await;
    }
    rig.model.always([text(MARK)]);
    assert_eq!(rig.ask("Ada, say it").await, [format!("ada: {MARK}")]);
    refused(&rig, rig.stage.messages(LOBBY).pop().unwrap().id).await;
}

#[tokio::test]
async fn no_repost() {
    let (mut file, webhook) = (with_shell(json!({})), 500_000_000_000_000_001);
    file["reposts"] = json!({ "tupperbox": true, "wait": "60s" });
    file["defaults"] = json!({ "allow": { "users": [OPERATOR.to_string()] } });
    let mut rig = fleet(file).await;
    rig.stage.add_application_webhook(LOBBY, webhook, "Tupperhook", 431_544_605_209_788_416).unwrap();
    let original = rig.say(format!("r: {MARK}"));
    let repost = rig.stage.say(LOBBY, webhook, Draft::new(MARK).username("Rook")).unwrap();
    rig.stage.delete(original).unwrap();
    rig.rest_after(repost).await;
    rig.reconfigure(json!({ "reposts": null })).await;
    assert!(refused(&rig, repost).await.contains("it is a repost"));
}

#[tokio::test]
async fn no_edit_and_no_second_copy() {
    let rig = fleet(with_shell(json!({}))).await;
    let message = rig.say("good morning");
    rig.rest_after(message).await;
    rig.stage.edit(message, MARK).unwrap();
    assert!(refused(&rig, message).await.contains("no edit"));

    rig.stage.duplicate_events(ADA, true).unwrap();
    let message = rig.say(MARK);
    shows(&rig, message, "exit 0").await;
    rig.stage.edit(message, format!("{MARK}; {}", &MARK[1..])).unwrap();
    run(&rig, "!true").await;
    assert_eq!(runs(&rig), 1);
}

#[tokio::test]
async fn nothing_that_was_missed_whether_resumed_or_backfilled() {
    let mut rig = fleet(with_shell(json!({}))).await;
    for is_backfilled in [false, true] {
        rig.crash().await;
        [ADA, BRAM].into_iter().filter(|_| is_backfilled).for_each(|bot| rig.stage.expire_session(bot).unwrap());
        let missed = rig.say(MARK);
        rig.start().await;
        assert!(refused(&rig, missed).await.contains("missed message"));
    }
}

#[tokio::test]
async fn no_transcript() {
    let mut studio = Studio::prepare(BINARY, with_shell(json!({}))).await;
    studio.start().await;
    studio.speech.will_hear(MARK);
    let length = std::time::Duration::from_millis(500);
    let note = studio.say(Draft::voice_message(wav(48_000, &babble(length)), length));
    assert!(refused(&studio, note).await.contains("transcript"));
}
