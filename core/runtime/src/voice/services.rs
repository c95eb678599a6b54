//! A generation's speech services: the routes to a transcript, and each bot's voice.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::future::join_all;
use greenroom_config::{Diagnostic, Loaded};
use greenroom_domain::{
    Audio, SpokenForm,
    ports::{ModelError, Shaper, SpeechProviders, Synthesizer, Transcriber, Transcript},
    spec::{Fleet, SttSpec, TtsSpec, VoiceStyle},
};
use greenroom_output::Redactor;
use greenroom_turn::Breaker;
use tokio::time::{Instant, timeout};

use crate::{shared::Shared, watchdogs::Concern};

#[derive(Default)]
pub struct Services {
    routes: Vec<Route>,
    tts: BTreeMap<String, Tts>,
}

#[derive(Clone)]
struct Route {
    spec: SttSpec,
    transcriber: Arc<dyn Transcriber>,
    breaker: Arc<Breaker>,
}

#[derive(Clone)]
struct Tts {
    spec: TtsSpec,
    voices: Vec<String>,
    synthesizer: Arc<dyn Synthesizer>,
}

/// All that one reply needs in order to be spoken. It comes from one generation.
pub struct Voice {
    pub(super) shared: Arc<Shared>,
    pub(super) subject: String,
    pub(super) synthesizer: Arc<dyn Synthesizer>,
    pub(super) limit: Duration,
    pub(super) style: VoiceStyle,
    /// Makes a new run through the bot's speech plugins.
    pub shaper: Box<dyn Fn() -> Box<dyn Shaper> + Send + Sync>,
    pub redactor: Redactor,
}

impl Voice {
    pub async fn say(&self, text: &SpokenForm) -> Result<Audio, String> {
        let began = Instant::now();
        let said = within(self.limit, self.synthesizer.say(text, &self.style)).await;
        metrics::histogram!("greenroom_speech_seconds", "service" => self.subject.clone()).record(began.elapsed());
        let said = said.map_err(|cause| format!("{} failed: {cause}", self.subject));
        self.shared.watchdogs.observe(Concern::Speech, &self.subject, said.as_ref().err().cloned());
        said
    }
}

impl Services {
    /// Whatever is unchanged since `running` is carried over.
    pub async fn open(
        providers: &dyn SpeechProviders,
        fleet: &Fleet,
        loaded: &Loaded,
        running: Option<&Self>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (mut opened, mut errors) = (Self::default(), Vec::new());
        for (index, spec) in fleet.speech.stt.iter().enumerate() {
            let route = match running.and_then(|running| running.routes.iter().find(|route| route.spec == *spec)) {
                Some(same) => Ok(same.clone()),
                None => (providers.transcriber(spec).await).map(|transcriber| Route {
                    spec: spec.clone(),
                    transcriber,
                    breaker: Arc::default(),
                }),
            };
            match route {
                Ok(route) => opened.routes.push(route),
                Err(error) => errors.push(loaded.speech_error(&stt_key(index), &error.to_string())),
            }
        }
        for (name, spec) in &fleet.speech.tts {
            let mut voices: Vec<String> = styles(fleet, name).filter_map(|style| style.voice.clone()).collect();
            voices.sort_unstable();
            voices.dedup();
            let known = running.and_then(|running| running.tts.get(name));
            let tts = match known.filter(|known| known.spec == *spec && known.voices == voices) {
                Some(same) => Ok(same.clone()),
                None => (providers.synthesizer(spec, &voices).await).map(|synthesizer| Tts {
                    spec: spec.clone(),
                    voices,
                    synthesizer,
                }),
            };
            match tts {
                Ok(tts) => opened.tts.extend([(name.clone(), tts)]),
                Err(error) => errors.push(loaded.speech_error(&tts_key(name), &error.to_string())),
            }
        }
        if errors.is_empty() { Ok(opened) } else { Err(errors) }
    }

    /// Tries each route in the file's order, but for those that keep failing.
    pub async fn transcribe(&self, shared: &Shared, audio: Arc<Audio>, names: &[String]) -> Result<Transcript, String> {
        let mut last_failure = "`speech.stt` has no route".to_owned();
        for (index, Route { spec, transcriber, breaker }) in self.routes.iter().enumerate() {
            let (began, subject) = (Instant::now(), stt_key(index));
            if let Err(cause) = breaker.admit(began) {
                last_failure = cause;
                continue;
            }
            // The timeout is for an utterance, and a voice message may be as long as several.
            let limit = spec.timeout.mul_f32((audio.duration().as_secs_f32() / 30.0).max(1.0));
            let heard = within(limit, transcriber.transcribe(audio.clone(), names)).await;
            metrics::histogram!("greenroom_speech_seconds", "service" => subject.clone()).record(began.elapsed());
            let heard = heard.map_err(|cause| format!("{subject} failed: {cause}"));
            breaker.record(heard.as_ref().err().map(String::as_str), Instant::now());
            shared.watchdogs.observe(Concern::Speech, &subject, heard.as_ref().err().cloned());
            match heard {
                Ok(transcript) => return Ok(transcript),
                Err(cause) => last_failure = cause,
            }
        }
        Err(last_failure)
    }

    /// With the name that it goes by in alerts, and its timeout.
    pub fn synthesizer(&self, name: &str) -> Option<(String, Arc<dyn Synthesizer>, Duration)> {
        self.tts.get(name).map(|tts| (tts_key(name), tts.synthesizer.clone(), tts.spec.timeout))
    }

    pub fn has(&self, subject: &str) -> bool {
        (0..self.routes.len()).map(stt_key).chain(self.tts.keys().map(|name| tts_key(name))).any(|key| key == subject)
    }

    /// Each service that is in use, with its trouble.
    pub async fn probe(&self, fleet: &Fleet) -> Vec<(String, Option<String>)> {
        let mut probes = Vec::new();
        for (index, route) in self.routes.iter().enumerate() {
            probes.push((stt_key(index), within(route.spec.timeout, route.transcriber.probe())));
        }
        for (name, tts) in &self.tts {
            let probe = styles(fleet, name).next().map(|style| within(tts.spec.timeout, tts.synthesizer.probe(style)));
            probes.extend(probe.map(|probe| (tts_key(name), probe)));
        }
        let (keys, probes): (Vec<_>, Vec<_>) = probes.into_iter().unzip();
        keys.into_iter().zip(join_all(probes).await.into_iter().map(Result::err)).collect()
    }
}

fn styles<'a>(fleet: &'a Fleet, tts: &'a str) -> impl Iterator<Item = &'a VoiceStyle> {
    let voices = fleet.bots.iter().filter_map(|bot| bot.voice.as_ref());
    voices.filter(move |voice| voice.tts.as_deref() == Some(tts)).map(|voice| &voice.style)
}

fn stt_key(index: usize) -> String {
    format!("speech.stt[{index}]")
}

fn tts_key(name: &str) -> String {
    format!("speech.tts.{name}")
}

async fn within<T>(limit: Duration, work: impl Future<Output = Result<T, ModelError>>) -> Result<T, String> {
    let done =
        timeout(limit, work).await.map_err(|_| format!("it did not answer within its `timeout` of {limit:?}"))?;
    done.map_err(|error| error.to_string())
}
