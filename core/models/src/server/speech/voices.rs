//! Text to speech from a server: OpenAI's API, and Piper's.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use async_trait::async_trait;
use greenroom_domain::{ports::ModelError, spec::SpeechServer};
use serde_json::{Map, Value, json};

use super::{Answer, Endpoint, Failure, ask, is_wrong_path, refuses_format};
use crate::{
    http::Http,
    speech::{MAX_AUDIO_BYTES, Reader, Recording},
};

/// OpenAI's API demands a voice, and servers that copy it know this one.
const DEFAULT_VOICE: &str = "alloy";
/// Of OpenAI's `pcm` format.
const PCM_RATE: u32 = 24_000;
const MAX_LIST_BYTES: usize = 8 << 20;

pub(crate) struct ServedVoice {
    endpoint: Endpoint,
    refuses_wav: AtomicBool,
}

impl ServedVoice {
    pub(crate) fn new(http: &Http, server: &SpeechServer) -> Result<Self, ModelError> {
        let endpoint = Endpoint::new(http, &server.url, &["audio", "speech"], &server.model, server.key.as_ref())?;
        Ok(Self { endpoint, refuses_wav: AtomicBool::new(false) })
    }
}

#[async_trait]
impl Reader for ServedVoice {
    fn name(&self) -> String {
        self.endpoint.name()
    }

    async fn read(&self, line: &str, voice: Option<&str>) -> Result<Recording, ModelError> {
        let (model, voice) = (&self.endpoint.server.model, voice.unwrap_or(DEFAULT_VOICE));
        let send = |format: &str| {
            let body = json!({ "model": model, "input": line, "voice": voice, "response_format": format });
            ask(self.endpoint.post().json(&body), MAX_AUDIO_BYTES)
        };
        let mut outcome = send(if self.refuses_wav.load(Relaxed) { "mp3" } else { "wav" }).await;
        if outcome.as_ref().is_err_and(|failure| refuses_format(failure, "wav")) {
            outcome = send("mp3").await;
            self.refuses_wav.store(outcome.is_ok(), Relaxed);
        }
        recording(&self.endpoint, outcome)
    }
}

pub(crate) struct PiperServer {
    endpoint: Endpoint,
    /// Where older versions take text.
    root: Endpoint,
    list: Endpoint,
}

impl PiperServer {
    pub(crate) fn new(http: &Http, url: &str) -> Result<Self, ModelError> {
        let endpoint = |path| Endpoint::new(http, url.trim_end_matches("/synthesize"), &[path], "", None);
        Ok(Self { endpoint: endpoint("synthesize")?, root: endpoint("")?, list: endpoint("voices")? })
    }
}

#[async_trait]
impl Reader for PiperServer {
    fn name(&self) -> String {
        self.endpoint.name()
    }

    async fn read(&self, line: &str, voice: Option<&str>) -> Result<Recording, ModelError> {
        let body = voice.map_or_else(|| json!({ "text": line }), |voice| json!({ "text": line, "voice": voice }));
        let mut outcome = ask(self.endpoint.post().json(&body), MAX_AUDIO_BYTES).await;
        if outcome.as_ref().is_err_and(is_wrong_path) {
            outcome = ask(self.root.post().json(&body), MAX_AUDIO_BYTES).await;
        }
        recording(&self.endpoint, outcome)
    }

    async fn check_voice(&self, voice: &str) -> Result<(), ModelError> {
        let answer = ask(self.list.client.get(self.list.server.url.clone()), MAX_LIST_BYTES).await;
        let list = answer.ok().and_then(|answer| serde_json::from_slice::<Map<String, Value>>(&answer.body).ok());
        // It lists a voice without any of the letters of ".onnx.json" that end its name.
        let listed_as = voice.trim_end_matches(|it| ".onnx.json".contains(it));
        let Some(list) = list.filter(|list| !list.contains_key(voice) && !list.contains_key(listed_as)) else {
            return Ok(());
        };
        let known = self.list.server.quote(&list.keys().map(String::as_str).collect::<Vec<_>>().join(", "));
        Err(ModelError::Refused(format!("{} lacks `{voice}`; set `voice` to one of: {known}", self.list.name())))
    }
}

fn recording(endpoint: &Endpoint, outcome: Result<Answer, Failure>) -> Result<Recording, ModelError> {
    let answer = outcome.map_err(|failure| endpoint.explain(failure))?;
    if answer.body.starts_with(b"{") && serde_json::from_slice::<Value>(&answer.body).is_ok() {
        let body = String::from_utf8_lossy(&answer.body).into_owned();
        return Err(endpoint.explain(Failure::Reported { body, after_text: false }));
    }
    let kind = answer.header("content-type");
    let stated = kind.split(';').find_map(|part| part.trim().strip_prefix("rate=")?.parse().ok());
    Ok(Recording { raw_rate: kind.starts_with("audio/pcm").then(|| stated.unwrap_or(PCM_RATE)), bytes: answer.body })
}
