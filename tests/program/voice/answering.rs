//! From an utterance to a spoken reply.

use super::*;

#[tokio::test]
async fn the_named_bot_answers_aloud_once_and_every_link_shows() {
    let (studio, operator) = in_the_hall(json!({})).await;
    studio.model.always([text("Good evening. How are you?")]);
    assert_eq!(studio.tell(&operator, "Bram, good evening.").await, ["bram: Good evening.", "bram: How are you?"]);
    assert_eq!((voices(&operator), studio.speech.uploads().len()), (vec![BRAM], 1));
    assert_eq!(echoes(&studio, STUDY), ["bram: Good evening. How are you?"]);
    let request = studio.model.last_request();
    assert_eq!(
        (request.lines(), &request.0["max_tokens"]),
        (vec!["user| Operator: Bram, good evening.".into()], &json!(150))
    );

    let links = &studio.room(HALL).await["sessions"][1]["links"];
    assert!(links.as_object().unwrap().values().all(|holds| holds == true), "{links}");
    let (_, status, _) = studio.program.output(&["status"]).await;
    assert!(status.contains("✓joined ✓encrypted ✓heard ✓transcribed ·routed ·answered ·played ✓listening"), "{status}");
    let played = r#"greenroom_voice_link{bot="bram",room="hall",link="played"}"#;
    assert_eq!(studio.process().metric(played).await, Some(1.0));

    let aside = studio.utter(&operator, 500, "I wonder what is for dinner.").await;
    let (_, why, _) = studio.program.output(&["why", &aside.to_string()]).await;
    assert!(why.contains("not_addressed") && why.contains("voice calibrate ada"), "{why}");
    assert_eq!(studio.tell(&operator, "Ada, and you?").await.len(), 2);
    assert!(studio.model.last_request().lines()[0].contains("Bram: Good evening. How are you?"));
}

#[tokio::test]
async fn a_wake_variant_or_the_sound_of_a_name_wakes_its_bot() {
    let (studio, operator) = in_the_hall(json!({ "bots": { "ada": { "voice": { "wake": ["countess"] } } } })).await;
    assert_eq!(studio.tell(&operator, "Countess, what time is it?").await, ["ada: hello"]);
    assert_eq!(studio.tell(&operator, "Hey Brahm, what time is it?").await, ["bram: hello"]);
}

#[tokio::test]
async fn code_is_posted_and_never_spoken() {
    let (mut studio, operator) = in_the_hall(json!({})).await;
    let reply = "Ask <@300000000000000002> first.\n```sh\nrm -r /tmp/x\n```";
    studio.model.always([text(format!("<think>hidden</think>{reply}"))]);
    let spoken = ["ada: Ask Bram first.", "ada: The details are in the text."];
    assert_eq!(studio.tell(&operator, "Ada, how?").await, spoken);
    assert_eq!(echoes(&studio, STUDY), [format!("ada: {reply}")]);

    studio.reconfigure(hall_with(json!({ "echo": null }))).await;
    assert_eq!(studio.tell(&operator, "Ada, how again?").await, spoken);
    studio.model.always([text("Plain words.")]);
    studio.tell(&operator, "Ada, and in short?").await;
    assert_eq!(echoes(&studio, HALL), [format!("ada: {reply}")]);
    assert_eq!(studio.stage.voice_stats(ADA).connections, 1);
}

#[tokio::test]
async fn speed_and_pitch_reach_the_listener() {
    let style = json!({ "bots": { "bram": { "voice": { "pitch": 12 } } } });
    let (studio, operator) = in_the_hall(style).await;
    studio.model.always([text(sentence("One", 5))]);
    studio.tell(&operator, "Ada and Bram, sing.").await;
    for (bot, hertz) in [(ADA, HUM_HZ), (BRAM, HUM_HZ * 2.0)] {
        let sound: Vec<f32> = operator.heard_from(bot);
        let loud: Vec<&[f32]> = sound.chunks(960).filter(|frame| frame.iter().any(|it| it.abs() > 0.1)).collect();
        let rises = loud.concat().windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
        let (seconds, pitch) = (loud.len() as f32 / 50.0, rises as f32 * 50.0 / loud.len() as f32);
        assert!((seconds - 1.0).abs() < 0.1 && (pitch / hertz - 1.0).abs() < 0.1, "{seconds} s at {pitch} Hz");
    }
}

#[tokio::test]
async fn speech_uses_its_own_model_and_goes_ahead_of_text() {
    let (mut studio, operator) = in_the_hall(json!({ "models": { "mock": { "concurrency": 1 } } })).await;
    studio.model.script(|request| if request.ends_on("first") { held_halfway().into() } else { vec![text("hello")] });
    studio.say("Bram, first");
    studio.model.asked(1).await;
    let second = studio.stage.say(OPS, OPERATOR, "Bram, second").unwrap();
    let queued = |bot| format!(r#"greenroom_turn_stage_seconds_count{{bot="{bot}",stage="queue"}}"#);
    until("it waits for the model", async || studio.process().metric(&queued("bram")).await == Some(2.0)).await;
    studio.utter(&operator, 500, "Ada, third").await;
    // It asks for the model well before its speaker can finish another utterance.
    studio.utter(&operator, 500, "Um.").await;
    studio.model.open("go");
    studio.rest_after(second).await;
    assert_eq!(studio.model.askers(), ["bram", "ada", "bram"]);

    let fast = json!({ "provider": "openai", "url": studio.model.url, "model": "spare" });
    studio
        .reconfigure(json!({ "models": { "fast": fast }, "bots": { "ada": { "voice": { "model": "fast" } } } }))
        .await;
    studio.tell(&operator, "Ada, quickly").await;
    assert_eq!(studio.model.last_request().0["model"], "spare");
    studio.ask("Ada, slowly").await;
    assert_eq!(studio.model.last_request().0["model"], "mock");
}

#[tokio::test]
async fn a_voice_message_is_transcribed_once_and_only_for_those_allowed() {
    let studio = studio(json!({})).await;
    let note = || Draft::voice_message(wav(48_000, &speech_of(500)), Duration::from_millis(500));
    assert_eq!(studio.ask_as(LOBBY, STRANGER, note()).await, NOTHING);
    studio.speech.will_hear("Bram, is it raining?");
    assert_eq!(studio.ask(note()).await, ["bram: hello"]);
    studio.ask("Ada, what did I ask?").await;
    assert!(studio.model.last_request().lines()[0].contains("Operator: Bram, is it raining?"));

    let broken = studio.say(Draft::voice_message(*b"{\"text\":\"Ada, hi\"}", Duration::from_secs(1)));
    assert_eq!(studio.reason(broken, "ada").await, "not_transcribed");
    studio.ask("voice opt out").await;
    assert_eq!(studio.reason(studio.say(note()), "ada").await, "not_transcribed");
    assert_eq!(studio.speech.uploads().len(), 1);
}
