//! MCP servers, and models that call their tools, in the running program.

use std::fs;

use super::*;

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/peers/mcp_server.py");
const UP: &str = r#"greenroom_actor_up{kind="mcp_server",name="peer"}"#;
const SECRET: &str = "canary-0123456789";

/// Ada may call all the tools of the server `peer`.
fn with_peer(server: Value) -> Value {
    json!({
        "mcp_servers": { "peer": server },
        "tool_rules": [{ "effect": "allow", "tools": ["peer.*"] }],
        "models": { "mock": { "context_tokens": 32000 } },
        "bots": { "ada": { "tools": ["peer"] } },
    })
}

fn peer() -> Value {
    json!({ "command": ["python3", PEER] })
}

/// Ada makes this call, and then says its result.
fn plan(rig: &Rig, call: Piece) {
    rig.model.script(move |request| match request.tool_results().pop() {
        None if request.bot() == "ada" => vec![call.clone()],
        result => vec![text(result.unwrap_or("hello".into()))],
    });
}

/// Asks Ada, whose turn must fail, and returns the cause.
async fn failure(rig: &Rig) -> String {
    let asked = rig.say("Ada, go");
    rig.rest_after(asked).await;
    assert_eq!(rig.reason(asked, "ada").await, "tool_failed");
    assert_eq!(rig.replies_after(LOBBY, asked), NOTHING);
    rig.process().api(&format!("/api/messages/{asked}")).await.to_string()
}

#[tokio::test]
async fn a_server_gets_only_what_the_file_hands_it_and_its_last_words_are_masked() {
    let mut rig =
        Rig::prepare(BINARY, with_peer(json!({ "command": ["python3", PEER], "pass_env": ["MCP_SECRET"] }))).await;
    rig.save(".env", format!("{}MCP_SECRET={SECRET}\n", fs::read_to_string(rig.path(".env")).unwrap()));
    rig.start().await;
    plan(&rig, call("env", json!({})));
    rig.ask("Ada, go").await;
    let request = rig.model.last_request();
    let env = &request.tool_results()[0];
    assert!(env.contains("MCP_SECRET=") && !env.contains(&token_env("ada")) && !request.0.to_string().contains(SECRET));

    plan(&rig, call("crash", json!({})));
    let (cause, alerted) = (failure(&rig).await, alert(&rig, "⚠️ the MCP server `peer` failed").await);
    for said in [cause, alerted] {
        assert!(said.contains("exit status: 3") && said.contains("bad key") && !said.contains(SECRET), "{said}");
    }
    plan(&rig, call("echo", json!({ "a": 1 })));
    assert_eq!(rig.ask("Ada, again").await, [r#"ada: {"a": 1}"#]);
    assert_eq!(fs::read_to_string(rig.path("calls")).unwrap(), "env\ncrash\necho\n");
    assert!(!json!(rig.process().log()).to_string().contains(SECRET));
}

#[tokio::test]
async fn a_server_that_is_not_installed_fails_only_its_bots_turns_until_a_reload_mends_it() {
    let mut rig = fleet(with_peer(json!({ "command": ["no-such-server"] }))).await;
    plan(&rig, call("echo", json!({})));
    assert!(failure(&rig).await.contains("`no-such-server` is not installed"));
    assert!(alert(&rig, "⚠️ the MCP server `peer` failed").await.contains("is not installed"));
    assert_eq!(rig.ask("Bram, hi").await, ["bram: hello"]);

    rig.reconfigure(json!({ "mcp_servers": { "peer": peer() } })).await;
    assert_eq!(rig.ask("Ada, again").await, ["ada: {}"]);
    alert(&rig, "works again").await;
    assert_eq!(rig.process().metric(UP).await, Some(1.0));

    rig.reconfigure(json!({ "bots": { "ada": { "tools": [] } } })).await;
    until("the server has gone", async || rig.process().metric(UP).await != Some(1.0)).await;
}

#[tokio::test]
async fn stop_cancels_a_call_and_the_death_of_an_actor_fails_one_without_repeating_it() {
    let rig = fleet(with_peer(peer())).await;
    let noted = async |expected: &str| {
        until("the server has noted it", async || fs::read_to_string(rig.path("calls")).is_ok_and(|it| it == expected))
            .await;
    };
    plan(&rig, call("hang", json!({})));
    rig.say("Ada, go");
    noted("hang\n").await;
    rig.ask("stop").await;
    let mut calls = String::from("hang\ncancelled\n");
    for (kind, name) in [("mcp_server", "peer"), ("mcp_servers", "mcp_servers")] {
        noted(&calls).await;
        plan(&rig, call("hang", json!({})));
        let kill = async {
            noted(&format!("{calls}hang\n")).await;
            assert!(rig.process().kill_actor(kind, name).await);
        };
        assert!(tokio::join!(failure(&rig), kill).0.contains("it was stopped during the call"));
        plan(&rig, call("echo", json!({})));
        assert_eq!(rig.ask("Ada, again").await, ["ada: {}"]);
        calls = fs::read_to_string(rig.path("calls")).unwrap();
    }
    assert_eq!(calls.matches("hang").count(), 3);
}

#[tokio::test]
async fn a_model_that_writes_its_calls_as_text_is_served_and_no_markup_ever_shows() {
    let mut file = with_peer(peer());
    file["models"]["mock"]["tool_calls"] = "text".into();
    let rig = fleet(file).await;
    rig.model.script(|request| match request.lines().len() {
        1 => vec![text("<tool_call>{\"name\": \"echo\", \"arguments\": {a}}</tool_call>")],
        3 => {
            ["<tool_", "call>{\"name\": \"echo\", \"argu", "ments\": {\"a\": 2}}</tool_call>It is 9."].map(text).into()
        }
        _ => vec![text("It is 2.")],
    });
    assert_eq!(rig.ask("Ada, go").await, ["ada: It is 2."]);
    assert_eq!(ever_shown(&rig, LOBBY), ["It is 2."]);
    let request = rig.model.last_request();
    assert!(request.tools().is_empty() && request.system().contains(r#"{"name": "echo""#));
    assert!(request.lines()[2].starts_with("user| <tool_response>\nError: "));
    assert_eq!(request.lines()[4], "user| <tool_response>\n{\"a\": 2}\n</tool_response>");
    assert_eq!(fs::read_to_string(rig.path("calls")).unwrap(), "echo\n");
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn the_reference_filesystem_server_writes_what_is_approved_and_nothing_else() {
    let programs = std::env::var("GREENROOM_MCP_FILESYSTEM").expect("run scripts/mcp-filesystem.sh");
    let mut file = with_peer(json!({ "command": [format!("{programs}/mcp-server-filesystem"), "notes"] }));
    file["tool_rules"][0]["tools"] = json!(["peer.read_*"]);
    let mut rig = Rig::prepare(BINARY, file).await;
    fs::create_dir(rig.path("notes")).unwrap();
    rig.start().await;
    for (label, name, written) in [("Allow", "yes.txt", Some("Grüße")), ("Deny", "no.txt", None)] {
        let path = rig.path("notes").join(name);
        plan(&rig, call("write_file", json!({ "path": path, "content": "Grüße" })));
        let asked = rig.say("Ada, write it down");
        let card = rig.posted(LOBBY, |post| post.id > asked && !post.buttons.is_empty()).await;
        assert!(card.text.contains("write_file") && !path.exists());
        rig.stage.tap(card.id, OPERATOR, label).await.unwrap();
        rig.rest_after(asked).await;
        assert_eq!(fs::read_to_string(path).ok().as_deref(), written);
        assert_eq!(rig.model.last_request().tool_results()[0].contains("Successfully wrote"), written.is_some());
    }
    plan(&rig, call("read_text_file", json!({ "path": rig.path("notes/yes.txt") })));
    assert_eq!(rig.ask("Ada, read it").await, ["ada: Grüße"]);
    plan(&rig, call("read_text_file", json!({ "path": rig.path("fleet.yaml") })));
    assert!(rig.ask("Ada, read the file").await[0].contains("Access denied"));
}
