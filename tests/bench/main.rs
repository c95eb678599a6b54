//! `make bench`: each speed target, beside a baseline from the same run. An argument such as `latency,load` picks parts.
#![allow(clippy::unwrap_used, clippy::expect_used)]

mod arena;
mod chats;
mod claims;
mod cluster;
mod crowd;
mod dashboard;
mod honesty;
mod idle;
mod languages;
mod latency;
mod load;
mod lore;
mod plugins;
mod recall;
mod recovery;
mod reload;
mod report;
mod router;
mod scene;
mod speech;
mod start;
mod tools;
mod usage;
mod voice;

use std::process::ExitCode;

use futures::future::LocalBoxFuture;

const BINARY: &str = env!("CARGO_BIN_EXE_greenroom");

/// A name, the heading of the table that it adds to, and how to run it.
type Part = (&'static str, &'static str, fn() -> LocalBoxFuture<'static, ()>);

const PARTS: [Part; 20] = [
    ("router", report::TIMES, || Box::pin(router::measure())),
    ("reload", report::TIMES, || Box::pin(reload::measure())),
    ("recovery", report::TIMES, || Box::pin(recovery::measure())),
    ("plugins", report::TIMES, || Box::pin(plugins::measure())),
    ("languages", report::TIMES, || Box::pin(languages::measure())),
    ("voice", report::TIMES, || Box::pin(voice::measure())),
    ("waking", report::TIMES, || Box::pin(speech::waking())),
    ("speech", report::TIMES, || Box::pin(speech::steps())),
    ("lore", report::TIMES, || Box::pin(lore::measure())),
    ("chats", report::TIMES, || Box::pin(chats::measure())),
    ("recall", report::TIMES, || Box::pin(recall::measure())),
    ("tools", report::TIMES, || Box::pin(tools::measure())),
    ("claims", report::TIMES, || Box::pin(claims::measure())),
    ("honesty", report::TIMES, || Box::pin(async { honesty::measure() })),
    ("dashboard", report::TIMES, || Box::pin(dashboard::measure())),
    ("latency", report::SIDE_BY_SIDE, || Box::pin(latency::measure())),
    ("idle", report::SIDE_BY_SIDE, || Box::pin(idle::measure())),
    ("start", report::SIDE_BY_SIDE, || Box::pin(start::measure())),
    ("load", report::SIDE_BY_SIDE, || Box::pin(load::measure())),
    ("cluster", report::TIMES, || Box::pin(cluster::measure())),
];

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    // Cargo adds `--bench`.
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let (only, names): (Vec<&str>, _) = (arguments.iter().flat_map(|it| it.split(',')).collect(), PARTS.map(|it| it.0));
    if let Some(unknown) = only.iter().find(|name| !names.contains(name)) {
        eprintln!("error: there is no part `{unknown}`; choose from {}", names.join(","));
        return ExitCode::from(2);
    }
    let mut table = "";
    for (_, heading, measure) in PARTS.into_iter().filter(|(name, ..)| only.is_empty() || only.contains(name)) {
        if std::mem::replace(&mut table, heading) != heading {
            println!("\n{heading}");
        }
        measure().await;
    }
    ExitCode::SUCCESS
}
