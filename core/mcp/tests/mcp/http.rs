//! Servers behind streamable HTTP.

use greenroom_workspace::{Child, Pipes};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::ChildStderr,
};

use super::*;

/// The server ends when the child is dropped.
async fn started(path: &str, key: &str) -> (World, (Child, ChildStderr)) {
    let world = World::new().await;
    let mut launch = world.launch("");
    launch.command.push("--http".into());
    let (child, Pipes { output, errors, .. }) = Child::start(&launch).unwrap();
    let url = BufReader::new(output).lines().next_line().await.unwrap().unwrap() + path;
    let headers = [("X-Team".into(), Secret::new("blue"))].into();
    world.serve(McpTransport::Http { url, key: Some(Secret::new(key)), headers }, PATIENT);
    (world, (child, errors))
}

#[tokio::test]
async fn calls_are_answered_refused_and_cancelled_in_streams_and_in_documents() {
    for path in ["/events", "/json"] {
        let (world, _server) = started(path, SECRET).await;
        world.check_calls().await;
    }
}

#[tokio::test]
async fn a_changed_list_is_read_again() {
    let (world, _server) = started("/events", SECRET).await;
    world.call("grow").await.unwrap();
    until(async || world.tool("grown").await.is_some()).await;
}

#[tokio::test]
async fn an_expired_session_is_renewed_with_no_alert_and_the_model_is_told_to_call_again() {
    let (world, _server) = started("/json", SECRET).await;
    world.call("expire").await.unwrap();
    assert!(matches!(world.call("env").await, Err(ToolError::Refused(text)) if text.contains("was not made")));
    assert!(world.call("echo").await.is_ok());
    assert_eq!((world.file("calls").as_str(), world.wings.troubles.lock().len()), ("expire\necho\n", 0));
}

#[tokio::test]
async fn a_flood_breaks_that_call_alone() {
    for (path, tool, words) in [
        ("/json", "long_line", "over 8 MiB"),
        ("/events", "long_line", "over 8 MiB"),
        ("/events", "chatter", "flooded"),
    ] {
        let (world, _server) = started(path, SECRET).await;
        check_reason(&world.broken_by(tool).await, words);
        assert!(world.call("echo").await.is_ok());
        assert_eq!(world.tools_called(), [tool, "echo"]);
    }
}

#[tokio::test]
async fn a_server_that_dies_in_a_call_breaks_it_and_is_then_known_to_be_down() {
    let (world, _server) = started("/events", SECRET).await;
    check_reason(&world.broken_by("crash").await, "hung up before it answered `crash`");
    check_reason(&world.failure().await, "cannot be reached");
}

#[tokio::test]
async fn a_refusal_names_the_key_to_change() {
    let (world, _server) = started("/json", "wrong-canary-key").await;
    check_reason(&world.failure().await, "401 Unauthorized; check its `key_env` and `headers`; it said: Bearer ");
    let (world, _server) = started("/moved", SECRET).await;
    check_reason(&world.failure().await, "redirects are not followed");
}
