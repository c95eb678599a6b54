//! Trying plugins on a live fleet: how soon one is live, what many reloads cost, and how fast a replay is.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use greenroom_rig::*;
use serde_json::{Value, json};

use crate::{
    BINARY,
    reload::never_compiled,
    report::{Target, judged, megabytes, row},
    usage::Usage,
};

const RELOADS: usize = 1000;
/// The store's cache and the allocator's pools fill first.
const WARM_UP_RELOADS: usize = 150;
const ASK_EVERY: Duration = Duration::from_millis(100);

pub async fn measure() {
    let chain = json!({ "plugins": { "router": ["builtin", "mine.wasm"] } });
    let mut rig = Rig::prepare(BINARY, json!({ "bots": { "ada": chain, "cleo": bot("cleo") } })).await;
    rig.model.forget_requests();
    rig.save("mine.wasm", never_compiled(&plugin("router")));
    rig.start().await;

    let kilobytes = std::fs::metadata(plugin("router")).unwrap().len() / 1000;
    let mut times = Vec::new();
    for _ in 0..20 {
        times.push(swap(&rig, "router").await);
    }
    row(&format!("Saved {kilobytes} kB Rust component to live"), times, Target::Worst(Duration::from_secs(1)));

    let (usage, is_done) = (Usage(rig.process().id()), Cell::new(false));
    let reloads = async {
        let (mut times, mut before) = (Vec::new(), 0.0);
        for reload in 0..WARM_UP_RELOADS + RELOADS {
            if reload == WARM_UP_RELOADS {
                before = steady_pss(usage).await;
            }
            times.push(swap(&rig, "fixtures/remembering-router").await);
        }
        let after = steady_pss(usage).await;
        is_done.set(true);
        (times.split_off(WARM_UP_RELOADS), before, after)
    };
    let ((times, before, after), asked) = tokio::join!(reloads, ask_until(&rig, &is_done));
    rig.rest_after(asked[asked.len() - 1]).await;
    row("Reload of a new component, under traffic", times, Target::None);
    let mut answered: Vec<u64> =
        [LOBBY, STUDY].iter().flat_map(|it| rig.stage.messages(*it)).filter_map(|post| post.reply_to()).collect();
    answered.sort_unstable();
    let verdict = judged("each once", answered == asked);
    println!("| Messages answered in those reloads | {} | {} | | {verdict} |", asked.len(), answered.len());
    let (growth, verdict) = ((after / before - 1.0) * 100.0, judged("under 10%", after < before * 1.1));
    println!(
        "| PSS before and after them | | {} | {} ({growth:+.1}%) | {verdict} |",
        megabytes(before),
        megabytes(after)
    );

    replay(&rig).await;
}

async fn swap(rig: &Rig, name: &str) -> Duration {
    let (bytes, began) = (never_compiled(&plugin(name)), Instant::now());
    assert_eq!(rig.reloading(|rig| rig.save("mine.wasm", bytes)).await["message"], "reloaded");
    began.elapsed()
}

/// The least over two seconds, in which the compiler's memory goes back to the system.
async fn steady_pss(usage: Usage) -> f64 {
    let mut least = f64::MAX;
    for _ in 0..20 {
        tokio::time::sleep(Duration::from_millis(100)).await;
        least = least.min(usage.pss());
    }
    least
}

async fn ask_until(rig: &Rig, is_done: &Cell<bool>) -> Vec<u64> {
    let (mut asked, mut pace) = (Vec::new(), tokio::time::interval(ASK_EVERY));
    while !is_done.get() {
        pace.tick().await;
        let (channel, name) = ([LOBBY, STUDY][asked.len() % 2], ["Ada", "Bram", "Cleo"][asked.len() % 3]);
        asked.push(rig.stage.say(channel, MEMBER, format!("{name}, what do you make of the plan for today?")).unwrap());
    }
    asked
}

/// The whole command is timed, from its start to its exit, against the running fleet.
async fn replay(rig: &Rig) {
    let candidate = plugin("examples/quiet-hours");
    for (measure, arguments, is_judged) in [
        ("Replay with a plugin added, three bots", &["replay", "--json", &candidate][..], true),
        ("Baseline: replay of the file as it is", &["replay", "--json"], false),
    ] {
        let began = Instant::now();
        let (code, report, errors) = rig.program.output(arguments).await;
        let took = began.elapsed();
        assert_eq!(code, 0, "{errors}");
        let messages = serde_json::from_str::<Value>(&report).unwrap()["messages"].as_f64().unwrap();
        let rate = messages / took.as_secs_f64();
        let verdict = if is_judged { judged("5,000/s", rate >= 5000.0) } else { String::new() };
        println!("| {measure} | {messages} | {rate:.0} messages/s | | {verdict} |");
    }
}
