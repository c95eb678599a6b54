//! Who is transcribed, and what is kept.

use super::*;

#[tokio::test]
async fn nobody_is_transcribed_who_is_not_allowed_or_has_opted_out() {
    let (mut studio, operator) = in_the_hall(json!({})).await;
    let stranger = studio.enter(HALL, STRANGER, 2).await;
    let member = studio.enter(HALL, MEMBER, 2).await;
    assert_eq!(studio.tell(&member, "Please stop listening to me.").await, ["ada: All right."]);
    studio.crash().await;
    studio.start().await;
    studio.settle(HALL, &operator, 2).await;

    let speech = speech_of(800);
    tokio::try_join!(member.speak(&speech), stranger.speak(&speech)).unwrap();
    assert_eq!(studio.tell(&operator, "Ada, who spoke?").await, ["ada: hello"]);
    assert_eq!(studio.speech.uploads().len(), 2);

    studio.ask_as(HALL, MEMBER, "voice opt in").await;
    until("it shows", async || studio.stage.messages(HALL).iter().any(|post| !post.reactions.is_empty())).await;
    assert_eq!(studio.tell(&member, "Ada, can you hear me?").await, ["ada: hello"]);
    let log = serde_json::to_string(&studio.process().log()).unwrap();
    assert!(!log.contains("hear me"), "a transcript is in the log");
}

#[tokio::test]
async fn an_opt_out_is_never_pruned() {
    let studio = studio(json!({})).await;
    studio.ask_as(LOBBY, STRANGER, "Voice opt-out").await;
    let (_, export, _) = studio.program.output(&["export"]).await;
    let memo: Value = serde_json::from_str(export.lines().find(|line| line.contains("opted_out")).unwrap()).unwrap();
    assert!(memo["time"].is_null() && memo["value"].as_str().unwrap().contains(&STRANGER.to_string()), "{memo}");
}
