//! What it takes to get an answer.

use super::*;

#[tokio::test]
async fn a_focus_belongs_to_one_person_until_a_goodbye_or_another_speaker() {
    let (studio, operator) = in_the_hall(hall_with(json!({ "listen": "focus", "focus_for": "5m" }))).await;
    let member = studio.enter(HALL, MEMBER, 2).await;
    for (speaker, said, answers) in [
        (&member, "Bram, a question.", &["bram: hello"][..]),
        (&member, "What is the weather like?", &["bram: hello"]),
        (&operator, "What is the weather like?", &[]),
        (&member, "And tomorrow?", &[]),
        (&member, "Ada, a question.", &["ada: hello"]),
    ] {
        assert_eq!(studio.tell(speaker, said).await, answers, "{said}");
    }
    studio.tell(&member, "Goodbye.").await;
    assert_eq!(studio.tell(&member, "What is the weather like?").await, NOTHING);
}

#[tokio::test]
async fn a_name_a_long_pause_and_a_question_get_one_answer() {
    let (studio, operator) = in_the_hall(json!({})).await;
    studio.model.script(|request| vec![if request.ends_on("time") { text("Nine.") } else { Piece::Gate("never") }]);
    let call = studio.utter(&operator, 400, "Bram,").await;
    assert_eq!(studio.tell(&operator, "what time is it?").await, ["bram: Nine."]);
    assert_eq!(studio.reason(call, "bram").await, "stopped");
    assert_eq!(studio.tell(&operator, "Is it time for lunch?").await, NOTHING);
}

#[tokio::test]
async fn an_open_mic_gets_one_answer_for_a_person_and_none_for_filler_or_a_bot() {
    let (studio, operator) = in_the_hall(hall_with(json!({ "listen": "open_mic" }))).await;
    studio.model.always([text("Bram, what do you think?")]);
    assert_eq!(studio.tell(&operator, "What is the weather like?").await, ["ada: Bram, what do you think?"]);
    assert_eq!(studio.tell(&operator, "Thanks for watching!").await, NOTHING);
    assert_eq!(studio.speech.uploads().len(), 2);
}

#[tokio::test]
async fn a_group_conversation_takes_an_operator_and_pauses_once_at_its_cap() {
    let (mut studio, operator) =
        in_the_hall(hall_with(json!({ "max_bot_turns": 3, "pause_notice": "Over to you." }))).await;
    let member = studio.enter(HALL, MEMBER, 2).await;
    assert_eq!(studio.tell(&member, "Start a group conversation.").await, ["ada: Only an operator can ask for that."]);
    assert_eq!(studio.tell(&operator, "Start a group conversation.").await, ["ada: All right."]);
    let round = ["bram: hello", "ada: hello", "bram: hello", "ada: hello", "bram: Over to you."];
    assert_eq!(studio.tell(&member, "Bram, talk about trains.").await, round);

    studio.crash().await;
    studio.start().await;
    studio.settle(HALL, &member, 2).await;
    assert_eq!(studio.tell(&member, "Bram, and about boats?").await, round);
    studio.tell(&operator, "End the group conversation.").await;
    assert_eq!(studio.tell(&member, "Bram, and planes?").await, ["bram: hello"]);
}

#[tokio::test]
async fn people_who_repeat_themselves_in_vain_raise_an_alert_that_quotes_nobody() {
    let (studio, operator) = in_the_hall(json!({})).await;
    for _ in 0..3 {
        studio.tell(&operator, "Computer, what time is it?").await;
    }
    assert!(!alert(&studio, "a name may be misheard").await.contains("Computer"));
}
