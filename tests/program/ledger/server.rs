//! `greenroom mcp`.

use std::process::Stdio;

use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
    time::timeout,
};

use super::*;

/// Every line that the server writes must be the answer to the request before it.
struct Client {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    id: u64,
}

impl Client {
    async fn start(rig: &Rig, arguments: &[&str]) -> Self {
        let mut command = rig.program.command(&[&["mcp"], arguments].concat());
        command.env("GREENROOM_LOG", "debug").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = command.spawn().unwrap();
        let mut client = Self { lines: BufReader::new(server.stdout.take().unwrap()).lines(), server, id: 0 };
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
        assert_eq!(client.ask("initialize", hello).await["result"]["serverInfo"]["name"], "greenroom");
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).await;
        client
    }

    async fn send(&mut self, message: Value) {
        self.server.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn ask(&mut self, method: &str, params: Value) -> Value {
        self.id += 1;
        self.send(json!({ "jsonrpc": "2.0", "id": self.id, "method": method, "params": params })).await;
        let line = timeout(DEADLINE, self.lines.next_line()).await.unwrap().unwrap().unwrap();
        let answer: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(answer["id"], self.id);
        answer
    }

    async fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let result = self.ask("tools/call", json!({ "name": tool, "arguments": arguments })).await["result"].take();
        let text = result["content"][0]["text"].as_str().unwrap();
        if result["isError"] == true { Err(text.into()) } else { Ok(serde_json::from_str(text).unwrap()) }
    }
}

#[tokio::test]
async fn it_serves_a_stopped_fleet_which_can_start_between_calls() {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    let mut client = Client::start(&rig, &["--as", "claude"]).await;
    let kept = client.call("memory_remember", json!({ "text": "Deploys go out on Tuesdays." })).await.unwrap();
    let file = client.call("file_write", json!({ "name": "plan.md", "text": "é".repeat(32_001) })).await.unwrap();
    client.call("fact_set", json!({ "key": "web.port", "value": "8080" })).await.unwrap();
    client.call("journal_add", json!({ "text": "Moved the port.", "tags": ["web"] })).await.unwrap();
    let found = client.call("memory_search", json!({ "query": "when do deploys go out" })).await.unwrap();
    assert_eq!(found["items"][0]["id"], kept["id"]);
    assert_eq!(
        client.call("ledger_claim", json!({ "task": "Fix", "scope": "repo" })).await.unwrap()["owner"],
        "claude"
    );

    rig.start().await;
    assert_eq!(client.call("fact_get", json!({ "key": "web.port" })).await.unwrap()["value"], "8080");
    let journal = client.call("memory_list", json!({ "kind": "journal" })).await.unwrap();
    assert_eq!(journal["items"][0]["actor"], "claude");
    let first = client.call("memory_read", json!({ "kind": "file", "id": file["id"] })).await.unwrap();
    let rest = client.call("memory_read", json!({ "kind": "file", "id": file["id"], "offset": first["next"] })).await;
    assert_eq!(rest.unwrap()["text"], "é");
    for (tool, arguments, words) in [
        ("memory_search", json!({}), "`query` is missing"),
        ("memory_read", json!({ "kind": "memory", "id": "one" }), "`id` must fit"),
        ("memory_remember", json!({ "text": "x", "scope": "channel:1" }), "no argument \"scope\""),
        ("fact_get", json!({ "key": ".." }), "cannot be a name"),
        ("ledger_done", json!({ "id": 1 }), "needs `proof`"),
    ] {
        let why = client.call(tool, arguments).await.unwrap_err();
        assert!(why.contains(words), "{why}");
    }
    client.call("ledger_done", json!({ "id": 1, "proof": "commit 4f2a" })).await.unwrap();
    assert_eq!(client.call("ledger_tasks", json!({ "id": 1, "state": null })).await.unwrap()["state"], "done");
    alert(&rig, "**DONE** task 1 of `claude`").await;
    drop(client.server.stdin.take());
    assert!(timeout(DEADLINE, client.server.wait()).await.unwrap().unwrap().success());
}

#[tokio::test]
async fn a_client_is_shown_only_the_scopes_that_it_was_given() {
    let rig = plain_fleet().await;
    let mut inside = Client::start(&rig, &["--scope", "channel:77"]).await;
    let kept = inside.call("memory_remember", json!({ "text": "Sam plans a surprise party." })).await.unwrap();
    inside.call("fact_set", json!({ "key": "party", "value": "a surprise" })).await.unwrap();
    let reads = [
        ("memory_search", json!({ "query": "party" })),
        ("memory_read", json!({ "kind": "memory", "id": kept["id"] })),
        ("memory_list", json!({ "kind": "memory", "scope": "channel:77" })),
        ("fact_get", json!({ "key": "party", "scope": "channel:77" })),
    ];
    let url = format!("http://{}", rig.process().address);
    let remote = ["--all-scopes", "--read-only", "--url", &url, "--token-file", "data/admin-token"];
    let (mut outside, mut everywhere) = (Client::start(&rig, &[]).await, Client::start(&rig, &remote).await);
    for (client, is_shown) in [(&mut inside, true), (&mut outside, false), (&mut everywhere, true)] {
        for (tool, arguments) in reads.clone() {
            assert_eq!(format!("{:?}", client.call(tool, arguments).await).contains("surprise"), is_shown, "{tool}");
        }
    }
    assert_eq!(outside.call("fact_get", json!({ "key": "party" })).await.unwrap_err(), "there is no fact \"party\"");
    let write = json!({ "name": "memory_remember", "arguments": { "text": "x" } });
    assert_eq!(everywhere.ask("tools/call", write).await["error"]["code"], -32602);
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn the_official_mcp_client_uses_memory_and_the_ledger() {
    let python = std::env::var("GREENROOM_MCP_PYTHON").expect("GREENROOM_MCP_PYTHON=$(scripts/mcp-client.sh)/python");
    let (rig, script) = (plain_fleet().await, concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/peers/mcp_client.py"));
    let calls = json!([
        ["memory_remember", { "text": "Deploys go out on Tuesdays." }],
        ["memory_search", { "query": "deploys" }],
        ["ledger_claim", { "task": "Fix the login", "scope": "repo" }],
        ["ledger_claim", { "task": "Rename", "scope": "repo/src" }],
        ["memory_read", { "kind": 7 }],
    ]);
    // The handshake of the older revisions, and the newest revision, which has none.
    for mode in ["legacy", "auto"] {
        let mut client = Command::new(&python);
        client.args([script, mode, &calls.to_string(), BINARY, "mcp", "--as", "sdk"]).current_dir(rig.path(""));
        let output = timeout(DEADLINE, client.kill_on_drop(true).output()).await.unwrap().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["version"].as_str() > Some("2025-11-25"), mode == "auto", "{report}");
        assert_eq!((&report["tools"]["ledger_tasks"], &report["tools"]["ledger_done"]), (&json!(true), &json!(false)));
        let results = report["results"].as_array().unwrap();
        assert_eq!(results.iter().map(|it| it["error"] == true).collect::<Vec<_>>(), [false, false, false, true, true]);
        assert!(results[1]["text"].as_str().unwrap().contains("Tuesdays"), "{report}");
    }
    assert_eq!(reaches(&rig, 1, "claimed").await["owner"], "sdk");
}
