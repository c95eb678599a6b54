//! What the speech providers share, and the providers that run a program.

mod child;
mod command;
pub(crate) mod hint;
mod piper;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use greenroom_audio::{decode, decode_raw, resample, restyle, trim_silence};
use greenroom_domain::{
    Audio, PLAYBACK_RATE, SpokenForm,
    ports::{ModelError, Synthesizer},
    spec::VoiceStyle,
};
use tokio::task::spawn_blocking;

pub(crate) use self::{
    child::Program,
    command::CommandVoice,
    piper::{Piper, RunningVoices},
};

/// For Whisper's estimate that nothing was said. Small models give noise over this, and a robotic voice up to 0.7.
pub(crate) const LIKELY_SILENT: f32 = 0.8;
/// For the audio of one sentence.
pub(crate) const MAX_AUDIO_BYTES: usize = 32 << 20;
const LONGEST_SENTENCE: Duration = Duration::from_secs(120);
/// What is said to see whether a voice works.
const TRIAL: &str = "Ready.";

/// Something that reads text aloud, at its own rate, speed and pitch.
#[async_trait]
pub(crate) trait Reader: Send + Sync + 'static {
    /// How an error begins, such as a URL.
    fn name(&self) -> String;

    /// `line` has a letter or digit, and no control character.
    async fn read(&self, line: &str, voice: Option<&str>) -> Result<Recording, ModelError>;

    /// For a reader that would use another voice rather than fail.
    async fn check_voice(&self, _voice: &str) -> Result<(), ModelError> {
        Ok(())
    }
}

pub(crate) struct Recording {
    pub(crate) bytes: Vec<u8>,
    /// Set if the bytes are 16-bit samples with no header.
    pub(crate) raw_rate: Option<u32>,
}

/// Applies speed and pitch itself, since many readers ignore the one and few have the other.
struct Styled<R>(R);

pub(crate) fn synthesizer(reader: impl Reader) -> Arc<dyn Synthesizer> {
    Arc::new(Styled(reader))
}

#[async_trait]
impl<R: Reader> Synthesizer for Styled<R> {
    async fn probe(&self, style: &VoiceStyle) -> Result<(), ModelError> {
        if let Some(voice) = &style.voice {
            self.0.check_voice(voice).await?;
        }
        self.speak(TRIAL, style).await.map(drop)
    }

    async fn say(&self, text: &SpokenForm, style: &VoiceStyle) -> Result<Audio, ModelError> {
        // Piper, for one, crashes on text that makes no sound.
        if !text.as_str().contains(char::is_alphanumeric) {
            return Ok(Audio { rate: PLAYBACK_RATE, samples: Vec::new() });
        }
        self.speak(&one_line(text.as_str()), style).await
    }
}

impl<R: Reader> Styled<R> {
    async fn speak(&self, line: &str, style: &VoiceStyle) -> Result<Audio, ModelError> {
        let (recording, speed, pitch) = (self.0.read(line, style.voice.as_deref()).await?, style.speed, style.pitch);
        let finished = spawn_blocking(move || recording.finish(speed, pitch)).await;
        finished.unwrap_or_else(|crash| Err(crash.to_string())).map_err(|why| {
            ModelError::Broken(format!(
                "{} gave no usable audio: {why}; check its entry in `speech.tts`",
                self.0.name()
            ))
        })
    }
}

impl Recording {
    fn finish(&self, speed: f32, pitch: f32) -> Result<Audio, String> {
        if self.bytes.len() > MAX_AUDIO_BYTES {
            return Err(format!("it is over {} MiB", MAX_AUDIO_BYTES >> 20));
        }
        let decoded = match self.raw_rate.filter(|_| !self.bytes.starts_with(b"RIFF")) {
            Some(rate) => decode_raw(&self.bytes, rate, LONGEST_SENTENCE),
            None => decode(&self.bytes, LONGEST_SENTENCE),
        };
        let sound = trim_silence(&decoded.map_err(|error| error.to_string())?);
        if sound.samples.is_empty() {
            return Err("it is only silence".into());
        }
        Ok(resample(&restyle(&sound, speed, pitch), PLAYBACK_RATE))
    }
}

pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}
