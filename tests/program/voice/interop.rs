//! Real speech, and a client that was not written here. `make test-interop` has fetched them.

use std::{process::Stdio, sync::Arc};

use greenroom_domain::{ports::SpeechProviders, spec::*};
use greenroom_models::Providers;
use greenroom_output::Redactor;
use greenroom_stage::Bot;
use tokio::io::AsyncWriteExt;

use super::*;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// With its noise off, so that it says a thing the same way in every run.
const STEADY_PIPER: [&str; 5] = ["piper", "--noise-scale", "0", "--noise-w-scale", "0"];

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn discord_py_speaks_over_dave_and_is_heard_and_answered() {
    const PIA: u64 = 400_000_000_000_000_001;
    let studio = studio(json!({ "defaults": { "allow": { "users": [PIA.to_string(), MEMBER.to_string()] } } })).await;
    studio.stage.add_bot(Bot::new(PIA, "Pia", "token-of-pia").posing_as_human()).unwrap();
    studio.stage.join(SERVER, PIA).unwrap();
    studio.save("speech.wav", wav(48_000, &speech_of(1200)));
    let witness = studio.enter(HALL, MEMBER, 2).await;

    let mut python =
        tokio::process::Command::new(std::env::var_os("GREENROOM_PYTHON").expect("GREENROOM_PYTHON is set"));
    python.arg(format!("{ROOT}/core/stage/interop/client.py"));
    python.args([studio.stage.api_url(), studio.stage.gateway_url(), "token-of-pia".into(), HALL.to_string()]);
    python.env("SSL_CERT_FILE", studio.path("stage.pem")).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut python = python.kill_on_drop(true).spawn().unwrap();
    studio.stage.wait_until(DEADLINE, |stage| stage.voice_group(HALL).contains(&PIA)).await.unwrap();
    studio.settle(HALL, &witness, 2).await;

    studio.speech.will_hear("Ada, can you hear me?");
    let line = format!("{}\n", studio.path("speech.wav").display());
    python.stdin.as_mut().unwrap().write_all(line.as_bytes()).await.unwrap();
    studio.model.asked(1).await;
    studio.rest().await;
    assert_eq!(studio.model.last_request().lines(), ["user| Pia: Ada, can you hear me?"]);
    assert!(
        matches!(studio.speech.uploads()[..], [length] if length.as_millis() >= 1100),
        "{:?}",
        studio.speech.uploads()
    );
    assert_eq!(voices(&witness), [PIA, ADA]);
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn real_models_hear_answer_speak_and_hear_again_and_the_recording_says_the_reply() {
    let (program, providers) = (Program::new(BINARY), Providers::new().unwrap());
    let (folder, file) = (program.folder.path(), crate::real_models::repeatable("fleet.voice.yaml"));
    let file = file.replace("360M-Instruct", "135M-Instruct").replace("max_tokens: 60", "max_tokens: 24");
    let file = file.replace("provider: piper", &format!("provider: piper, command: {}", json!(STEADY_PIPER)));
    std::fs::write(folder.join("fleet.yaml"), file + "listen: 127.0.0.1:0\n").unwrap();

    let style = VoiceStyle { voice: Some("en_GB-cori-high".into()), ..VoiceStyle::default() };
    let provider =
        TtsProvider::Piper { command: STEADY_PIPER.map(String::from).into(), voices: None, folder: folder.into() };
    let piper = providers.synthesizer(&TtsSpec { provider, timeout: DEADLINE }, style.voice.as_slice()).await.unwrap();
    for (name, question) in
        [("1.wav", "Hey Bram, what is the capital of France?"), ("2.wav", "And what is the capital of Italy?")]
    {
        let audio = piper.say(&Redactor::default().spoken(question), &style).await.unwrap();
        std::fs::write(folder.join(name), greenroom_audio::encode_wav(&audio)).unwrap();
    }
    let (code, shown, errors) =
        program.output(&["rehearse", "--speak", "1.wav", "--speak", "2.wav", "--record", "out.wav"]).await;
    let replies: Vec<&str> = shown.lines().filter_map(|line| line.strip_prefix("Bram, aloud: ")).collect();
    assert!(code == 0 && replies.len() == 2 && !shown.contains("Ada, aloud"), "{shown}{errors}");
    assert!(shown.contains("capital of France") && shown.contains("capital of Italy"), "{shown}");

    let source = LocalSource::Hub { repo: "openai/whisper-base".into(), revision: None };
    let spec = SttSpec { provider: SttProvider::Local(source), language: Some("en".into()), timeout: DEADLINE };
    let recording = greenroom_audio::decode(&std::fs::read(folder.join("out.wav")).unwrap(), DEADLINE * 4).unwrap();
    // The silences in which the operator spoke and the models worked say nothing.
    let frames = recording.samples.chunks(4800).filter(|tenth| tenth.iter().any(|sample| *sample != 0.0));
    let speech = greenroom_domain::Audio { rate: recording.rate, samples: frames.flatten().copied().collect() };
    let heard = providers.transcriber(&spec).await.unwrap().transcribe(Arc::new(speech), &[]).await.unwrap().text;
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    let (meant, heard) = (words(&replies.join(" ")), words(&heard));
    let found = meant.iter().filter(|word| heard.contains(word)).count();
    assert!(meant.len() >= 2 && found * 10 >= meant.len() * 8, "meant {meant:?}, heard {heard:?}");
}
