//! The operator's commands, with the fleet running and stopped, and the routes behind them.

use std::process::Stdio;

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    time::timeout,
};

use super::*;

pub async fn printed(rig: &Rig, arguments: &[&str]) -> String {
    let (code, output, errors) = rig.program.output(arguments).await;
    assert_eq!(code, 0, "{arguments:?}: {errors}");
    output
}

pub async fn reported(rig: &Rig, arguments: &[&str]) -> Value {
    serde_json::from_str(&printed(rig, &[arguments, &["--json"]].concat()).await).unwrap()
}

pub async fn says(rig: &Rig, arguments: &[&str], words: &[&str]) {
    let output = printed(rig, arguments).await;
    assert!(words.iter().all(|words| output.contains(words)), "{arguments:?} lacks some of {words:?}:\n{output}");
}

pub async fn refuses(rig: &Rig, arguments: &[&str], words: &str) {
    let (code, _, errors) = rig.program.output(arguments).await;
    assert!(code == 1 && errors.contains(words), "{arguments:?} gave {code}: {errors}");
}

pub async fn shut_down(rig: &mut Rig) {
    rig.process().signal(Signal::TERM);
    assert!(rig.take_process().wait().await.success());
}

/// Sends a request as typed, with the admin token, and returns the whole response.
async fn request(rig: &Rig, line: &str, headers: &str) -> String {
    let token = std::fs::read_to_string(rig.path("data/admin-token")).unwrap();
    let (mut socket, mut response) = (TcpStream::connect(&rig.process().address).await.unwrap(), Vec::new());
    let head =
        format!("{line} HTTP/1.1\r\nConnection: close\r\nAuthorization: Bearer {}\r\n{headers}\r\n", token.trim());
    // A refusal may cut the connection before all has been sent or read.
    let _ = socket.write_all(head.as_bytes()).await;
    let _ = timeout(DEADLINE, socket.read_to_end(&mut response)).await.unwrap();
    String::from_utf8(response).unwrap()
}

async fn is_ready(rig: &Rig) {
    let all_connected = async || printed(rig, &["status"]).await.contains("2 of 2 bots connected");
    until("every bot has connected", all_connected).await;
}

#[tokio::test]
async fn a_paused_bot_stays_connected_and_silent_across_a_crash_until_it_is_resumed() {
    let mut rig = plain_fleet().await;
    assert_eq!(reported(&rig, &["pause", "ada"]).await, json!({ "running": true, "out": false, "paused": ["ada"] }));
    assert_eq!(rig.ask("all bots, hi").await, ["bram: hello"]);
    assert!(rig.stage.is_connected(ADA));
    rig.crash().await;
    rig.start().await;
    says(&rig, &["status"], &["ada is paused"]).await;
    assert_eq!(rig.process().metric(r#"greenroom_bot_paused{bot="ada"}"#).await, Some(1.0));
    assert_eq!(rig.process().metric(r#"greenroom_bot_paused{bot="bram"}"#).await, Some(0.0));
    assert_eq!(rig.ask("Ada, hi").await, NOTHING);
    says(&rig, &["resume", "ada"], &["ada is not paused"]).await;
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello"]);
}

#[tokio::test]
async fn a_stopped_fleet_takes_holds_for_its_next_start_and_says_what_needs_it_running() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    refuses(&rig, &["pause", "zed"], "no bot `zed`").await;
    refuses(&rig, &["restart", "ada"], "needs the fleet running").await;
    refuses(&rig, &["rollback"], "needs the fleet running").await;
    refuses(&rig, &["why", "1"], "there is no store").await;
    refuses(&rig, &["export", "all.jsonl"], "there is no store").await;
    assert!(!rig.path("data").exists() && !rig.path("all.jsonl").exists());

    says(&rig, &["pause", "ada"], &["ada is paused", "No fleet is running"]).await;
    refuses(&rig, &["resume", "zed"], "no bot `zed`").await;
    printed(&rig, &["pause", "bram"]).await;
    assert_eq!(reported(&rig, &["resume", "bram"]).await, json!({ "running": false, "out": false, "paused": ["ada"] }));
    assert_eq!(reported(&rig, &["out"]).await["out"], true);
    assert_eq!(reported(&rig, &["out", "--lift"]).await["out"], false);
    rig.start().await;
    assert_eq!(rig.ask("all bots, hi").await, ["bram: hello"]);
    for command in ["pause", "resume", "restart"] {
        refuses(&rig, &[command, "no/such?bot"], "no bot `no/such?bot`").await;
    }
}

#[tokio::test]
async fn out_disconnects_every_bot_and_holds_across_a_restart_and_nothing_said_meanwhile_is_answered() {
    let mut rig = plain_fleet().await;
    let before = rig.say("Ada, hi");
    rig.rest_after(before).await;
    says(&rig, &["out"], &["Every bot has disconnected"]).await;
    rig.stage.wait_until(DEADLINE, |stage| !stage.is_connected(ADA) && !stage.is_connected(BRAM)).await.unwrap();
    assert_eq!(rig.process().metric("greenroom_out").await, Some(1.0));
    let meanwhile = rig.say("Ada, are you there?");
    let connections = |rig: &Rig| [ADA, BRAM].map(|bot| rig.stage.stats(bot).identifies + rig.stage.stats(bot).resumes);

    rig.crash().await;
    rig.launch().await;
    until("the whole tree is up", async || printed(&rig, &["status"]).await.contains("watchdogs")).await;
    says(&rig, &["status"], &["0 of 2 bots connected", "The fleet is out"]).await;
    says(&rig, &["why", &meanwhile.to_string()], &["never seen", "greenroom out --lift"]).await;
    assert_eq!(connections(&rig), [1, 1]);

    assert_eq!(reported(&rig, &["out", "--lift"]).await, json!({ "running": true, "out": false, "paused": [] }));
    is_ready(&rig).await;
    rig.ask("Ada, and now?").await;
    assert_eq!(rig.replies_after(LOBBY, meanwhile), ["ada: hello"]);
    assert_ne!(reported(&rig, &["why", &meanwhile.to_string()]).await["bots"][0]["verdict"]["answer"], true);
}

#[tokio::test]
async fn restart_brings_back_a_parked_bot_and_health_is_degraded_meanwhile() {
    let rig = plain_fleet().await;
    assert_eq!(rig.process().get("/healthz").await, (200, "ok\n".into()));
    let alerting = async || rig.process().metric(r#"greenroom_watchdog_alerting{watchdog="connections"}"#).await;
    until("the watchdog is up and calm", async || alerting().await == Some(0.0)).await;
    rig.stage.close_socket(ADA, 4014).unwrap();
    until("the watchdog alerts", async || alerting().await == Some(1.0)).await;
    assert_eq!(rig.process().get("/healthz").await, (200, "degraded\nconnections: ada\n".into()));
    says(&rig, &["status"], &["ada is parked", "portal", "Degraded:\n  connections, ada"]).await;

    says(&rig, &["restart", "ada"], &["ada has restarted"]).await;
    assert!(rig.stage.is_connected(ADA));
    assert_eq!(reported(&rig, &["restart", "ada"]).await, json!({ "restarted": "ada" }));
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello"]);
    assert_eq!((rig.stage.stats(BRAM).identifies, rig.stage.stats(BRAM).resumes), (1, 0));

    rig.stage.close_socket(BRAM, 4004).unwrap();
    until("Bram is parked", async || printed(&rig, &["status"]).await.contains("bram is parked")).await;
    refuses(&rig, &["restart", "bram"], "BRAM_TOKEN").await;
}

#[tokio::test]
async fn rollback_restores_an_overwritten_plugin_across_a_restart_until_the_files_are_edited() {
    let chain = json!({ "persona": ["builtin", { "path": "policy.wasm", "settings": { "text": "Cheers." } }] });
    let mut rig = Rig::prepare(BINARY, json!({ "defaults": { "plugins": chain } })).await;
    let [good, bad] =
        ["examples/sign-off", "fixtures/misbehaving-persona"].map(|name| std::fs::read(plugin(name)).unwrap());
    let signs_off = async |rig: &Rig| rig.ask("Ada, hi").await[0].ends_with("Cheers.");
    rig.save("policy.wasm", good);
    rig.start().await;
    assert_eq!(rig.program.output(&["rollback"]).await.0, 1, "there is nothing to return to");
    rig.reloading(|rig| rig.save("policy.wasm", &bad)).await;
    assert!(!signs_off(&rig).await);

    says(&rig, &["rollback"], &["plugins", "The files on disk are untouched"]).await;
    assert!(signs_off(&rig).await && std::fs::read(rig.path("policy.wasm")).unwrap() == bad);
    shut_down(&mut rig).await;
    rig.start().await;
    assert!(signs_off(&rig).await);
    says(&rig, &["status"], &["Rolled back"]).await;

    rig.reconfigure(json!({ "timezone": "Europe/Oslo" })).await;
    assert!(!signs_off(&rig).await);
    assert_eq!(reported(&rig, &["status"]).await["rolled_back"], false);
}

#[tokio::test]
async fn a_rehearsal_on_the_fleets_port_is_not_taken_for_the_fleet() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    let mut rehearsal =
        rig.program.command(&["rehearse"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(rehearsal.stdout.take().unwrap()).lines();
    let address = loop {
        let line = timeout(DEADLINE, lines.next_line()).await.unwrap().unwrap().unwrap();
        if let Some((_, address)) = line.split_once("http://") {
            break address.trim_end_matches("/metrics").to_owned();
        }
    };
    rig.file["listen"] = address.into();
    rig.save("fleet.yaml", rig.file.to_string());

    refuses(&rig, &["export"], "there is no store").await;
    refuses(&rig, &["rollback"], "needs the fleet running").await;
    assert_eq!(reported(&rig, &["out"]).await["running"], false);
    let (_, status, aside) = rig.program.output(&["status", "--json"]).await;
    assert_eq!(serde_json::from_str::<Value>(&status).unwrap()["holds"]["out"], false);
    assert!(aside.contains("This is a rehearsal"), "{aside}");
}

#[tokio::test]
async fn an_actor_can_be_made_to_panic_and_the_fleet_answers_on() {
    let rig = plain_fleet().await;
    assert!(request(&rig, "POST /api/actors/outbox/ada/panic", "").await.ends_with(r#"{"panicked":1}"#));
    assert!(request(&rig, "POST /api/actors/outbox/zed/panic", "").await.starts_with("HTTP/1.1 404"));
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello"]);
    let restarts = async || rig.process().metric(r#"greenroom_actor_restarts_total{kind="outbox",name="ada"}"#).await;
    until("the outbox has restarted", async || restarts().await == Some(1.0)).await;
}

#[tokio::test]
async fn requests_are_bounded_and_every_command_route_needs_the_token() {
    let rig = plain_fleet().await;
    let mut dawdler = TcpStream::connect(&rig.process().address).await.unwrap();
    dawdler.write_all(b"GET /healthz HTTP/1.1\r\nX-Slow: ").await.unwrap();

    for (line, headers, status, words) in [
        ("POST /api/restore", "Content-Length: 20000000000\r\n".into(), 413, "limit of 16 GiB"),
        ("POST /api/restore?replace=perhaps", String::new(), 400, "replace"),
        ("POST /api/out", "Content-Length: 70000\r\n".into(), 413, "limit of 64 KiB"),
        ("GET /healthz", format!("X-Long: {}\r\n", "x".repeat(200_000)), 431, ""),
    ] {
        let response = request(&rig, line, &headers).await;
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")) && response.contains(words), "{line}: {response}");
    }
    for route in ["export", "restore", "out", "out/lift", "rollback", "bots/ada/pause", "actors/bot/ada/panic"] {
        assert_eq!(rig.process().get(&format!("/api/{route}")).await.0, 401, "{route}");
    }
    timeout(DEADLINE, dawdler.read_to_end(&mut Vec::new())).await.expect("unfinished headers meet a deadline").unwrap();
    assert_eq!(rig.ask("Ada, hi").await, ["ada: hello"]);
}
