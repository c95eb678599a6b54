//! The speech providers: against mock servers and stand-in scripts, and against the real things.

#[cfg(unix)]
mod programs;
mod real;
mod servers;

use std::{f32::consts::TAU, path::Path, sync::Arc};

use greenroom_domain::{
    Audio, SpokenForm,
    ports::{ModelError, SpeechProviders, Synthesizer, Transcriber},
    spec::{SttProvider, SttSpec, TtsProvider, TtsSpec, VoiceStyle},
};
use greenroom_models::Providers;
use tokio::time::timeout;

use crate::DEADLINE;

async fn transcriber(provider: SttProvider, language: Option<&str>) -> Arc<dyn Transcriber> {
    let spec = SttSpec { provider, language: language.map(str::to_owned), timeout: DEADLINE };
    Providers::new().unwrap().transcriber(&spec).await.unwrap()
}

async fn synthesizer(provider: TtsProvider) -> Arc<dyn Synthesizer> {
    Providers::new().unwrap().synthesizer(&TtsSpec { provider, timeout: DEADLINE }, &[]).await.unwrap()
}

fn command(words: &[&str], folder: &Path) -> TtsProvider {
    TtsProvider::Command { command: strings(words), raw_rate: None, folder: folder.into() }
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

fn voice(name: &str) -> VoiceStyle {
    VoiceStyle { voice: Some(name.into()), ..VoiceStyle::default() }
}

#[expect(clippy::disallowed_methods, reason = "there is no guard here to make it")]
async fn say(speaker: &dyn Synthesizer, text: &str, style: &VoiceStyle) -> Result<Audio, ModelError> {
    timeout(DEADLINE, speaker.say(&SpokenForm::from_guarded(text.into()), style)).await.unwrap()
}

/// 200 Hz.
fn tone(rate: u32, milliseconds: u32) -> Audio {
    let sample = |at| 0.5 * (TAU * 200.0 * at as f32 / rate as f32).sin();
    Audio { rate, samples: (0..rate * milliseconds / 1000).map(sample).collect() }
}

#[track_caller]
fn check_tone(audio: &Audio, milliseconds: u128, hertz: f32) {
    assert_eq!(audio.rate, 48_000);
    assert!(audio.duration().as_millis().abs_diff(milliseconds) <= 12, "{audio:?}");
    let middle = &audio.samples[audio.samples.len() / 4..audio.samples.len() * 3 / 4];
    let rises: Vec<_> = (1..middle.len()).filter(|at| middle[at - 1] < 0.0 && middle[*at] >= 0.0).collect();
    let pitch = (rises.len() - 1) as f32 * 48_000.0 / (rises[rises.len() - 1] - rises[0]) as f32;
    assert!((pitch / hertz - 1.0).abs() < 0.02, "{pitch} Hz");
}
