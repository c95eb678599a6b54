//! A voice room with instant services, timed at the listener's ear.

use std::time::{Duration, Instant};

use greenroom_rig::*;
use greenroom_stage::{Bot, VoicePerson};
use serde_json::{Map, json};
use tokio::time::sleep;

use crate::{
    BINARY,
    report::{Target, judged, of_a_core, row},
    usage::Usage,
};

const RUNS: usize = 20;
const END_OF_UTTERANCE: Duration = Duration::from_millis(500);
/// A person's first frame is sent when its 20 ms are over.
const FRAME: Duration = Duration::from_millis(20);
/// After an answer, so that the next utterance is not taken for the rest of the last.
const BREATH: Duration = Duration::from_millis(1200);
const CROWD: [&str; 10] = ["ada", "bram", "cleo", "dev", "eli", "fern", "gus", "hugo", "iris", "juno"];

pub async fn measure() {
    let mut studio = Studio::prepare(BINARY, json!({})).await;
    studio.start().await;
    let operator = studio.enter(HALL, OPERATOR, 2).await;
    let stranger = studio.enter(HALL, STRANGER, 2).await;
    answers(&studio, &operator, &stranger).await;
    interruptions(&studio, &operator).await;
    drop((stranger, operator, studio));
    crowd().await;
}

async fn answers(studio: &Studio, operator: &VoicePerson, other: &VoicePerson) {
    let half = babble(Duration::from_millis(500));
    let with_pause = [&half[..], &[0.0; 48 * 300], &half].concat();
    let (mut waits, mut relays) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let (before, relayed) = (operator.frames_heard(), other.frames_heard());
        studio.speech.will_hear("Ada, are you there?");
        let spoken = operator.speak(&with_pause).await.unwrap();
        // Looking often would take the processor from what is being timed.
        sleep(BREATH).await;
        studio.rest().await;
        waits.push((operator.heard()[before].at - spoken.last).saturating_sub(END_OF_UTTERANCE));
        relays.push(other.heard()[relayed].at - spoken.first);
        sleep(BREATH).await;
    }
    row("End of speech to first audio, beyond the 500 ms wait", waits, Target::Median(Duration::from_millis(60)));
    row("Baseline: one person's voice to another's ear", relays, Target::None);
    let splits = studio.speech.uploads().len() - RUNS;
    println!("| Utterances split by a 300 ms pause | {RUNS} | {splits} | | {} |", judged("none", splits == 0));
}

async fn interruptions(studio: &Studio, operator: &VoicePerson) {
    studio.model.always([text(format!("Long{}.", " la".repeat(40)))]);
    let (mut ducks, mut stops) = (Vec::new(), Vec::new());
    for _ in 0..RUNS / 2 {
        studio.utter(operator, 500, "Ada, tell a story.").await;
        sleep(Duration::from_millis(500)).await;
        let began = operator.speak(&babble(Duration::from_millis(1200))).await.unwrap().first - FRAME;
        studio.rest().await;
        let heard = operator.heard();
        let mut since = heard.iter().filter(|frame| frame.at > began);
        ducks.push(since.find(|frame| frame.samples.iter().all(|sample| sample.abs() < 0.15)).unwrap().at - began);
        stops.push(heard[heard.len() - 1].at + FRAME - began);
        sleep(BREATH * 2).await;
    }
    row("Start of an interruption to playback ducked", ducks, Target::Worst(Duration::from_millis(300)));
    row("Start of an interruption to silence", stops, Target::Worst(Duration::from_millis(800)));
}

async fn crowd() {
    let entry = |key: &str| (key.to_owned(), json!({ "token_env": token_env(key), "voice": { "voice": key } }));
    let mut studio = Studio::prepare(BINARY, json!({ "bots": Map::from_iter(CROWD.map(entry)) })).await;
    for (id, key) in (ADA..).zip(CROWD).skip(BOTS.len()) {
        studio.stage.add_bot(Bot::new(id, key, token(key))).unwrap();
        studio.stage.join(SERVER, id).unwrap();
    }
    studio.save(".env", CROWD.map(|key| format!("{}={}\n", token_env(key), token(key))).concat());
    studio.start().await;
    let (operator, usage) = (studio.enter(HALL, OPERATOR, CROWD.len()).await, Usage(studio.process().id()));
    let (began, before) = (Instant::now(), usage.cpu());
    sleep(Duration::from_secs(5)).await;
    let silent = (usage.cpu() - before).div_duration_f64(began.elapsed());

    let (speech, began, before) = (babble(Duration::from_secs(4)), Instant::now(), usage.cpu());
    for _ in 0..5 {
        studio.speech.will_hear("Nothing that concerns a bot.");
        operator.speak(&speech).await.unwrap();
        sleep(BREATH).await;
    }
    let share = (usage.cpu() - before).div_duration_f64(began.elapsed());
    let uploads = studio.speech.uploads().len();
    println!("| Ten bots listening | 5 | {} | | {} |", of_a_core(share), judged("under 25%", share < 0.25));
    println!("| Baseline: ten bots in a silent room | 1 | {} | | |", of_a_core(silent));
    println!("| Transcriptions of those utterances | 5 | {uploads} | | {} |", judged("one each", uploads == 5));

    studio.model.always([text("One two three.")]);
    studio.tell(&operator, "All bots, count to three.").await;
    let mut runs: Vec<u64> = operator.heard().iter().map(|frame| frame.speaker).collect();
    runs.dedup();
    println!("| Unbroken speeches when all ten answer | 1 | {} | | {} |", runs.len(), judged("ten", runs.len() == 10));
}
