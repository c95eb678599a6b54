//! Dependencies point one way: rules, then engine or adapters, then edges. Only `cli` knows them all.

use super::*;

const RULES: &[&str] = &["domain", "audio", "conversation", "output", "cards", "recall", "config", "why"];
/// Each of these is known to one crate alone.
const CONFINED: [(&str, &str); 9] = [
    ("ractor", "supervise"),
    ("wasmtime", "policy"),
    ("sled", "store"),
    ("tokio-postgres", "store"),
    ("serenity", "discord"),
    ("songbird", "voice"),
    ("webrtc-vad", "voice"),
    ("serde_yaml", "config"),
    ("candle-core", "models"),
];

fn may_use(user: &str, used: &str) -> bool {
    match user {
        "domain" | "supervise" | "stage" => false,
        "audio" | "conversation" | "output" | "cards" | "recall" | "why" => used == "domain",
        "web" => used == "domain" || used == "why",
        "setup" | "doctor" | "hermes" => RULES.contains(&used),
        "config" => used == "domain" || used == "cards",
        "characters" | "memory" | "learning" | "buttons" | "guards" | "ledger" | "schedule" | "slash" | "teams"
        | "watch" => RULES.contains(&used) || used == "turn",
        "tools" | "shell" => RULES.contains(&used) || ["turn", "workspace"].contains(&used),
        "agents" | "mcp" => RULES.contains(&used) || ["supervise", "turn", "workspace"].contains(&used),
        "workspace" | "cluster" => used == "domain",
        "routing" | "turn" | "workshop" | "policy" | "store" | "discord" | "models" | "voice" => RULES.contains(&used),
        "runtime" => RULES.contains(&used) || ["cluster", "routing", "supervise", "turn"].contains(&used),
        "rooms" => RULES.contains(&used) || ["runtime", "supervise"].contains(&used),
        "replay" => RULES.contains(&used) || used == "routing",
        "rig" => used == "stage",
        "cli" => used != "rig",
        new => panic!("give the crate `{new}` a layer here"),
    }
}

#[test]
fn no_crate_knows_what_it_must_not() {
    let output =
        std::process::Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output();
    let metadata: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    let mut edges = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        let user = package["name"].as_str().unwrap().trim_start_matches("greenroom-");
        let needed = package["dependencies"].as_array().unwrap().iter().filter(|used| used["kind"].is_null());
        edges.extend(needed.map(|used| (user, used["name"].as_str().unwrap())));
    }
    assert!(edges.contains(&("runtime", "greenroom-turn")));
    edges.retain(|(user, used)| match used.strip_prefix("greenroom-") {
        Some(used) => !may_use(user, used),
        None if *used == "tokio" => RULES.contains(user),
        None => CONFINED.iter().any(|(library, keeper)| library == used && keeper != user),
    });
    assert_eq!(edges, []);
}
