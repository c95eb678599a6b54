//! Trouble on the line, in the services and in the actors. None of it restarts a bot.

use greenroom_stage::{Deafness, Impairment, Rekey};

use super::*;

async fn restarts(studio: &Studio, kind: &str, name: &str) -> Option<f64> {
    studio.process().metric(&format!(r#"greenroom_actor_restarts_total{{kind="{kind}",name="{name}"}}"#)).await
}

async fn rejoins(studio: &Studio, listener: &VoicePerson, bots: usize, connections: u32) {
    studio.stage.wait_until(DEADLINE, |stage| stage.voice_stats(ADA).connections == connections).await.unwrap();
    studio.settle(HALL, listener, bots).await;
}

async fn alone_with_ada() -> (Studio, VoicePerson) {
    let studio = studio(json!({ "bots": { "bram": { "voice": false } }, "watchdogs": { "cooldown": "0s" } })).await;
    let operator = studio.enter(HALL, OPERATOR, 1).await;
    (studio, operator)
}

#[tokio::test]
async fn it_still_hears_after_each_kind_of_rekey_and_reconnect() {
    let (studio, operator) = alone_with_ada().await;
    let _member = studio.enter(HALL, MEMBER, 1).await;
    for rekey in [Rekey::Announced, Rekey::Immediate, Rekey::NewGroup] {
        studio.stage.rekey(HALL, rekey).unwrap();
        studio.settle(HALL, &operator, 1).await;
        assert_eq!(studio.tell(&operator, "Ada, still there?").await, ["ada: hello"], "{rekey:?}");
    }
    studio.stage.close_voice_socket(ADA, 4006).unwrap();
    rejoins(&studio, &operator, 1, 2).await;
    assert_eq!(studio.tell(&operator, "Ada, still there?").await, ["ada: hello"]);
    studio.stage.move_in_voice(ADA, BOOTH).unwrap();
    studio.has_occupants(HALL, &[OPERATOR, MEMBER, ADA]).await;
    studio.settle(HALL, &operator, 1).await;
    assert_eq!(studio.tell(&operator, "Ada, still there?").await, ["ada: hello"]);
    assert_eq!(restarts(&studio, "bot", "ada").await, Some(0.0));
}

#[tokio::test]
async fn it_says_nothing_until_the_call_is_encrypted() {
    let studio = studio(json!({ "defaults": { "voice": { "intro": "Hello." } } })).await;
    studio.stage.hold_encryption(HALL, true).unwrap();
    let operator = studio.stage.enter_voice(HALL, OPERATOR).await.unwrap();
    until("it has joined", async || studio.room(HALL).await["sessions"][0]["links"]["joined"] == true).await;
    let (code, said) = voice_command(&studio, &["say", "ada", "Too early."]).await;
    assert!(code == 1 && said.contains("not encrypted"), "{said}");
    alert(&studio, "never played").await;
    assert_eq!(studio.stage.voice_stats(ADA).frames, 0);
    studio.stage.hold_encryption(HALL, false).unwrap();
    studio.hears_bot(&operator, 1).await;
}

#[tokio::test]
async fn deafness_alerts_and_rejoins_a_bounded_number_of_times() {
    let (studio, operator) = alone_with_ada().await;
    let speech = speech_of(500);
    let talk_until = async |connections| {
        while studio.stage.voice_stats(ADA).connections < connections {
            let _ = tokio::join!(operator.speak(&speech), tokio::time::sleep(Duration::from_millis(50)));
        }
    };
    studio.stage.deafen_voice(ADA, Deafness::UntilRejoin).unwrap();
    tokio::time::timeout(DEADLINE, talk_until(2)).await.unwrap();
    alert(&studio, "ada is deaf").await;
    studio.settle(HALL, &operator, 1).await;
    studio.rest().await;
    assert_eq!(studio.tell(&operator, "Ada, better?").await, ["ada: hello"]);
    alert(&studio, "ada hears its room again").await;

    studio.stage.deafen_voice(ADA, Deafness::ForGood).unwrap();
    tokio::time::timeout(DEADLINE, talk_until(4)).await.unwrap();
    studio.settle(HALL, &operator, 1).await;
    let is_deaf = until("it is deaf", async || studio.room(HALL).await["sessions"][0]["links"]["listening"] == false);
    tokio::select! { () = is_deaf => {}, () = talk_until(5) => panic!("it rejoined a fourth time") }
    assert_eq!(voice_command(&studio, &["say", "ada", "I can still speak."]).await.0, 0);
    assert_eq!(studio.stage.voice_stats(ADA).connections, 4);
}

#[tokio::test]
async fn bad_frames_are_dropped_alone_and_churn_is_counted() {
    let (studio, operator) = alone_with_ada().await;
    studio
        .stage
        .impair_voice(OPERATOR, Impairment { corrupt_every: 3, pad_every: 2, ..Impairment::default() })
        .unwrap();
    let asked = studio.utter(&operator, 2500, "Ada, is this line bad?").await;
    assert_eq!(studio.reason(asked, "ada").await, "name");
    alert(&studio, "ada could not decrypt").await;
    assert!(studio.process().metric(r#"greenroom_voice_frames_total{bot="ada",result="bad"}"#).await > Some(20.0));
    assert_eq!(studio.stage.voice_stats(ADA).connections, 1);
}

#[tokio::test]
async fn a_dead_speech_service_costs_an_alert_and_the_reply_still_arrives() {
    let (mut studio, operator) = in_the_hall(hall_with(json!({ "echo": null }))).await;
    studio.speech.fail(false, true);
    assert_eq!(studio.tell(&operator, "Ada, can you speak?").await, NOTHING);
    assert_eq!(echoes(&studio, HALL), ["ada: hello"]);
    alert(&studio, "speech.tts.hum failed").await;

    studio.speech.fail(true, false);
    let unheard = studio.utter(&operator, 500, "").await;
    assert_eq!(studio.reason(unheard, "ada").await, "not_transcribed");
    alert(&studio, "speech.stt[0] failed").await;

    let spare = Speech::start().await;
    let route = |url: &str| json!({ "provider": "openai", "url": url, "model": "mock" });
    let routes = json!([route(&studio.speech.url), route(&spare.url)]);
    studio.reconfigure(json!({ "speech": { "stt": routes } })).await;
    spare.will_hear("Bram, can you hear?");
    assert_eq!(studio.tell(&operator, "").await, ["bram: hello"]);
    assert_eq!([ADA, BRAM].map(|bot| studio.stage.voice_stats(bot).connections), [1, 1]);
}

#[tokio::test]
async fn an_auditor_tells_when_what_was_heard_is_not_what_was_meant() {
    let (mut studio, operator) = in_the_hall(json!({})).await;
    studio.reconfigure(hall_with(json!({ "auditor": "bram" }))).await;
    studio.stage.wait_until(DEADLINE, |stage| stage.voice_stats(BRAM).connections == 2).await.unwrap();
    studio.settle(HALL, &operator, 2).await;
    let audits = async |result: &str| {
        studio.process().metric(&format!(r#"greenroom_voice_audits_total{{bot="ada",result="{result}"}}"#)).await
    };
    studio.speech.babble_in_place_of_humming();
    for (heard, result) in [("the train leaves at 9", "match"), ("something else entirely", "mismatch")] {
        studio.speech.will_hear(heard);
        assert_eq!(voice_command(&studio, &["say", "ada", "The train leaves at nine."]).await.0, 0);
        until("it is audited", async || audits(result).await == Some(1.0)).await;
    }
    alert(&studio, "made out 0% of the words").await;
    assert_eq!(studio.tell(&operator, "Bram, are you there?").await, NOTHING);
}

#[tokio::test]
async fn each_voice_actor_is_killed_and_the_next_question_is_answered() {
    let (studio, operator) = in_the_hall(json!({})).await;
    for (kind, name, connections) in
        [("room", "hall", 1), ("rooms", "rooms", 1), ("voice", "ada", 2), ("gateway", "ada", 3)]
    {
        assert!(studio.process().kill_actor(kind, name).await, "{kind}");
        until("the restart shows", async || restarts(&studio, kind, name).await >= Some(1.0)).await;
        rejoins(&studio, &operator, 2, connections).await;
        assert_eq!(studio.tell(&operator, "Ada, still there?").await, ["ada: hello"], "{kind}");
    }
    assert_eq!(studio.stage.voice_stats(BRAM).connections, 1);
}

#[tokio::test]
async fn a_reply_cut_off_by_a_crash_is_finished_in_text_and_not_spoken_twice() {
    let (mut studio, operator) = in_the_hall(json!({})).await;
    studio.model.always(held_halfway());
    studio.utter(&operator, 500, "Ada, go on.").await;
    studio.hears_bot(&operator, 5).await;
    studio.crash().await;
    studio.model.open("go");
    studio.start().await;
    studio.rest().await;
    assert_eq!(echoes(&studio, STUDY), ["ada: First part. Second part."]);
    assert_eq!(studio.speech.lines(), ["ada: First part."]);
}
