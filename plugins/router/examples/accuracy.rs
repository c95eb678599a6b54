//! Measures the router on `corpus/held-out.jsonl`. It prints totals only, so that the corpus stays unseen.

#[path = "../tests/router/scene.rs"]
mod scene;

use std::error::Error;

use greenroom_plugin::router::Reason;
use serde::Deserialize;

use crate::scene::Scene;

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/held-out.jsonl");

#[derive(Deserialize)]
struct Labelled {
    text: String,
    to: Vec<String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let corpus = std::fs::read_to_string(CORPUS).map_err(|error| format!("cannot read {CORPUS}: {error}"))?;
    let scene = Scene::shared();
    let bots: Vec<_> = scene.request.candidates.iter().map(|candidate| &candidate.bot.key).collect();
    let (mut messages, mut all_right, mut addresses, mut missed, mut false_addresses) = (0, 0, 0, 0, 0);
    for (line, number) in corpus.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let case = serde_json::from_str::<Labelled>(line)
            .ok()
            .filter(|case| case.to.iter().all(|bot| bots.contains(&bot)))
            .ok_or_else(|| format!("line {number} needs a `text`, and a `to` that lists only {bots:?}"))?;
        let errors_before = missed + false_addresses;
        for (bot, verdict) in bots.iter().zip(scene.route(&case.text)) {
            // In a shared channel, only a bot that was addressed is silent for a closure.
            let addressed = verdict.answer || verdict.reason == Reason::Closure;
            let labelled = case.to.contains(bot);
            addresses += usize::from(labelled);
            missed += usize::from(labelled && !addressed);
            false_addresses += usize::from(addressed && !labelled);
        }
        messages += 1;
        all_right += usize::from(missed + false_addresses == errors_before);
    }
    println!("messages          {messages}");
    println!("addresses         {addresses}");
    println!("missed addresses  {}", share(missed, addresses));
    println!("false addresses   {}", share(false_addresses, messages * bots.len() - addresses));
    println!("wholly right      {}", share(all_right, messages));
    Ok(())
}

fn share(part: usize, whole: usize) -> String {
    format!("{part} of {whole} ({:.1}%)", 100.0 * part as f64 / whole.max(1) as f64)
}
