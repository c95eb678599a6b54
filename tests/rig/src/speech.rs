//! OpenAI-compatible speech services that answer at once. They hear what they are told to, and hum what they are given.

use std::{collections::VecDeque, f32::consts::TAU, time::Duration};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
    routing::post,
    serve::ListenerExt,
};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::DEADLINE;

/// Not the rate of a call, so that a wrong conversion shows.
const HUM_RATE: u32 = 24_000;
pub const HUM_PER_WORD: Duration = Duration::from_millis(200);
pub const HUM_HZ: f32 = 300.0;

#[derive(Clone)]
pub struct Speech {
    pub url: String,
    state: watch::Sender<Traffic>,
}

#[derive(Default)]
struct Traffic {
    transcripts: VecDeque<String>,
    uploads: Vec<Duration>,
    lines: Vec<String>,
    is_deaf: bool,
    is_mute: bool,
    babbles: bool,
}

impl Speech {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let speech = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), state: Default::default() };
        let routes = Router::new()
            .route("/v1/audio/transcriptions", post(transcribe).layer(DefaultBodyLimit::disable()))
            .route("/v1/audio/speech", post(synthesize))
            .with_state(speech.clone());
        let listener = listener.tap_io(|connection| connection.set_nodelay(true).unwrap());
        tokio::spawn(axum::serve(listener, routes).into_future());
        speech
    }

    /// For the next request that has none yet. Without one, it hears nothing.
    pub fn will_hear(&self, text: &str) {
        self.state.send_modify(|traffic| traffic.transcripts.push_back(text.into()));
    }

    pub fn fail(&self, transcription: bool, synthesis: bool) {
        self.state.send_modify(|traffic| (traffic.is_deaf, traffic.is_mute) = (transcription, synthesis));
    }

    /// For an auditor, which would take a hum for noise.
    pub fn babble_in_place_of_humming(&self) {
        self.state.send_modify(|traffic| traffic.babbles = true);
    }

    /// About how long each piece of audio was that it has been sent.
    pub fn uploads(&self) -> Vec<Duration> {
        self.state.borrow().uploads.clone()
    }

    /// What it has been asked to say, each as "voice: text".
    pub fn lines(&self) -> Vec<String> {
        self.state.borrow().lines.clone()
    }

    pub async fn transcribed(&self, times: usize) {
        let mut state = self.state.subscribe();
        let reached = state.wait_for(|traffic| traffic.uploads.len() >= times);
        tokio::time::timeout(DEADLINE, reached).await.expect("something is transcribed").unwrap();
    }
}

/// Something that passes for speech, at 48 kHz: a buzz with a wandering pitch, in syllables.
pub fn babble(length: Duration) -> Vec<f32> {
    let mut phase = 0.0;
    let sample = |index: u32| {
        let time = index as f32 / 48_000.0;
        phase = (phase + (140.0 + 25.0 * (TAU * 2.3 * time).sin()) / 48_000.0) % 1.0;
        let buzz: f32 = (1..=8u8).map(f32::from).map(|harmonic| (TAU * harmonic * phase).sin() / harmonic.sqrt()).sum();
        0.07 * buzz * (0.6 - 0.4 * (TAU * 4.0 * time + 1.0).cos())
    };
    (0..48 * length.as_millis() as u32).map(sample).collect()
}

/// Mono and 16-bit.
pub fn wav(rate: u32, samples: &[f32]) -> Vec<u8> {
    let data: Vec<u8> = samples.iter().flat_map(|sample| ((sample * 32_767.0) as i16).to_le_bytes()).collect();
    let format = [16, 0x1_0001, rate, rate * 2, 0x10_0002].map(u32::to_le_bytes).concat();
    let (size, whole) = (data.len() as u32, data.len() as u32 + 36);
    [&b"RIFF"[..], &whole.to_le_bytes(), b"WAVEfmt ", &format, b"data", &size.to_le_bytes(), &data].concat()
}

async fn transcribe(State(speech): State<Speech>, form: Bytes) -> Result<Json<Value>, StatusCode> {
    let mut heard = Err(StatusCode::SERVICE_UNAVAILABLE);
    speech.state.send_modify(|traffic| {
        // 16 kHz and 16 bits.
        traffic.uploads.push(Duration::from_millis(form.len() as u64 / 32));
        if !traffic.is_deaf {
            heard = Ok(Json(json!({ "text": traffic.transcripts.pop_front().unwrap_or_default() })));
        }
    });
    heard
}

async fn synthesize(State(speech): State<Speech>, Json(request): Json<Value>) -> Result<Vec<u8>, StatusCode> {
    if speech.state.borrow().is_mute {
        return Err(StatusCode::SERVICE_UNAVAILABLE);
    }
    let (voice, text) = (request["voice"].as_str().unwrap(), request["input"].as_str().unwrap());
    speech.state.send_modify(|traffic| traffic.lines.push(format!("{voice}: {text}")));
    let length = HUM_PER_WORD * text.split_whitespace().count() as u32;
    if speech.state.borrow().babbles {
        return Ok(wav(48_000, &babble(length)));
    }
    let samples = length.as_millis() as usize * HUM_RATE as usize / 1000;
    let period = HUM_RATE as usize / HUM_HZ as usize;
    let wave: Vec<f32> = (0..period).map(|index| 0.3 * (TAU * index as f32 / period as f32).sin()).collect();
    Ok(wav(HUM_RATE, &wave.repeat(samples / period)))
}
