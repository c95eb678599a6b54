//! Voice rooms, over the stage's voice server. The stage fails any test in which speech goes out unencrypted.

mod adults;
mod answering;
mod commands;
mod faults;
mod floor;
mod interop;
mod modes;
mod presence;
mod privacy;
mod tools;

use std::time::Duration;

use greenroom_stage::VoicePerson;

use super::*;

async fn studio(patch: Value) -> Studio {
    let mut studio = Studio::prepare(BINARY, patch).await;
    studio.start().await;
    studio
}

/// With the operator and both bots in the hall.
async fn in_the_hall(patch: Value) -> (Studio, VoicePerson) {
    let studio = studio(patch).await;
    let operator = studio.enter(HALL, OPERATOR, 2).await;
    (studio, operator)
}

fn hall_with(settings: Value) -> Value {
    json!({ "channels": { "hall": settings } })
}

fn speech_of(millis: u64) -> Vec<f32> {
    babble(Duration::from_millis(millis))
}

/// What the bots have posted, but for the notice that they listen.
fn echoes(studio: &Studio, channel: u64) -> Vec<String> {
    studio.replies_after(channel, 0).into_iter().filter(|post| !post.contains("Listening in")).collect()
}

/// Who was heard, in order, with no repeats in a row.
fn voices(listener: &VoicePerson) -> Vec<u64> {
    let mut speakers: Vec<u64> = listener.heard().iter().map(|frame| frame.speaker).collect();
    speakers.dedup();
    speakers
}

/// A sentence that takes `words` times [`HUM_PER_WORD`] to say.
fn sentence(first: &str, words: usize) -> String {
    format!("{first}{}.", " la".repeat(words - 1))
}

async fn voice_command(studio: &Studio, arguments: &[&str]) -> (i32, String) {
    let (code, said, errors) = studio.program.output(&[&["voice"], arguments].concat()).await;
    (code, said + &errors)
}
