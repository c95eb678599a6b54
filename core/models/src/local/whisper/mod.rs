//! The `local` provider of speech to text: Whisper in this process, on the CPU.

mod engine;
mod layers;
mod mel;
mod network;
mod rules;
mod shape;
#[cfg(test)]
pub(super) mod tests;
mod tokens;

use std::{
    collections::HashMap,
    fmt::Display,
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::Instant,
};

use async_trait::async_trait;
use greenroom_audio::resample;
use greenroom_domain::{
    Audio, HEARING_RATE,
    ports::{ModelError, Transcriber, Transcript},
};
use tokio::{
    sync::{Mutex, Semaphore, watch},
    task::spawn_blocking,
};

use self::engine::Engine;
pub(super) use self::shape::Shape;
use super::worker::{MAX_WAITING, STUCK_AFTER};

/// The models in memory. Routes that name the same files share one copy, across reloads too.
#[derive(Default)]
pub(crate) struct LoadedWhispers(Mutex<HashMap<PathBuf, Weak<Model>>>);

struct Model {
    engine: Engine,
    places: Semaphore,
    /// Held for one window at a time, so that a long recording lets short utterances by.
    turn: Arc<Mutex<()>>,
    /// When the holder of the turn last took a step.
    pulse: watch::Sender<Instant>,
}

pub(crate) struct Whisper {
    model: Arc<Model>,
    language: Option<u32>,
}

impl LoadedWhispers {
    pub(crate) async fn open(&self, folder: &Path, language: Option<&str>) -> Result<Whisper, ModelError> {
        let model = self.load(folder).await?;
        let unknown =
            |why| ModelError::Refused(format!("the model in {} {why}; change `language` or `model`", folder.display()));
        let language = language.map_or(Ok(None), |code| model.engine.tokens.language(code)).map_err(unknown)?;
        Ok(Whisper { model, language })
    }

    async fn load(&self, folder: &Path) -> Result<Arc<Model>, ModelError> {
        let mut loaded = self.0.lock().await;
        loaded.retain(|_, model| model.strong_count() > 0);
        if let Some(model) = loaded.get(folder).and_then(Weak::upgrade) {
            return Ok(model);
        }
        let source = folder.to_owned();
        let engine = spawn_blocking(move || Engine::load(&source))
            .await
            .unwrap_or_else(|crash| Err(crash.to_string()))
            .map_err(|why| ModelError::Unavailable(format!("cannot load the model in {}: {why}", folder.display())))?;
        let (places, pulse) = (Semaphore::new(MAX_WAITING), watch::Sender::new(Instant::now()));
        let model = Arc::new(Model { engine, places, turn: Arc::default(), pulse });
        loaded.insert(folder.to_owned(), Arc::downgrade(&model));
        Ok(model)
    }
}

#[async_trait]
impl Transcriber for Whisper {
    /// It does not join the queue, so a busy model is a healthy one.
    async fn probe(&self) -> Result<(), ModelError> {
        self.check(Instant::now())
    }

    async fn transcribe(&self, audio: Arc<Audio>, names: &[String]) -> Result<Transcript, ModelError> {
        let _place = self.model.places.try_acquire().map_err(|_| {
            ModelError::Unavailable(format!("{MAX_WAITING} utterances already wait for Whisper; use a smaller `model`"))
        })?;
        let longest = self.model.engine.window();
        let prepare = move || {
            let audio = if audio.rate == HEARING_RATE { audio } else { Arc::new(resample(&audio, HEARING_RATE)) };
            (rules::windows(&audio.samples, longest), audio)
        };
        let (windows, audio) = spawn_blocking(prepare).await.map_err(failed)?;
        let mut parts = Vec::new();
        for window in windows {
            parts.push(self.hear(Arc::clone(&audio), window, names.to_vec()).await?);
        }
        Ok(join(parts))
    }
}

impl Whisper {
    fn check(&self, now: Instant) -> Result<(), ModelError> {
        let is_busy = self.model.turn.try_lock().is_err();
        if is_busy && now.saturating_duration_since(*self.model.pulse.borrow()) >= STUCK_AFTER {
            let message = format!("Whisper has made no progress for {STUCK_AFTER:?}; restart Greenroom");
            return Err(ModelError::Unavailable(message));
        }
        Ok(())
    }

    async fn hear(&self, audio: Arc<Audio>, part: Range<usize>, names: Vec<String>) -> Result<Transcript, ModelError> {
        let turn = Arc::clone(&self.model.turn).lock_owned().await;
        self.model.pulse.send_replace(Instant::now());
        let (model, language, interest) = (Arc::clone(&self.model), self.language, Arc::new(()));
        let asker = Arc::downgrade(&interest);
        let work = move || {
            let _turn = turn;
            let is_wanted = || {
                model.pulse.send_replace(Instant::now());
                asker.strong_count() > 0
            };
            model.engine.hear(&audio.samples[part], &names, language, &is_wanted)
        };
        spawn_blocking(work).await.map_err(failed)?.map_err(failed)
    }
}

/// Where some windows hold speech, what Whisper made of the silent ones is left out.
fn join(mut parts: Vec<Transcript>) -> Transcript {
    let is_speech = |part: &Transcript| part.no_speech.is_none_or(|chance| chance < crate::speech::LIKELY_SILENT);
    if parts.iter().any(is_speech) {
        parts.retain(is_speech);
    }
    let words: Vec<_> = parts.iter().flat_map(|part| part.text.split_whitespace()).collect();
    Transcript { text: words.join(" "), no_speech: parts.iter().filter_map(|part| part.no_speech).reduce(f32::min) }
}

fn failed(why: impl Display) -> ModelError {
    ModelError::Broken(format!("Whisper failed: {why}"))
}
