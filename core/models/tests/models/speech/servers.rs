use std::{collections::BTreeMap, convert::Infallible, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use futures::stream;
use greenroom_audio::{decode, encode_wav};
use greenroom_domain::{
    Secret,
    ports::ModelError::{Broken, Busy, Refused, Unavailable},
    spec::SpeechServer,
};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::*;
use crate::mock::{KEY, check_kind, listen};

#[derive(Clone)]
struct Request {
    path: String,
    key: String,
    /// Of a form or of JSON.
    fields: BTreeMap<String, String>,
    file: Vec<u8>,
}

impl Request {
    fn read(uri: &Uri, headers: &HeaderMap, body: &[u8]) -> Self {
        let header = |name| headers.get(name).map_or("", |value| value.to_str().unwrap());
        let (mut fields, mut file) = (serde_json::from_slice::<BTreeMap<_, _>>(body).unwrap_or_default(), Vec::new());
        if let Some((_, boundary)) = header("content-type").split_once("boundary=") {
            let text: String = body.iter().copied().map(char::from).collect();
            for (head, value) in text.split(&format!("\r\n--{boundary}")).filter_map(|it| it.split_once("\r\n\r\n")) {
                if head.contains("name=\"file\"; filename=\"speech.wav\"") {
                    file = value.chars().map(|it| it as u8).collect();
                } else {
                    fields.insert(head.split('"').nth(1).unwrap().into(), value.into());
                }
            }
        }
        Self { path: uri.path().into(), key: header("authorization").into(), fields, file }
    }

    fn get(&self, field: &str) -> &str {
        self.fields.get(field).map_or("-", String::as_str)
    }
}

type Seen = Arc<Mutex<Vec<Request>>>;

async fn serve<R: IntoResponse>(answer: impl Fn(&Request) -> R + Send + Sync + 'static) -> (SpeechServer, Seen) {
    let (seen, answer) = (Seen::default(), Arc::new(answer));
    let record = Arc::clone(&seen);
    let handle = move |uri: Uri, headers: HeaderMap, body: Bytes| {
        let request = Request::read(&uri, &headers, &body);
        record.lock().push(request.clone());
        std::future::ready(answer(&request).into_response())
    };
    let url = format!("{}/v1", listen(Router::new().fallback(handle)).await);
    (SpeechServer { url, model: "small".into(), key: Some(Secret::new(KEY)) }, seen)
}

fn column(seen: &Seen, field: &str) -> Vec<String> {
    seen.lock().iter().map(|request| request.get(field).to_owned()).collect()
}

fn endless() -> Response {
    Body::from_stream(stream::repeat(Ok::<_, Infallible>(Bytes::from(vec![b'a'; 1 << 16])))).into_response()
}

fn refusal(status: u16, body: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), body.to_owned()).into_response()
}

async fn hear(ears: &dyn Transcriber, names: &[&str]) -> Result<String, ModelError> {
    let heard = timeout(DEADLINE, ears.transcribe(Arc::new(tone(16_000, 300)), &strings(names))).await.unwrap();
    heard.map(|transcript| transcript.text)
}

#[tokio::test]
async fn a_transcription_sends_16_khz_wav_with_the_model_language_and_names() {
    let (server, seen) = serve(|_| Json(json!({ "text": " Hi.", "segments": [{ "no_speech_prob": 0.25 }] }))).await;
    let ears = transcriber(SttProvider::OpenAi(server), Some("de")).await;
    assert!(seen.lock().is_empty());
    let heard = ears.transcribe(Arc::new(tone(48_000, 500)), &strings(&["Ada", "Bram"])).await.unwrap();
    assert_eq!((heard.text.as_str(), heard.no_speech), ("Hi.", Some(0.25)));
    ears.probe().await.unwrap();

    let [request, probe] = &seen.lock()[..] else { panic!("not two requests") };
    for (request, samples) in [(request, 8000), (probe, 3200)] {
        assert_eq!((request.path.as_str(), &request.key), ("/v1/audio/transcriptions", &format!("Bearer {KEY}")));
        assert_eq!(["model", "language", "response_format"].map(|it| request.get(it)), ["small", "de", "verbose_json"]);
        let sent = decode(&request.file, DEADLINE).unwrap();
        assert_eq!((sent.rate, sent.samples.len()), (16_000, samples));
    }
    assert!(request.get("prompt").contains("Ada, Bram") && probe.get("prompt") == "-");
}

#[tokio::test]
async fn whisper_cpp_is_found_at_its_own_path_and_told_to_detect_the_language() {
    let (server, seen) = serve(|request| match request.path.as_str() {
        "/inference" => ([("server", "whisper.cpp"), ("content-type", "text/html")], " Hello.\n").into_response(),
        _ => refusal(404, "File Not Found"),
    })
    .await;
    let ears = transcriber(SttProvider::OpenAi(server), None).await;
    for _ in 0..2 {
        assert_eq!(hear(&*ears, &[]).await.unwrap(), "Hello.");
    }
    assert_eq!(column(&seen, "language"), ["-", "-", "auto", "auto"]);
}

#[tokio::test]
async fn a_model_without_verbose_json_is_asked_for_json_from_then_on() {
    let (server, seen) = serve(|request| match request.get("response_format") {
        "json" => refusal(200, r#"{"text": "Hello."}"#),
        _ => refusal(400, r#"{"error": {"message": "response_format 'verbose_json' is not compatible"}}"#),
    })
    .await;
    let ears = transcriber(SttProvider::OpenAi(server), None).await;
    for _ in 0..2 {
        assert_eq!(hear(&*ears, &[]).await.unwrap(), "Hello.");
    }
    assert_eq!(column(&seen, "response_format"), ["verbose_json", "json", "json"]);
}

#[tokio::test]
async fn an_echo_of_the_prompt_is_heard_again_without_it() {
    let (server, _) = serve(|request| request.fields.get("prompt").cloned().unwrap_or_else(|| "Hm.".into())).await;
    let ears = transcriber(SttProvider::OpenAi(server), None).await;
    assert_eq!(hear(&*ears, &["Ada", "Bram", "Mira"]).await.unwrap(), "Hm.");
}

#[tokio::test]
async fn a_failed_transcription_or_probe_names_its_cause() {
    async fn check(answer: fn() -> Response, kind: fn(String) -> ModelError, part: &str) {
        let ears = transcriber(SttProvider::OpenAi(serve(move |_| answer()).await.0), None).await;
        check_kind(&hear(&*ears, &[]).await.unwrap_err(), kind, part);
        check_kind(&ears.probe().await.unwrap_err(), kind, part);
    }
    check(|| refusal(200, "<html><body>Sign in</body></html>"), Broken, "a web page").await;
    check(|| refusal(200, r#"{"status": "ok"}"#), Broken, "no transcript").await;
    check(|| refusal(200, r#"{"error": "failed to read WAV file"}"#), Unavailable, "failed to read WAV").await;
    check(|| refusal(404, r#"{"detail": "Model 'small' is not installed"}"#), Refused, "install the `model`").await;
    check(|| refusal(404, "<h1>Not Found</h1>"), Refused, "transcriptions answered 404 with a web page").await;
    check(|| refusal(400, &format!("bad request from {KEY}")), Refused, "from [secret]").await;
    check(|| refusal(401, KEY), Refused, "`key_env`").await;
    check(|| refusal(503, "loading"), Unavailable, "loading").await;
    check(endless, Broken, "over 4 MiB").await;

    let (server, _) = serve(|_| (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "7")])).await;
    let error = hear(&*transcriber(SttProvider::OpenAi(server), None).await, &[]).await.unwrap_err();
    assert!(matches!(error, Busy { retry_after, .. } if retry_after == Duration::from_secs(7)), "{error:?}");
}

#[tokio::test]
async fn speech_is_trimmed_restyled_and_brought_to_48_khz_from_its_true_rate() {
    let (server, seen) = serve(|_| {
        let samples = [vec![0.0; 11_025], tone(22_050, 400).samples].concat();
        let mut streamed = encode_wav(&Audio { rate: 22_050, samples });
        streamed[40..44].fill(0xff);
        streamed
    })
    .await;
    let speaker = synthesizer(TtsProvider::OpenAi(server)).await;
    check_tone(&say(&*speaker, "Hello,\nyou.", &voice("af_heart")).await.unwrap(), 410, 200.0);
    check_tone(&say(&*speaker, "Hi.", &VoiceStyle { voice: None, speed: 2.0, pitch: 12.0 }).await.unwrap(), 205, 400.0);
    assert_eq!(say(&*speaker, "… !", &voice("af_heart")).await.unwrap().samples, [0f32; 0]);

    let expected = json!({ "model": "small", "input": "Hello, you.", "voice": "af_heart", "response_format": "wav" });
    let first = seen.lock()[0].clone();
    assert_eq!((first.path.as_str(), json!(first.fields)), ("/v1/audio/speech", expected));
    assert_eq!(column(&seen, "voice"), ["af_heart", "alloy"]);
}

#[tokio::test]
async fn a_server_without_wav_may_send_something_else() {
    let (server, seen) = serve(|request| match request.get("response_format") {
        "wav" => refusal(422, "response_format must be mp3 or pcm"),
        _ => ([("content-type", "audio/pcm")], encode_wav(&tone(24_000, 300)).split_off(44)).into_response(),
    })
    .await;
    let speaker = synthesizer(TtsProvider::OpenAi(server)).await;
    speaker.probe(&voice("a")).await.unwrap();
    check_tone(&say(&*speaker, "Hi.", &voice("a")).await.unwrap(), 300, 200.0);
    assert_eq!(column(&seen, "response_format"), ["wav", "mp3", "mp3"]);
}

#[tokio::test]
async fn what_is_no_speech_is_never_played() {
    async fn check(answer: fn() -> Response, kind: fn(String) -> ModelError, part: &str) {
        let speaker = synthesizer(TtsProvider::OpenAi(serve(move |_| answer()).await.0)).await;
        check_kind(&say(&*speaker, "Hi.", &voice("a")).await.unwrap_err(), kind, part);
    }
    check(|| refusal(200, r#"{"error": {"message": "out of memory"}}"#), Unavailable, "out of memory").await;
    check(|| refusal(200, "<html>"), Broken, "a web page, not audio").await;
    check(|| refusal(200, ""), Broken, "it is empty").await;
    check(|| refusal(400, r#"{"detail": "Voice 'a' not found"}"#), Refused, "Voice 'a' not found").await;
    check(|| encode_wav(&Audio { rate: 8000, samples: vec![0.0; 80] }).into_response(), Broken, "only silence").await;
    check(endless, Broken, "over 32 MiB").await;
}

#[tokio::test]
async fn pipers_server_is_asked_at_either_path_and_its_probe_knows_its_voices() {
    for path in ["/synthesize", "/"] {
        let (server, seen) = serve(move |request| match request.path.as_str() {
            "/voices" => Json::<Value>(json!({ "joh": {}, "amy": {} })).into_response(),
            asked if asked == path => encode_wav(&tone(16_000, 300)).into_response(),
            _ => refusal(404, "<h1>Not Found</h1>"),
        })
        .await;
        let speaker = synthesizer(TtsProvider::PiperServer { url: server.url.replace("/v1", "") }).await;
        check_tone(&say(&*speaker, "Hi.", &voice("amy")).await.unwrap(), 300, 200.0);
        assert_eq!(json!(seen.lock().last().unwrap().fields), json!({ "text": "Hi.", "voice": "amy" }));
        speaker.probe(&voice("john")).await.unwrap();
        check_kind(&speaker.probe(&voice("bob")).await.unwrap_err(), Refused, "lacks `bob`");
    }
}
