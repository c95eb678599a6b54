//! Adult characters, and reposts, where rooms have rules of their own.

use super::*;

#[tokio::test]
async fn an_adult_character_is_in_a_room_only_while_that_is_age_restricted() {
    let studio = studio(json!({ "bots": { "ada": { "adult": true, "voice": { "intro": "Good evening." } } } })).await;
    let operator = studio.stage.enter_voice(HALL, OPERATOR).await.unwrap();
    alert(&studio, "ada is an adult character, and hall is not age-restricted").await;
    studio.has_occupants(HALL, &[OPERATOR, BRAM]).await;
    for refused in [&["join", "ada"][..], &["say", "ada", "Hello."]] {
        let (code, said) = voice_command(&studio, refused).await;
        assert!(code == 1 && said.contains("not age-restricted"), "{said}");
    }
    assert!(studio.room(HALL).await["sessions"].to_string().contains("not age-restricted"));
    assert_eq!((studio.stage.voice_stats(ADA).connections, studio.speech.lines()), (0, vec![]));

    studio.stage.set_age_restricted(HALL, true).unwrap();
    studio.settle(HALL, &operator, 2).await;
    studio.hears_bot(&operator, 1).await;
    assert_eq!(voices(&operator), [ADA]);
    studio.stage.set_age_restricted(HALL, false).unwrap();
    studio.has_occupants(HALL, &[OPERATOR, BRAM]).await;
}

#[tokio::test]
async fn an_adult_character_posts_its_notice_in_the_room_and_not_in_an_open_echo() {
    let studio = studio(json!({ "bots": { "ada": { "adult": true }, "bram": { "voice": false } } })).await;
    studio.stage.set_age_restricted(HALL, true).unwrap();
    let _operator = studio.stage.enter_voice(HALL, OPERATOR).await.unwrap();
    studio.posted(HALL, |post| post.text.contains("Listening in")).await;
    assert_eq!(ever_shown(&studio, STUDY), NOTHING);
}

#[tokio::test]
async fn an_operators_repost_gives_no_voice_command() {
    let allow = json!({ "users": [OPERATOR.to_string()] });
    let studio =
        studio(json!({ "reposts": { "tupperbox": true, "wait": "60s" }, "defaults": { "allow": allow } })).await;
    studio.stage.add_application_webhook(LOBBY, 50, "Tupperhook", 431_544_605_209_788_416).unwrap();
    studio.say("r: Ada, join hall");
    assert_eq!(studio.reason(studio.stage.say(LOBBY, 50, "Ada, join hall").unwrap(), "ada").await, "operators_only");
}
