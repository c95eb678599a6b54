//! Moves, modes and backends, which only an operator's id can change.

use super::*;

#[tokio::test]
async fn by_voice_and_by_text_only_an_operator_moves_a_bot() {
    let (mut studio, operator) = in_the_hall(json!({})).await;
    let member = studio.enter(HALL, MEMBER, 2).await;
    let spoken = studio.utter(&member, 500, "Ada, leave the call.").await;
    let typed = studio.stage.say(LOBBY, MEMBER, "Ada, leave").unwrap();
    assert_eq!([studio.reason(spoken, "ada").await, studio.reason(typed, "ada").await], ["operators_only"; 2]);
    studio.rest().await;

    studio.utter(&operator, 500, "Ada, leave the call.").await;
    studio.has_occupants(HALL, &[OPERATOR, MEMBER, BRAM]).await;
    studio.crash().await;
    studio.start().await;
    studio.settle(HALL, &operator, 1).await;
    assert_eq!(studio.tell(&operator, "Ada and Bram, who is here?").await, ["bram: hello"]);

    let order = studio.say("Ada, come to the booth");
    studio.has_occupants(BOOTH, &[ADA]).await;
    studio.posted(LOBBY, |post| post.id == order && post.reactions.iter().any(|it| it.emoji == "✅")).await;
    studio.say("<@300000000000000001> come here");
    studio.has_occupants(HALL, &[OPERATOR, MEMBER, ADA, BRAM]).await;
    studio.settle(HALL, &operator, 2).await;
    assert_eq!(studio.ask("Ada, say aloud: We start at nine.").await, NOTHING);
    assert_eq!(studio.speech.lines().last().unwrap(), "ada: We start at nine.");
    assert_eq!(studio.model.askers(), ["bram"]);
}

#[tokio::test]
async fn the_command_line_waits_for_each_effect_and_names_what_is_wrong() {
    let (mut studio, operator) = in_the_hall(json!({})).await;
    let spare = Speech::start().await;
    let service = json!({ "provider": "openai", "url": spare.url, "model": "mock" });
    studio.reconfigure(json!({ "speech": { "tts": { "spare": service } } })).await;
    for (arguments, code, words) in [
        (&["leave", "ada"][..], 0, "stays out of calls"),
        (&["say", "ada", "Hello."], 1, "ada is in no call"),
        (&["join", "ada", "attic"], 1, "the file has [hall, booth]"),
        (&["join", "zed"], 1, "no bot `zed`"),
        (&["join", "ada"], 0, "ada is in hall"),
        (&["say", "ada", "See https://example.org now."], 0, "ada has said it"),
        (&["use", "ada", "other"], 1, "it has hum, mock, spare"),
        (&["use", "ada", "spare"], 0, "speaks with spare"),
        (&["mode", "hall", "loud"], 2, "wake_word, focus, open_mic, group"),
        (&["mode", "hall", "open_mic", "--json"], 0, r#""done""#),
    ] {
        let said = voice_command(&studio, arguments).await;
        assert!(said.0 == code && said.1.contains(words), "{arguments:?}: {said:?}");
    }
    assert!(voices(&operator) == [ADA] && !studio.speech.lines().concat().contains("example"));
    studio.settle(HALL, &operator, 2).await;
    assert_eq!(studio.tell(&operator, "Is anyone there?").await, NOTHING);
    assert_eq!(spare.lines().len(), 1);
}
