//! What a turn shows, whom it holds up, and who else can ask for one.

use super::*;

#[tokio::test]
async fn turns_are_serial_and_hold_up_no_other_bot_and_no_command() {
    let rig = agent_fleet(json!({})).await;
    let first = rig.say("Ada, do wait");
    for text in ["Ada, second", "Ada, third", "/new", "Ada, fourth", "Bram, are you free?"] {
        rig.say(text);
    }
    rig.posted(LOBBY, |post| post.author == BRAM).await;
    rig.posted(LOBBY, |post| post.text.contains("new session")).await;
    receives(&rig, "session/prompt", 1).await;
    assert_eq!(prompts(&rig).len(), 1);
    rig.save("agent/go", "");
    rig.rest().await;
    let asked: Vec<_> = prompts(&rig).iter().map(|prompt| prompt.lines().last().unwrap().to_owned()).collect();
    assert_eq!(asked, ["Ada, do wait", "Ada, second", "Ada, third", "Ada, fourth"]);
    let mut replies = rig.replies_after(LOBBY, first).split_off(2);
    replies.sort();
    assert_eq!(replies, ["ada: Turn 1, at last.", "ada: Turn 1.", "ada: Turn 2.", "ada: Turn 3."]);
}

#[tokio::test]
async fn only_the_last_words_are_the_reply_and_its_deeds_back_them() {
    let rig = agent_fleet(json!({ "turn_log": "turns.jsonl" })).await;
    assert_eq!(rig.ask("Ada, do work").await, ["ada: I restarted nginx."]);
    assert_eq!(rig.ask("Ada, do quietly").await, ["ada: The work has ended, with no closing message."]);
    logs_prompt_tokens(&rig, 700).await;
}

#[tokio::test]
async fn a_watched_channel_shows_narration_and_diffs_but_no_thought() {
    let watch = json!({ "narration": "always", "tools": "diffs", "thinking": true });
    let rig = agent_fleet(json!({ "channels": { "lobby": { "watch": watch } } })).await;
    rig.ask("Ada, do work").await;
    for words in ["Let me look.", "new line"] {
        rig.posted(LOBBY, |post| post.text.contains(words)).await;
    }
    let shown = ever_shown(&rig, LOBBY).concat();
    assert!(!shown.contains("private thought") && !shown.contains("Hidden"), "{shown}");
}

#[tokio::test]
async fn the_end_of_a_long_turn_pings_whoever_asked() {
    let rig = agent_fleet(coder(json!({ "stall_after": "1ms" }))).await;
    assert_eq!(rig.ask_as(LOBBY, MEMBER, "Ada, begin").await, [format!("ada: <@{MEMBER}> Turn 1.")]);
    let failed = format!("ada: <@{MEMBER}> Ada did not finish: the coding agent failed.");
    assert_eq!(rig.ask_as(LOBBY, MEMBER, "Ada, do crash").await, [failed]);
    let posts = rig.stage.messages(LOBBY).into_iter().filter(|post| post.author == ADA);
    assert_eq!(posts.map(|post| post.revisions[0].pings.users.clone()).collect::<Vec<_>>(), [[MEMBER]; 2]);
}

#[tokio::test]
async fn a_member_works_in_a_session_of_its_own_and_pings_nobody() {
    let rig = agent_fleet(json!({
        "models": { "coder": { "stall_after": "1ms" } },
        "bots": { "bram": { "team": { "members": ["ada"] } } },
        "tool_rules": [{ "effect": "allow", "tools": ["team.*"] }],
    }))
    .await;
    rig.model.script(|request| match request.tool_results().is_empty() {
        true => vec![call("delegate", json!({ "tasks": [{ "member": "ada", "task": "Count the files" }] }))],
        false => vec![text("Ada has answered.")],
    });
    rig.ask("Ada, remember the walrus").await;
    assert_eq!(rig.ask("Bram, ask around").await, ["bram: Ada has answered."]);
    let report = format!("{:?}", rig.model.last_request().tool_results());
    assert!(report.contains("Turn 1.") && !report.contains("<@"), "{report}");
    assert!(prompts(&rig)[1].ends_with("Count the files") && !prompts(&rig)[1].contains("walrus"));
    until("the member's child has ended", async || processes(&rig).into_iter().map(is_running).eq([true, false])).await;
    assert_has(&rig.ask("Ada, go on").await[0], &["Turn 2."]);
}

#[tokio::test]
async fn an_isolated_schedule_leaves_the_channels_session_alone() {
    let mut rig = agent_fleet(json!({ "channels": { "lobby": { "agent": { "compose": true } } } })).await;
    rig.ask("Ada, remember the walrus").await;
    rig.ask("/enter").await;
    let schedule = json!({ "bot": "ada", "channel": "lobby", "every": "1s", "prompt": "Check the build" });
    rig.reconfigure(json!({ "schedules": { "check": schedule } })).await;
    receives(&rig, "session/prompt", 2).await;
    rig.reconfigure(json!({ "schedules": null })).await;
    assert!(prompts(&rig)[1].contains("Check the build") && !prompts(&rig)[1].contains("walrus"));
    rig.ask("Ada, go on").await;
    assert!(rig.ask("/enter").await.contains(&"ada: Turn 2.".into()));
}
