//! Servers that are child processes.

use std::process::Command;

use super::*;

async fn started(start: &str) -> World {
    let world = World::new().await;
    world.serve(McpTransport::Stdio(world.launch(start)), PATIENT);
    world
}

async fn ends(pid: &str) {
    let state = || Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    until(async || matches!(state().trim_ascii(), [] | [b'Z', ..])).await;
}

#[tokio::test]
async fn every_page_of_tools_is_listed_within_bounds_and_again_when_it_changes() {
    let world = started("").await;
    let tools: Vec<_> = world.servers.tools("peer").await.unwrap().iter().map(|tool| tool.describe()).collect();
    let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
    assert_eq!(names.join(" "), "echo env fail picky hang crash long_line junk chatter grow noisy expire");
    assert_eq!((tools[0].is_read_only, tools[1].is_read_only), (true, false));
    assert!(tools[0].purpose.len() < 2100 && !tools[0].purpose.contains(SECRET));
    assert_eq!(tools[1].parameters, json!({ "type": "object", "properties": {} }));
    world.call("grow").await.unwrap();
    until(async || world.tool("grown").await.is_some()).await;
}

#[tokio::test]
async fn calls_are_answered_refused_and_cancelled_and_noise_is_no_fault() {
    let world = started("").await;
    world.check_calls().await;
    assert!(world.call("noisy").await.is_ok());
}

#[tokio::test]
async fn a_server_that_crashes_or_floods_breaks_that_call_and_is_replaced() {
    for (tool, words) in [
        ("crash", "it ended (exit status: 3); it last wrote: first line | bad key "),
        ("long_line", "a message of over 8 MiB"),
        ("junk", "flooded"),
        ("chatter", "flooded"),
    ] {
        let world = started("").await;
        let (echo, pid) = (world.tool("echo").await.unwrap(), world.file("pid"));
        check_reason(&world.broken_by(tool).await, words);
        assert!(call(&*echo).await.is_ok());
        assert_eq!(world.tools_called(), [tool, "echo"]);
        ends(&pid).await;
        let troubles = world.wings.troubles.lock();
        assert!(matches!(&troubles[..], [Some(cause), None] if cause.contains(words)), "{troubles:?}");
    }
}

#[tokio::test]
async fn a_call_that_hangs_is_given_up_at_the_timeout_and_its_server_is_replaced() {
    let world = started("").await;
    let time_passes = async {
        until(async || world.file("calls") == "hang\n").await;
        let pid = world.file("pid");
        tokio::time::pause();
        tokio::time::advance(PATIENT).await;
        tokio::time::resume();
        pid
    };
    let (reason, pid) = tokio::join!(world.broken_by("hang"), time_passes);
    check_reason(&reason, "did not answer `hang` within its `timeout` of 60s");
    ends(&pid).await;
    assert!(world.call("echo").await.is_ok());
}

#[tokio::test]
async fn a_server_that_cannot_start_says_why() {
    check_reason(&started("crash").await.failure().await, "exit status: 3");
    check_reason(&started("endless").await.failure().await, "runs past 100 pages");
    let world = World::new().await;
    world.serve(McpTransport::Stdio(world.launch("hang")), Duration::from_millis(50));
    check_reason(&world.failure().await, "did not start within its `timeout` of 50ms");
    world.serve(McpTransport::Stdio(Launch { command: vec!["no-such-server".into()], ..world.launch("") }), PATIENT);
    check_reason(&world.failure().await, "`no-such-server` is not installed");
}

#[tokio::test]
async fn a_server_that_is_mended_comes_back_by_itself() {
    let world = World::new().await;
    let flaw = world.folder.path().join("out-of-order");
    std::fs::write(&flaw, "").unwrap();
    world.serve(McpTransport::Stdio(world.launch("")), PATIENT);
    world.failure().await;
    std::fs::remove_file(flaw).unwrap();
    until(async || world.tool("echo").await.is_some()).await;
    assert!(matches!(world.wings.troubles.lock()[..], [Some(_), None]));
}

#[tokio::test]
async fn only_a_reload_that_changes_a_server_restarts_it_and_one_that_removes_it_ends_it() {
    let world = started("").await;
    let (env, first) = (world.tool("env").await.unwrap(), world.file("pid"));
    world.serve(McpTransport::Stdio(world.launch("")), PATIENT);
    assert!(call(&*env).await.is_ok() && world.file("pid") == first);

    world.serve(McpTransport::Stdio(world.launch("changed")), PATIENT);
    assert!(call(&*env).await.unwrap().contains("MCP_START=changed"));
    ends(&first).await;

    let removal = async {
        until(async || world.file("calls").ends_with("hang\n")).await;
        world.reload(BTreeMap::new());
    };
    check_reason(&tokio::join!(world.broken_by("hang"), removal).0, "it was stopped");
    ends(&world.file("pid")).await;
    assert!(matches!(call(&*env).await, Err(ToolError::Broken(reason)) if reason.contains("no longer")));
    assert_eq!(*world.wings.troubles.lock(), []);
}

#[tokio::test]
async fn a_server_ends_with_the_tree() {
    let world = started("").await;
    let pid = world.tool("echo").await.map(|_| world.file("pid")).unwrap();
    world.tree.stop().await;
    ends(&pid).await;
}
