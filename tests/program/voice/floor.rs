//! One floor, and people before bots.

use super::*;

#[tokio::test]
async fn bots_never_talk_over_each_other_introductions_included() {
    let (studio, operator) = in_the_hall(json!({ "defaults": { "voice": { "intro": "Here I am now." } } })).await;
    until("both have introduced themselves", async || voices(&operator).len() == 2).await;
    studio.rest().await;
    studio.model.always([text("One two three.")]);
    assert_eq!(studio.tell(&operator, "Ada and Bram, count.").await, ["ada: One two three.", "bram: One two three."]);
    let voices = voices(&operator);
    assert!([&[ADA, BRAM, ADA, BRAM][..], &[BRAM, ADA, BRAM]].contains(&&voices[..]), "{voices:?}");
}

#[tokio::test]
async fn audio_starts_after_one_sentence_and_real_speech_stops_playback_synthesis_and_the_model() {
    let (studio, operator) = in_the_hall(json!({})).await;
    let first = format!("{} {} Third", sentence("First", 2), sentence("Second", 150));
    studio.model.always([text(first), Piece::Gate("never"), text(" part.")]);
    let asked = studio.utter(&operator, 500, "Ada and Bram, tell a story.").await;
    studio.hears_bot(&operator, 60).await;

    let interruption = studio.utter(&operator, 1500, "I have to go and get the door.").await;
    studio.model.released().await;
    studio.rest_after(interruption).await;
    assert_eq!([studio.reason(asked, "ada").await, studio.reason(asked, "bram").await], ["interrupted", "stopped"]);
    assert_eq!((studio.speech.lines().len(), voices(&operator)), (2, vec![ADA]));

    studio.model.always([text("hello")]);
    studio.tell(&operator, "Ada, where were we?").await;
    let remembered = &studio.model.last_request().lines()[1];
    assert!(remembered.starts_with("assistant| First la. Second la") && remembered.ends_with("la…"), "{remembered}");
    assert!(remembered.matches(" la").count() < 140, "{remembered}");
}

#[tokio::test]
async fn mhm_only_ducks_wait_stop_stops_and_a_brief_yes_is_heard() {
    let (studio, operator) = in_the_hall(hall_with(json!({ "listen": "focus" }))).await;
    studio.model.always([text(sentence("Long", 150))]);
    let asked = studio.utter(&operator, 500, "Ada, tell a story.").await;
    studio.hears_bot(&operator, 10).await;
    let mhm = studio.utter(&operator, 300, "Mhm.").await;
    assert_eq!(studio.reason(mhm, "ada").await, "filler");
    studio.hears_bot(&operator, operator.frames_heard() + 25).await;
    let peaks =
        operator.heard().into_iter().skip(5).map(|frame| frame.samples.iter().fold(0.0, |peak, it| it.max(peak)));
    let peaks: Vec<f32> = peaks.collect();
    assert!(peaks.iter().any(|peak| *peak < 0.15) && peaks[peaks.len() - 1] > 0.25, "{peaks:?}");

    let stop = studio.utter(&operator, 300, "Wait, stop.").await;
    studio.rest().await;
    assert_eq!([studio.reason(asked, "ada").await, studio.reason(stop, "ada").await], ["interrupted", "stop_command"]);

    studio.model.always([text("Shall I?")]);
    studio.tell(&operator, "Ada, another?").await;
    let yes = studio.utter(&operator, 250, "Yes.").await;
    assert_eq!(studio.reason(yes, "ada").await, "follow_up");
}

#[tokio::test]
async fn two_people_at_once_are_heard_apart_and_a_monologue_in_pieces() {
    let (studio, operator) = in_the_hall(json!({ "speech": { "longest_utterance": "5s" } })).await;
    let member = studio.enter(HALL, MEMBER, 2).await;
    ["Ada, one question.", "Ada, another question."].iter().for_each(|text| studio.speech.will_hear(text));
    let speech = speech_of(800);
    tokio::try_join!(operator.speak(&speech), member.speak(&speech)).unwrap();
    studio.model.asked(2).await;
    studio.rest().await;
    let prompt = studio.model.last_request().lines().join("\n");
    assert!(prompt.contains("Operator: Ada, ") && prompt.contains("Member: Ada, "), "{prompt}");

    operator.speak(&speech_of(11_000)).await.unwrap();
    studio.speech.transcribed(5).await;
    studio.rest().await;
    assert!(studio.speech.uploads().iter().all(|length| length.as_millis() < 5200), "{:?}", studio.speech.uploads());
    assert_eq!([ADA, BRAM].map(|bot| studio.stage.voice_stats(bot).connections), [1, 1]);
}
