//! Real Piper, Whisper and a real chat model, through the stage: who wakes, and where the time goes.

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use greenroom_domain::{
    ports::{SpeechProviders, Synthesizer},
    spec::{TtsProvider, TtsSpec, VoiceStyle},
};
use greenroom_models::Providers;
use greenroom_output::Redactor;
use greenroom_rig::*;
use serde_json::{Value, json};

use crate::{
    BINARY,
    report::{Target, judged, row},
};

/// Each line is the fleet's names, who is addressed or `-`, and the sentence. It is model-written, and none of it was
/// used to tune the router.
const CORPUS: &str = include_str!("waking.tsv");
const VOICES: [&str; 3] = ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"];
/// Each speaks in real time, so one alone would leave the processor idle.
const FLEETS_AT_ONCE: usize = 2;

/// For this long after a bare name, the next sentence would be taken for the rest of it.
const CALL_HOLDS: Duration = Duration::from_secs(5);

struct Trial {
    addressed: Option<String>,
    woken: Vec<String>,
    /// The names of the fleet that the transcript spells as the file does.
    spelled: Vec<String>,
}

pub async fn waking() {
    let (piper, mut lines) = (piper().await, Vec::new());
    for (line, voice) in CORPUS.lines().zip(VOICES.iter().cycle()) {
        let [names, addressed, sentence] = line.split('\t').collect::<Vec<_>>()[..] else { unreachable!("{line}") };
        lines.push((names, addressed, sentence, say(&*piper, voice, sentence).await));
    }
    let fleets = stream::iter(lines.chunk_by(|one, other| one.0 == other.0)).map(try_fleet);
    let trials: Vec<Trial> = fleets.buffer_unordered(FLEETS_AT_ONCE).concat().await;
    let addresses = trials.iter().filter(|trial| trial.addressed.is_some()).count();
    let rates = |woken: fn(&Trial) -> &[String]| {
        let right = trials.iter().filter(|it| it.addressed.is_some() && woken(it) == it.addressed.as_slice()).count();
        let wrong = trials.iter().filter(|it| woken(it).iter().any(|bot| Some(bot) != it.addressed.as_ref())).count();
        [(right, addresses), (wrong, trials.len())].map(|(part, of)| (part, of, 100.0 * part as f64 / of as f64))
    };
    let (ours, exact) = (rates(|trial| &trial.woken), rates(|trial| &trial.spelled));
    for (measure, (part, of, percent), target) in [
        ("Waking: the right bot alone", ours[0], judged("95%", ours[0].2 >= 95.0)),
        ("Waking: false wakes", ours[1], judged("1%", ours[1].2 <= 1.0)),
        ("Baseline, any exact name: the right bot alone", exact[0], String::new()),
        ("Baseline, any exact name: false wakes", exact[1], String::new()),
    ] {
        println!("| {measure} | {of} | {part} ({percent:.1}%) | | {target} |");
    }
}

async fn try_fleet(lines: &[(&str, &str, &str, Vec<f32>)]) -> Vec<Trial> {
    let names: Vec<String> = lines[0].0.split(',').map(str::to_lowercase).collect();
    let mut bots = json!({ "ada": null, "bram": null });
    for (name, (account, _)) in names.iter().zip(BOTS) {
        bots[name] = json!({ "token_env": token_env(account) });
    }
    let mut studio = Studio::prepare(BINARY, json!({ "speech": { "stt": [whisper()] }, "bots": bots })).await;
    studio.model.always([text("NO_REPLY")]);
    studio.start().await;
    let (operator, mut trials) = (studio.enter(HALL, OPERATOR, names.len()).await, Vec::new());
    for (_, addressed, sentence, speech) in lines {
        let before = studio.process().log().len();
        operator.speak(speech).await.unwrap();
        studio.rest().await;
        let log = studio.process().log().split_off(before);
        let answers = log.iter().filter(|entry| entry["message"] == "decided" && entry["verdict"] == "answer");
        let mut woken: Vec<String> = answers.map(|entry| entry["bot"].as_str().unwrap().into()).collect();
        // A long pause makes two utterances of one sentence.
        woken.dedup();
        let traffic = studio.process().api("/api/traffic").await;
        let heard = traffic["traffic"].as_array().unwrap().iter().map(|it| &it["message"]);
        let heard = heard.filter(|message| log.iter().any(|entry| entry["id"] == message["id"]));
        let mut heard: Vec<_> = heard.map(|message| message["text"].as_str().unwrap().to_lowercase()).collect();
        if heard.first().is_some_and(|last| last.split_whitespace().count() <= 3) && !woken.is_empty() {
            tokio::time::sleep(CALL_HOLDS).await;
        }
        heard.reverse();
        let heard = heard.join(" ");
        let is_spelled = |name: &&String| heard.split(|c: char| !c.is_alphabetic()).any(|word| word == *name);
        let addressed = (*addressed != "-").then(|| addressed.to_lowercase());
        if woken != addressed.as_slice() {
            eprintln!("  said {sentence:?}, heard {heard:?}, woke {woken:?}");
        }
        trials.push(Trial { addressed, woken, spelled: names.iter().filter(is_spelled).cloned().collect() });
    }
    trials
}

pub async fn steps() {
    const QUESTIONS: [&str; 5] = ["France", "Italy", "Japan", "Egypt", "Canada"];
    let piper = piper().await;
    let file = json!({
        "speech": { "stt": [whisper()], "tts": { "hum": null, "piper": { "provider": "piper" } } },
        "models": { "tiny": { "provider": "local", "model": "HuggingFaceTB/SmolLM2-360M-Instruct", "seed": 1 } },
        "defaults": { "model": "tiny", "voice": { "tts": "piper", "max_tokens": 30 } },
        "channels": { "hall": { "listen": "open_mic" } },
        "bots": { "ada": { "model_settings": null, "voice": { "voice": VOICES[0] } }, "bram": null },
    });
    let mut studio = Studio::prepare(BINARY, file).await;
    studio.start().await;
    let operator = studio.enter(HALL, OPERATOR, 1).await;
    let stage = |stage: &str| ("greenroom_turn_stage_seconds", format!(r#"{{bot="ada",stage="{stage}"}}"#));
    let service = |key: &str| ("greenroom_speech_seconds", format!(r#"{{service="{key}"}}"#));
    let steps = [
        ("Whisper, one utterance", service("speech.stt[0]")),
        ("SmolLM2-360M in process, to its first output", stage("first_output")),
        ("SmolLM2-360M in process, the whole reply", stage("model")),
        ("Piper, one sentence", service("speech.tts.piper")),
    ];
    let (mut totals, mut times, mut waits) = ([[0.0; 2]; 4], vec![Vec::new(); 4], Vec::new());
    for country in QUESTIONS {
        let before = operator.frames_heard();
        let question = say(&*piper, VOICES[1], &format!("What is the capital of {country}?")).await;
        let spoken = operator.speak(&question).await.unwrap();
        while studio.process().api("/api/idle").await["idle"] == false {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        waits.push(operator.heard()[before].at - spoken.last);
        for (step, (_, (metric, labels))) in steps.iter().enumerate() {
            let read = async |part: &str| studio.process().metric(&format!("{metric}_{part}{labels}")).await.unwrap();
            let now = [read("sum").await, read("count").await];
            let [sum, count] = std::mem::replace(&mut totals[step], now);
            times[step].push(Duration::from_secs_f64((now[0] - sum) / (now[1] - count)));
        }
    }
    steps.iter().zip(times).for_each(|((measure, _), times)| row(measure, times, Target::None));
    row("End of speech to first audio, with those and the 500 ms wait", waits, Target::None);
}

fn whisper() -> Value {
    let model = std::env::var("WHISPER").expect("WHISPER names a model; use `make bench`");
    json!({ "provider": "local", "model": model, "language": "en" })
}

async fn piper() -> Arc<dyn Synthesizer> {
    let provider = TtsProvider::Piper { command: vec!["piper".into()], voices: None, folder: ".".into() };
    Providers::new().unwrap().synthesizer(&TtsSpec { provider, timeout: DEADLINE }, &[]).await.unwrap()
}

async fn say(piper: &dyn Synthesizer, voice: &str, sentence: &str) -> Vec<f32> {
    let style = VoiceStyle { voice: Some(voice.into()), ..VoiceStyle::default() };
    piper.say(&Redactor::default().spoken(sentence), &style).await.unwrap().samples
}
