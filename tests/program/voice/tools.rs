//! `rehearse --speak` and `voice calibrate`.

use super::*;

async fn one_room() -> Studio {
    Studio::prepare(BINARY, json!({ "channels": { "booth": null } })).await
}

#[tokio::test]
async fn a_rehearsal_plays_a_file_shows_what_happened_and_records_the_answer() {
    let studio = one_room().await;
    let at_16_khz: Vec<f32> = speech_of(800).into_iter().step_by(3).collect();
    studio.save("in.wav", wav(16_000, &at_16_khz));
    studio.speech.will_hear("Ada, count to five.");
    studio.model.always([text("One two three four five.")]);
    let (code, shown, errors) = studio.program.output(&["rehearse", "--speak", "in.wav", "--record", "out.wav"]).await;
    assert_eq!(code, 0, "{shown}{errors}");
    for line in [
        "Operator, aloud: Ada, count to five.",
        "Bram stays silent",
        "Ada in #study: One two three four five.",
        "Ada, aloud: One two three four five.",
    ] {
        assert!(shown.contains(line), "{shown}");
    }
    let recording = std::fs::read(studio.path("out.wav")).unwrap();
    assert_eq!(recording[8..36], wav(48_000, &[])[8..36]);
    let is_loud = |frame: &&[u8]| frame.chunks(2).any(|sample| i16::from_le_bytes([sample[0], sample[1]]) > 3000);
    let loud_frames = recording[44..].chunks(1920).filter(is_loud).count();
    assert!((45..=56).contains(&loud_frames), "{loud_frames}");
}

#[tokio::test]
async fn a_rehearsal_names_what_keeps_it_from_speaking() {
    let (studio, plain) = (one_room().await, Rig::prepare(BINARY, json!({})).await);
    studio.speech.fail(true, false);
    for (rig, file, cause) in [
        (&*studio, b"{\"text\": \"hello\"}".to_vec(), "cannot read audio from in.wav"),
        (&*studio, wav(48_000, &speech_of(500)), "speech.stt[0] failed"),
        (&plain, wav(48_000, &speech_of(500)), "mode: voice"),
    ] {
        rig.save("in.wav", file);
        let (code, shown, errors) = rig.program.output(&["rehearse", "--speak", "in.wav"]).await;
        assert!(code == 1 && format!("{shown}{errors}").contains(cause), "{shown}{errors}");
    }
}

#[tokio::test]
async fn the_repositorys_voice_fleet_is_valid() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fleet.voice.yaml");
    let (code, said, errors) = Program::new(BINARY).output(&["check", "-c", file]).await;
    assert!(code == 0 && said.contains("2 bots"), "{said}{errors}");
}

#[tokio::test]
async fn calibration_teaches_a_running_fleet_how_a_name_is_misheard() {
    let (studio, operator) = in_the_hall(json!({})).await;
    assert_eq!(studio.tell(&operator, "Quillon, what time is it?").await, NOTHING);
    for heard in ["Quillon, what time is it?", "Hey Ada, tell me a story.", "What do you think, then?"] {
        studio.speech.will_hear(heard);
    }
    let (code, said) = voice_command(&studio, &["calibrate", "ada"]).await;
    assert!(code == 0 && said.contains("wakes it already") && said.contains("Added 1 mishearing"), "{said}");
    studio.process().logged(|entry| entry["message"] == "reloaded").await;
    assert_eq!(studio.tell(&operator, "Quillon, what time is it?").await, ["ada: hello"]);
}
