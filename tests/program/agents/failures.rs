//! An agent's trouble fails its turn and nothing more, and no process outlives the fleet.

use super::*;

#[tokio::test]
async fn an_agent_that_crashes_floods_or_speaks_garbage_fails_that_turn() {
    let rig = agent_fleet(json!({})).await;
    for (how, cause) in [
        ("crash", "it ended (exit status: 3). Its last lines: first complaint | last complaint about crash"),
        ("garbage", "its output is not ACP"),
        ("line", "a line of over 16 MiB"),
        ("babble", "it flooded its reply"),
    ] {
        assert_has(&failure(&rig, rig.say(format!("Ada, do {how}"))).await, &["agent_failed: agent coder: ", cause]);
        all_end(&rig).await;
    }
    assert_eq!(ever_shown(&rig, LOBBY), NOTHING);
    assert_eq!(rig.ask("Ada, go on").await, ["ada: Turn 5."]);
}

#[tokio::test]
async fn an_agent_that_hangs_or_never_ends_is_timed_out() {
    let mut rig = agent_fleet(coder(json!({ "idle_timeout": "1s" }))).await;
    assert_has(&failure(&rig, rig.say("Ada, do hang")).await, &["timed_out: ", "silent for 1s, its `idle_timeout`"]);
    rig.reconfigure(coder(json!({ "idle_timeout": null, "timeout": "2s" }))).await;
    assert_has(&failure(&rig, rig.say("Ada, do busywork")).await, &["timed_out: ", "over 2s, its `timeout`"]);
    all_end(&rig).await;
    assert_eq!(rig.ask("Bram, are you well?").await, ["bram: hello"]);
}

#[tokio::test]
async fn an_agent_that_cannot_begin_says_what_to_change() {
    let mut rig = agent_fleet(json!({ "bots": { "ada": { "agent": { "permission_mode": "bold" } } } })).await;
    assert_has(&failure(&rig, rig.say("Ada, begin")).await, &["is `bold`, and its modes are: default, plan"]);
    rig.reconfigure(coder(json!({ "env": { "AGENT_SIGNED_OUT": "yes" } }))).await;
    assert_has(&failure(&rig, rig.say("Ada, begin")).await, &["it needs authentication", "`pass_env`"]);
    rig.reconfigure(coder(json!({ "command": ["no-such-agent"] }))).await;
    assert_has(&failure(&rig, rig.say("Ada, begin")).await, &["agent_failed: ", "`no-such-agent` is not installed"]);
    assert_eq!(prompts(&rig), NOTHING);
}

#[tokio::test]
async fn a_killed_actor_takes_its_child_along() {
    let rig = agent_fleet(json!({})).await;
    for (earlier, (kind, name)) in [("agent", "ada"), ("agent_pool", "agent_pool")].into_iter().enumerate() {
        let asked = rig.say("Ada, do stall");
        receives(&rig, "stray", earlier + 1).await;
        assert!(rig.process().kill_actor(kind, name).await);
        assert_has(&failure(&rig, asked).await, &["agent_failed: "]);
        all_end(&rig).await;
    }
    assert_eq!(rig.ask("Ada, go on").await, ["ada: Turn 3."]);
}

#[tokio::test]
async fn a_crash_leaves_no_process_and_sends_no_prompt_twice() {
    let mut rig = agent_fleet(json!({})).await;
    let asked = rig.say("Ada, do stall");
    receives(&rig, "stray", 1).await;
    rig.reason(rig.say("Ada, and then this"), "ada").await;
    rig.crash().await;
    all_end(&rig).await;

    rig.start().await;
    let notice = rig.posted(LOBBY, |post| post.text.contains("a restart cut its work short")).await;
    assert_eq!((notice.reply_to(), notice.pings.users), (Some(asked), vec![OPERATOR]));
    rig.posted(LOBBY, |post| post.text == "Turn 2.").await;
    assert_eq!(prompts(&rig).len(), 2);
}

#[tokio::test]
async fn a_reply_that_a_crash_kept_from_discord_is_posted_without_new_work() {
    let mut rig = agent_fleet(json!({})).await;
    rig.stage.hold_responses(ADA, Route::CreateMessage).unwrap();
    let asked = rig.say("Ada, begin");
    rig.posted(LOBBY, |post| post.author == ADA).await;
    rig.crash().await;
    rig.stage.release_responses(ADA, Route::CreateMessage).unwrap();
    rig.start().await;
    rig.rest().await;
    assert_eq!((rig.replies_after(LOBBY, asked), prompts(&rig).len()), (vec!["ada: Turn 1.".into()], 1));
}

#[tokio::test]
async fn a_child_sees_no_token_and_ends_with_the_fleet() {
    let mut rig = prepare(json!({})).await;
    let mut command = rig.program.command(&["run"]);
    command.envs(BOTS.map(|(key, _)| (token_env(key), token(key)))).stderr(std::process::Stdio::null());
    let mut running = command.spawn().unwrap();
    rig.stage.wait_until(DEADLINE, |stage| stage.is_connected(ADA)).await.unwrap();
    rig.say(format!("Ada, with {}, do spawn", token("bram")));
    rig.posted(LOBBY, |post| post.text == "It runs.").await;
    assert!(!std::fs::read_to_string(rig.path("agent/log")).unwrap().contains(&token("")));
    assert_eq!(processes(&rig).into_iter().map(is_running).collect::<Vec<_>>(), [true; 2]);

    let fleet = running.id().unwrap().to_string();
    assert!(std::process::Command::new("sh").args(["-c", "kill -TERM $0", &fleet]).status().unwrap().success());
    assert!(tokio::time::timeout(DEADLINE, running.wait()).await.unwrap().unwrap().success());
    all_end(&rig).await;

    rig.start().await;
    assert_eq!(rig.ask("Ada, go on").await, ["ada: Turn 2."]);
}
