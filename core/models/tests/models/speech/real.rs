//! Real voices speak, and whisper-tiny listens. `piper` (from `scripts/speech-tools.sh`) and `espeak-ng` must be on
//! PATH, and the `fetch` example must have fetched the model and the voice; after that no network is needed.

use std::{env, net::TcpListener, process::Stdio, time::Duration};

use greenroom_domain::{ports::Transcript, spec::LocalSource};
use tokio::process::Command;

use super::*;

const VOICE: &str = "en_US-ljspeech-medium";
const SENTENCES: [&str; 3] = [
    "Good morning, how are you today?",
    "Please open the window and turn off the light.",
    "My brother is going to the market to buy some apples.",
];

async fn whisper(language: Option<&str>) -> Arc<dyn Transcriber> {
    let source = LocalSource::Hub { repo: "openai/whisper-tiny".into(), revision: None };
    transcriber(SttProvider::Local(source), language).await
}

/// With its noise off, so that it says a thing the same way in every run.
async fn piper() -> Arc<dyn Synthesizer> {
    let command = strings(&["piper", "--noise-scale", "0", "--noise-w-scale", "0"]);
    synthesizer(TtsProvider::Piper { command, voices: None, folder: env::temp_dir() }).await
}

async fn hear(ears: &dyn Transcriber, audio: Audio, names: &[&str]) -> Transcript {
    timeout(DEADLINE, ears.transcribe(Arc::new(audio), &strings(names))).await.unwrap().unwrap()
}

/// The smallest Whisper mishears, so one word in five may be wrong, missing or added.
#[track_caller]
fn check_words(heard: &Transcript, said: &str) {
    let words = |text: &str| -> Vec<String> {
        text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase).collect()
    };
    let (got, expected) = (words(&heard.text), words(said));
    let mut edits: Vec<_> = (0..=got.len()).collect();
    for word in &expected {
        let mut next = vec![edits[0] + 1];
        for (at, other) in got.iter().enumerate() {
            next.push((edits[at] + usize::from(word != other)).min(edits[at + 1] + 1).min(next[at] + 1));
        }
        edits = next;
    }
    assert!(edits[got.len()] <= expected.len().div_ceil(5) && heard.no_speech.unwrap() < 0.8, "{heard:?} for {said:?}");
}

#[tokio::test]
#[ignore = "needs Piper and whisper-tiny"]
async fn whisper_understands_piper_in_any_style() {
    let (speaker, ears) = (piper().await, whisper(None).await);
    for (sentence, (speed, pitch)) in SENTENCES.into_iter().zip([(1.0, 0.0), (1.25, 0.0), (0.9, -3.0)]) {
        let audio = say(&*speaker, sentence, &VoiceStyle { speed, pitch, ..voice(VOICE) }).await.unwrap();
        check_words(&hear(&*ears, audio, &["Ada", "Bram"]).await, sentence);
    }
}

#[tokio::test]
#[ignore = "needs Piper and whisper-tiny"]
async fn speech_longer_than_a_window_is_heard_whole() {
    let (speaker, mut long, mut said) = (piper().await, tone(48_000, 0), String::new());
    let days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
    let deeds = ["walked to the river", "read a book", "cooked dinner", "painted the door", "met a friend"];
    for (day, deed) in days.iter().cycle().zip(deeds.iter().cycle()).take(14) {
        let sentence = format!("On {day} we {deed}. ");
        long.samples.extend(say(&*speaker, &sentence, &voice(VOICE)).await.unwrap().samples);
        long.samples.extend([0.0; 36_000]);
        said += &sentence;
    }
    assert!(long.duration() > Duration::from_secs(32));
    check_words(&hear(&*whisper(Some("en")).await, long, &[]).await, &said);
}

#[tokio::test]
#[ignore = "needs espeak-ng and whisper-tiny"]
async fn whisper_understands_espeak_by_input_and_by_argument() {
    let ears = whisper(Some("en")).await;
    for arguments in [&["--stdout"][..], &["-w", "{output}", "{text}"]] {
        let words = [&["espeak-ng", "-v", "{voice}", "-s", "140"], arguments].concat();
        let speaker = synthesizer(command(&words, &env::temp_dir())).await;
        let audio = say(&*speaker, &format!("- {}", SENTENCES[0]), &voice("en-us")).await.unwrap();
        check_words(&hear(&*ears, audio, &[]).await, SENTENCES[0]);
    }
}

#[tokio::test]
#[ignore = "needs whisper-tiny"]
async fn noise_is_not_heard_as_a_name() {
    let mut state = 1u32;
    let noise = std::iter::repeat_with(|| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state as f32 / u32::MAX as f32 - 0.5) / 20.0
    });
    let noise = Audio { rate: 16_000, samples: noise.take(24_000).collect() };
    let heard = hear(&*whisper(Some("en")).await, noise, &["Ada", "Bram"]).await;
    assert!(heard.no_speech.unwrap() > 0.8 && !heard.text.contains("Ada") && !heard.text.contains("Bram"), "{heard:?}");
}

#[tokio::test]
#[ignore = "needs Piper and whisper-tiny"]
async fn pipers_own_server_speaks() {
    let model = Providers::new().unwrap().fetch_voice(VOICE).await.unwrap();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let folder = env::split_paths(&env::var_os("PATH").unwrap()).find(|folder| folder.join("piper").is_file());
    let mut server = Command::new(folder.expect("piper is not on PATH").join("python"))
        .args(["-m", "piper.http_server", "--host", "127.0.0.1", "--port", &port.to_string(), "--model"])
        .arg(model)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let speaker = synthesizer(TtsProvider::PiperServer { url: format!("http://127.0.0.1:{port}") }).await;
    let ready = async {
        while let Err(ModelError::Unavailable(_)) = speaker.probe(&voice(VOICE)).await {
            assert_eq!(server.try_wait().unwrap(), None, "no server; run scripts/speech-tools.sh");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    timeout(DEADLINE, ready).await.unwrap();
    speaker.probe(&voice(VOICE)).await.unwrap();
    assert!(speaker.probe(&voice("nobody")).await.unwrap_err().to_string().contains(VOICE));
    let audio = say(&*speaker, SENTENCES[1], &voice(VOICE)).await.unwrap();
    check_words(&hear(&*whisper(Some("en")).await, audio, &[]).await, SENTENCES[1]);
}
