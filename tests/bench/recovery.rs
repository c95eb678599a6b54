//! From an actor's first crash until Discord has the answer to a question asked right after it.

use std::time::{Duration, Instant};

use greenroom_rig::*;
use serde_json::json;

use crate::{
    BINARY,
    report::{Target, row},
};

const RUNS: usize = 10;
const VICTIMS: [(&str, &str); 6] =
    [("gateway", "ada"), ("outbox", "ada"), ("bot", "ada"), ("channel", "lobby"), ("model", "mock"), ("root", "root")];

pub async fn measure() {
    for victim in VICTIMS.map(Some).into_iter().chain([None]) {
        let mut times = Vec::new();
        for _ in 0..RUNS {
            times.push(answer_after_crash(victim).await);
        }
        match victim {
            Some((kind, _)) => {
                row(&format!("Crash of `{kind}` to the next answer"), times, Target::Worst(Duration::from_millis(100)))
            }
            None => row("Baseline: an answer with no crash", times, Target::None),
        }
    }
}

/// A new process for each run, since only a first failure restarts without backoff. With one bot, no other gateway
/// can bring the question.
async fn answer_after_crash(victim: Option<(&str, &str)>) -> Duration {
    let mut rig = Rig::prepare(BINARY, json!({ "bots": { "bram": null } })).await;
    rig.start().await;
    rig.ask("Ada, warm up").await;
    let began = Instant::now();
    if let Some((kind, name)) = victim {
        assert!(rig.process().kill_actor(kind, name).await);
        rig.process().logged(|entry| entry["message"] == "an actor failed").await;
    }
    let asked = rig.say("Ada, are you there?");
    rig.posted(LOBBY, |post| post.reply_to() == Some(asked)).await;
    began.elapsed()
}
