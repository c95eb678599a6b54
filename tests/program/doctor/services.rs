//! Models, speech services, MCP servers, plugins and cards.

use std::net::TcpListener;

use super::*;

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/peers/mcp_server.py");

#[tokio::test]
async fn every_service_in_use_is_asked_and_nothing_is_downloaded() {
    // It takes connections and never answers. So does the hub, which must get none.
    let [silent, hub] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [silent_url, hub_url] = [&silent, &hub].map(|listener| format!("http://{}", listener.local_addr().unwrap()));
    let mut studio = Studio::prepare(BINARY, json!({})).await;
    let served = |url: &str, model: &str| json!({ "provider": "openai", "url": url, "model": model });
    let patch = json!({
        "models": {
            "mock": { "context_tokens": 32000, "fallback": ["unlisted", "silent", "keyless", "tiny", "hollow"] },
            "unlisted": served(&studio.model.url, "absent"),
            "silent": served(&silent_url, "any"),
            "keyless": { "provider": "openai", "url": silent_url, "model": "any", "key_env": "ABSENT_KEY" },
            "tiny": { "provider": "local", "model": "someone/tiny" },
            "hollow": { "provider": "local", "model": "./hollow" },
        },
        "memory": { "embeddings": { "provider": "local" } },
        "speech": { "tts": { "piper": { "provider": "piper", "command": ["true"] } } },
        "mcp_servers": { "peer": { "command": ["python3", PEER] }, "gone": { "command": ["no-such-program"] } },
        "bots": {
            "ada": { "tools": ["peer.echo", "peer.ehco", "gone"], "card": "ada.json" },
            "bram": { "voice": { "tts": "piper", "voice": "en_US-ljspeech-medium" } },
        },
    });
    merge(&mut studio.file, patch);
    studio.save("fleet.yaml", studio.file.to_string());
    studio
        .save("ada.json", json!({ "name": "Countess", "description": "An engineer.", "first_mes": "Hi" }).to_string());
    fs::create_dir(studio.path("hollow")).unwrap();
    studio.model.always([Piece::Refuse {
        status: 404,
        body: json!({ "error": "model not found" }),
        retry_after: None,
    }]);
    studio.speech.fail(true, false);
    studio.stage.deny(HALL, BRAM, &[Permission::Speak]).unwrap();

    let cache = studio.path("hub").display().to_string();
    let env = [("HF_ENDPOINT", &*hub_url), ("HF_HUB_CACHE", &cache), ("HF_HOME", &cache), ("HF_HUB_OFFLINE", "")];
    let report = Report::with(&studio, &["--timeout", "10"], &env).await;
    let failures: [&[&str]; 8] = [
        &["models models.unlisted", "no model `absent`", "correct `model`"],
        &["models models.silent", "within 10s", "`url`"],
        &["models models.keyless.key_env", "ABSENT_KEY"],
        &["models models.hollow", "config.json is missing"],
        &["speech speech.stt[0]", "audio/transcriptions"],
        &["mcp_servers mcp_servers.gone", "`no-such-program` is not installed", "`command`"],
        &["mcp_servers bots.ada.tools", "peer.ehco"],
        &["permissions bots.bram: it lacks Speak in hall"],
    ];
    report.has_only("failure", &failures);
    let unfetched = ["models.tiny", "memory.embeddings", "speech.tts.piper"].map(|key| [key, "not been downloaded"]);
    report.has("warning", &unfetched.each_ref().map(|pieces| &pieces[..]));
    report.has("ok", &[&["speech.tts.hum, voice ada"], &["mcp_servers.peer", "echo"], &["bots.ada.card", "Countess"]]);
    hub.set_nonblocking(true).unwrap();
    assert!(hub.accept().is_err() && !studio.path("hub").exists() && !studio.path("calls").exists());
}

#[tokio::test]
async fn a_broken_plugin_or_card_fails_with_its_key() {
    let rig = Rig::prepare(BINARY, json!({ "bots": { "ada": { "plugins": { "router": ["bad.wasm"] } } } })).await;
    rig.save("bad.wasm", b"\0asm\x0d\0\x01\0 and then nonsense");
    let report = Report::of(&rig).await;
    report.has_only("failure", &[&["plugins bots.ada.plugins.router", "fleet.yaml:"]]);

    let mut file = rig.file.clone();
    merge(&mut file, json!({ "bots": { "ada": { "plugins": null, "card": "bad.wasm" } } }));
    rig.save("fleet.yaml", file.to_string());
    let report = Report::of(&rig).await;
    report.has_only("failure", &[&["cards bots.ada.card", "bad.wasm"]]);
    report.has("warning", &[&["nothing that it names was checked"]]);
}
