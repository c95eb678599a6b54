//! Plugins that keep failing, and files that cannot be plugins, in a running fleet.

use sha2::{Digest, Sha256};

use super::*;

fn bytes_of(name: &str) -> Vec<u8> {
    std::fs::read(plugin(name)).unwrap()
}

/// Ada has `mine.wasm`, which crashes on "banana".
async fn with_brittle_router(mut entry: Value) -> Rig {
    (entry["path"], entry["settings"]) = (json!("mine.wasm"), json!({ "do": "trap", "when": "banana" }));
    let ada = json!({ "plugins": { "router": ["builtin", entry] } });
    let mut rig = Rig::prepare(BINARY, json!({ "watchdogs": { "cooldown": "0s" }, "bots": { "ada": ada } })).await;
    rig.save("mine.wasm", bytes_of("fixtures/misbehaving-router"));
    rig.start().await;
    rig
}

#[tokio::test]
async fn it_is_taken_out_with_one_alert_until_its_file_changes() {
    let mut rig = with_brittle_router(json!({})).await;
    for _ in 0..5 {
        assert_eq!(rig.ask("Ada, banana?").await, NOTHING);
    }
    alert(&rig, "plugin mine kept failing, and is quarantined").await;
    assert_eq!(rig.ask("Ada and Bram, apple?").await, ["bram: hello"]);
    rig.reconfigure(json!({ "bots": { "ada": { "persona": "Changed." } } })).await;
    assert_eq!(rig.ask("Ada, apple?").await, NOTHING);
    rig.crash().await;
    rig.start().await;
    let asked = rig.say("Ada, apple?");
    assert_eq!(rig.reason(asked, "ada").await, "plugin_failed");
    assert_eq!(rig.process().metric(r#"greenroom_plugin_failures_total{plugin="mine"}"#).await, Some(0.0));

    rig.reloading(|rig| rig.save("mine.wasm", [&bytes_of("fixtures/misbehaving-router")[..], b"\0\x02\x01x"].concat()))
        .await;
    assert_eq!(rig.ask("Ada, apple?").await, ["ada: hello"]);
    alert(&rig, "plugin mine is out of quarantine").await;
    let alerts = ever_shown(&rig, OPS);
    assert_eq!(alerts.iter().filter(|alert| alert.contains("quarantined")).count(), 1, "{alerts:?}");
}

#[tokio::test]
async fn with_skip_the_bot_goes_on_without_it() {
    let rig = with_brittle_router(json!({ "on_error": "skip", "quarantine_after": 2 })).await;
    for _ in 0..4 {
        assert_eq!(rig.ask("Ada, banana?").await, ["ada: hello"]);
    }
    alert(&rig, "quarantined").await;
    assert_eq!(rig.process().metric(r#"greenroom_plugin_failures_total{plugin="mine"}"#).await, Some(2.0));
}

#[tokio::test]
async fn a_bad_file_fails_check_and_the_reload_while_the_old_generation_runs_on() {
    let rig = with_brittle_router(json!({})).await;
    let sound = bytes_of("fixtures/misbehaving-router");
    let renamed = |from: &str, to: &str| {
        let mut wasm = sound.clone();
        let places: Vec<_> = (0..wasm.len()).filter(|&at| wasm[at..].starts_with(from.as_bytes())).collect();
        places.into_iter().for_each(|at| wasm[at..at + to.len()].copy_from_slice(to.as_bytes()));
        wasm
    };
    for (file, cause, cure) in [
        (sound[..5000].to_vec(), "is truncated", "copy or build it again"),
        (b"\0asm\x01\0\0\0".to_vec(), "core WebAssembly module", "greenroom plugin build"),
        (bytes_of("examples/sign-off"), "a persona plugin, not a router", "plugins.persona"),
        (renamed("@0.1.3", "@0.7.0"), "version 0.7.0", "upgrade Greenroom"),
        (renamed("policy/log", "policy/net"), "imports `greenroom:policy/net", "remove that"),
        (bytes_of("examples/quiet-hours"), "unknown field `do`", "correct its `settings`"),
    ] {
        let rejection = rig.reloading(|rig| rig.save("mine.wasm", &file)).await["message"].to_string();
        let (code, _, checked) = rig.program.output(&["check"]).await;
        assert_eq!(code, 1);
        for said in [rejection, checked] {
            assert!(said.contains(cause) && said.contains(cure), "{said}");
        }
        assert_eq!(rig.ask("Ada, apple?").await, ["ada: hello"]);
    }
}

#[tokio::test]
async fn a_pinned_plugin_cannot_be_swapped() {
    let sound = bytes_of("fixtures/misbehaving-router");
    let rig = with_brittle_router(json!({ "sha256": format!("{:X}", Sha256::digest(&sound)) })).await;
    let other = [&sound[..], b"\0\x02\x01x"].concat();
    let rejection = rig.reloading(|rig| rig.save("mine.wasm", &other)).await["message"].to_string();
    assert!(rejection.contains("sha256 does not match the file"), "{rejection}");
    assert_eq!(rig.ask("Ada, apple?").await, ["ada: hello"]);
}
