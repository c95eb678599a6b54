//! Joining and leaving.

use super::*;

#[tokio::test]
async fn bots_join_an_allowed_person_say_once_that_they_listen_and_leave_an_empty_room() {
    let studio = studio(json!({})).await;
    let stranger = studio.stage.enter_voice(HALL, STRANGER).await.unwrap();
    until("the fleet has seen them", async || studio.room(HALL).await["people"] == 1).await;
    assert_eq!(studio.room(HALL).await["sessions"], json!([]));

    let member = studio.enter(HALL, MEMBER, 2).await;
    studio.posted(STUDY, |post| post.text.contains("voice opt out")).await;
    let (code, _, warning) = studio.program.output(&["restart", "ada"]).await;
    assert!(code == 0 && warning.contains("ada is in a call in hall"), "{warning}");
    studio.stage.wait_until(DEADLINE, |stage| stage.voice_stats(ADA).connections == 2).await.unwrap();
    studio.settle(HALL, &member, 2).await;
    assert_eq!(studio.tell(&member, "Ada, are you back?").await, ["ada: hello"]);
    assert_eq!(studio.replies_after(STUDY, 0).len(), 2);

    member.leave();
    studio.has_occupants(HALL, &[STRANGER]).await;
    drop(stranger);
    assert_eq!(ever_shown(&studio, OPS), NOTHING);
}

#[tokio::test]
async fn out_clears_every_room_until_it_is_lifted_and_so_does_a_shutdown() {
    let (studio, operator) = in_the_hall(json!({})).await;
    assert_eq!(studio.program.output(&["out"]).await.0, 0);
    studio.has_occupants(HALL, &[OPERATOR]).await;
    let (code, said) = voice_command(&studio, &["join", "ada"]).await;
    assert!(code == 1 && said.contains("out --lift"), "{said}");
    studio.program.output(&["out", "--lift"]).await;
    studio.settle(HALL, &operator, 2).await;
    studio.process().signal(Signal::TERM);
    studio.has_occupants(HALL, &[OPERATOR]).await;
}

#[tokio::test]
async fn a_private_room_holds_one_person_and_one_bot_and_a_third_party_pauses_it() {
    let studio = studio(json!({ "defaults": { "voice": { "room": "booth" } } })).await;
    let member = studio.enter(BOOTH, MEMBER, 1).await;
    assert_eq!(studio.tell(&member, "Can we talk?").await, ["ada: hello"]);
    for refused in [&["join", "bram"][..], &["mode", "booth", "group"]] {
        let (code, said) = voice_command(&studio, refused).await;
        assert!(code == 1 && said.contains("booth is private"), "{said}");
    }

    studio.model.always([text(sentence("Secret", 150))]);
    let asked = studio.utter(&member, 500, "Tell me more.").await;
    studio.hears_bot(&member, member.frames_heard() + 10).await;
    let operator = studio.enter(BOOTH, OPERATOR, 1).await;
    studio.rest().await;
    assert_eq!(studio.reason(asked, "ada").await, "interrupted");
    assert_eq!(studio.room(BOOTH).await["paused"], "a third party is in it");
    let speech = speech_of(500);
    tokio::try_join!(member.speak(&speech), operator.speak(&speech)).unwrap();

    operator.leave();
    until("it goes on", async || studio.room(BOOTH).await["paused"].is_null()).await;
    studio.settle(BOOTH, &member, 1).await;
    studio.model.always([text("hello")]);
    assert_eq!(studio.tell(&member, "Are we alone?").await, ["ada: hello"]);
    assert_eq!((studio.speech.uploads().len(), echoes(&studio, BOOTH)), (3, vec![]));
}

#[tokio::test]
async fn a_reload_gives_a_bot_a_voice_and_takes_it_away_with_no_reconnect() {
    let mut studio = studio(json!({ "bots": { "bram": { "voice": false } } })).await;
    let operator = studio.enter(HALL, OPERATOR, 1).await;
    let asked = studio.utter(&operator, 500, "Bram, are you there?").await;
    assert_eq!(studio.reason(asked, "bram").await, "not_in_room");
    studio
        .reconfigure(json!({ "bots": { "ada": { "voice": false }, "bram": { "voice": { "voice": "bram" } } } }))
        .await;
    studio.has_occupants(HALL, &[OPERATOR, BRAM]).await;
    studio.settle(HALL, &operator, 1).await;
    assert_eq!(studio.tell(&operator, "Bram, are you there?").await, ["bram: hello"]);
    assert_eq!([ADA, BRAM].map(|bot| studio.stage.stats(bot).identifies), [1, 1]);
}
