//! The `openai` provider of speech to text. It learns a server's ways from its answers.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use async_trait::async_trait;
use greenroom_audio::{encode_wav, resample};
use greenroom_domain::{
    Audio, HEARING_RATE,
    ports::{ModelError, Transcriber, Transcript},
    spec::SpeechServer,
};
use reqwest::{
    header::{CONTENT_TYPE, HeaderValue},
    multipart::{Form, Part},
};
use tokio::task::spawn_blocking;

use super::{
    Answer, Endpoint, Failure, ask, is_wrong_path, refuses_format,
    transcript::{self, NotSpeech},
};
use crate::{http::Http, speech::hint};

const MAX_ANSWER_BYTES: usize = 4 << 20;
/// The only format with an estimate that nothing was said.
const VERBOSE: &str = "verbose_json";
/// OpenAI refuses less than a tenth of a second.
const SHORTEST: usize = HEARING_RATE as usize / 5;

pub(crate) struct ServedTranscriber {
    /// OpenAI's path, then whisper.cpp's.
    endpoints: [Endpoint; 2],
    language: Option<String>,
    uses_second: AtomicBool,
    refuses_verbose: AtomicBool,
    is_whisper_cpp: AtomicBool,
}

impl ServedTranscriber {
    pub(crate) fn new(http: &Http, server: &SpeechServer, language: Option<String>) -> Result<Self, ModelError> {
        let endpoint = |base, path| Endpoint::new(http, base, path, &server.model, server.key.as_ref());
        let root = server.url.trim_end_matches("/v1").trim_end_matches("/inference");
        let endpoints = [endpoint(&server.url, &["audio", "transcriptions"])?, endpoint(root, &["inference"])?];
        let [uses_second, refuses_verbose, is_whisper_cpp] = Default::default();
        Ok(Self { endpoints, language, uses_second, refuses_verbose, is_whisper_cpp })
    }

    async fn hear(&self, wav: &[u8], prompt: Option<&str>) -> Result<Transcript, ModelError> {
        let first = usize::from(self.uses_second.load(Relaxed));
        let (mut endpoint, other) = (&self.endpoints[first], &self.endpoints[1 - first]);
        let mut outcome = self.post(endpoint, wav, prompt).await;
        if outcome.as_ref().is_err_and(is_wrong_path) {
            let second = self.post(other, wav, prompt).await;
            if !second.as_ref().is_err_and(is_wrong_path) {
                self.uses_second.store(first == 0, Relaxed);
                (endpoint, outcome) = (other, second);
            }
        }
        let body = outcome.map_err(|failure| endpoint.explain(failure))?.body;
        let broken = |what| ModelError::Broken(format!("{} sent {what}; check `url`", endpoint.name()));
        if body.len() > MAX_ANSWER_BYTES {
            return Err(broken(format!("over {} MiB", MAX_ANSWER_BYTES >> 20)));
        }
        transcript::read(&body).map_err(|fault| match fault {
            NotSpeech::Reported(body) => endpoint.explain(Failure::Reported { body, after_text: false }),
            NotSpeech::WebPage => broken("a web page, not a transcript".into()),
            NotSpeech::Other => broken("something that is no transcript".into()),
        })
    }

    /// Asks again if the answer shows that the request did not suit this server.
    async fn post(&self, endpoint: &Endpoint, wav: &[u8], prompt: Option<&str>) -> Result<Answer, Failure> {
        let (is_verbose, is_whisper_cpp) = (!self.refuses_verbose.load(Relaxed), self.is_whisper_cpp.load(Relaxed));
        let send = |is_verbose, is_whisper_cpp| {
            let form = self.form(&endpoint.server.model, wav, prompt, is_verbose, is_whisper_cpp);
            ask(endpoint.post().multipart(form), MAX_ANSWER_BYTES)
        };
        match send(is_verbose, is_whisper_cpp).await {
            Err(failure) if is_verbose && refuses_format(&failure, VERBOSE) => {
                self.refuses_verbose.store(true, Relaxed);
                send(false, is_whisper_cpp).await
            }
            Ok(answer) if !is_whisper_cpp && answer.header("server") == "whisper.cpp" => {
                self.is_whisper_cpp.store(true, Relaxed);
                if self.language.is_some() { Ok(answer) } else { send(is_verbose, true).await }
            }
            outcome => outcome,
        }
    }

    fn form(&self, model: &str, wav: &[u8], prompt: Option<&str>, is_verbose: bool, is_whisper_cpp: bool) -> Form {
        let (mut language, mut prompt) = (self.language.as_deref(), prompt);
        if is_whisper_cpp {
            // It assumes English, and some versions keep a field's value from the request before.
            (language, prompt) = (language.or(Some("auto")), prompt.or(Some("")));
        }
        let fields = [
            ("model", Some(model)),
            ("response_format", Some(if is_verbose { VERBOSE } else { "json" })),
            ("language", language),
            ("prompt", prompt),
            // They would cost a second run of its encoder.
            ("no_language_probabilities", is_whisper_cpp.then_some("true")),
        ];
        let given = fields.into_iter().filter_map(|(name, value)| Some((name, value?.to_owned())));
        let kind = [(CONTENT_TYPE, HeaderValue::from_static("audio/wav"))];
        let file = Part::bytes(wav.to_vec()).file_name("speech.wav").headers(kind.into_iter().collect());
        given.fold(Form::new(), |form, (name, value)| form.text(name, value)).part("file", file)
    }
}

#[async_trait]
impl Transcriber for ServedTranscriber {
    async fn probe(&self) -> Result<(), ModelError> {
        self.transcribe(Arc::new(Audio { rate: HEARING_RATE, samples: Vec::new() }), &[]).await.map(drop)
    }

    async fn transcribe(&self, audio: Arc<Audio>, names: &[String]) -> Result<Transcript, ModelError> {
        let encode = move || {
            let mut audio = resample(&audio, HEARING_RATE);
            audio.samples.resize(audio.samples.len().max(SHORTEST), 0.0);
            encode_wav(&audio)
        };
        let wav = spawn_blocking(encode).await.map_err(|crash| ModelError::Broken(crash.to_string()))?;
        let heard = self.hear(&wav, hint::prompt(names).as_deref()).await?;
        if hint::is_echo(&heard.text, names, heard.no_speech) { self.hear(&wav, None).await } else { Ok(heard) }
    }
}
