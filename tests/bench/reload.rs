//! From a saved change until it is live, against restarting the program for the same change.

use std::time::{Duration, Instant};

use greenroom_rig::*;
use serde_json::json;

use crate::{
    BINARY,
    report::{Target, row},
};

const RUNS: usize = 20;

pub async fn measure() {
    let mut rig = Rig::prepare(BINARY, json!({ "bots": { "cleo": bot("cleo") } })).await;
    rig.start().await;
    let within_a_second = || Target::Worst(Duration::from_secs(1));

    let mut times = Vec::new();
    for run in 0..RUNS {
        let (persona, began) = (format!("You are version {run}."), Instant::now());
        rig.reconfigure(json!({ "bots": { "ada": { "persona": persona } } })).await;
        times.push(began.elapsed());
        rig.ask("Ada, who are you?").await;
        assert!(rig.model.last_request().system().starts_with(&persona));
    }
    row("Saved persona to live", times, within_a_second());

    let mut times = Vec::new();
    for run in 0..RUNS {
        let (name, text) = (format!("plugin-{run}.wasm"), format!("Signed {run}."));
        rig.save(&name, never_compiled(&plugin("examples/sign-off")));
        let (chain, began) = (json!(["builtin", { "path": name, "settings": { "text": text } }]), Instant::now());
        rig.reconfigure(json!({ "bots": { "ada": { "plugins": { "persona": chain } } } })).await;
        times.push(began.elapsed());
        assert!(rig.ask("Ada, sign this").await[0].ends_with(&text));
    }
    row("Saved new plugin to live, compiling included", times, within_a_second());
    println!("| Reconnects in those reloads | {} | {} | | none |", 2 * RUNS, connections(&rig) - 3);

    let mut times = Vec::new();
    for _ in 0..RUNS {
        let began = Instant::now();
        rig.process().signal(Signal::TERM);
        rig.take_process().wait().await;
        rig.start().await;
        times.push(began.elapsed());
    }
    row("Baseline: restart until ready", times, Target::None);
    println!("| Reconnects in those restarts | {RUNS} | {} | | |", connections(&rig) - 3);
}

fn connections(rig: &Rig) -> u32 {
    [ADA, BRAM, CLEO].iter().map(|bot| rig.stage.stats(*bot)).map(|stats| stats.identifies + stats.resumes).sum()
}

/// A custom section with a random name defeats the cache of compiled plugins.
pub fn never_compiled(path: &str) -> Vec<u8> {
    let name = format!("{:016x}", rand::random::<u64>());
    [&std::fs::read(path).unwrap(), &[0, 17, 16][..], name.as_bytes()].concat()
}
