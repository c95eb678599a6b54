//! Watching work: narration, the trace, the indicator, subagents and the retry button.

mod retry;

use super::*;

const THREAD: u64 = 200_000_000_000_000_021;

fn watched(watch: Value) -> Value {
    json!({
        "channels": { "lobby": { "watch": watch } },
        "tool_rules": [{ "effect": "allow", "tools": ["write_file"] }],
        "bots": { "ada": { "tools": ["workspace"] } },
    })
}

fn everything(narration: &str, tools: &str) -> Value {
    watched(json!({ "narration": narration, "tools": tools, "thinking": true, "reaction": true }))
}

/// Says `narration`, writes a file, and answers once the gate "go" is open.
fn write_a_file(rig: &Rig, narration: String, content: String) {
    rig.model.script(move |request| match request.tool_results().is_empty() {
        true => vec![text(&narration), call("write_file", json!({ "path": "plan.md", "content": content }))],
        false => vec![Piece::Gate("go"), text("Here you are.")],
    });
}

fn texts(stage: &greenroom_stage::Stage, channel: u64) -> Vec<String> {
    stage.messages(channel).into_iter().filter(|post| bot_key(post.author).is_some()).map(|post| post.text).collect()
}

/// Waits until the bots' messages are these, in any order.
pub async fn comes_to_show(rig: &Rig, channel: u64, expected: &[&str]) {
    let sorted = |mut texts: Vec<String>| {
        texts.sort();
        texts
    };
    let expected = sorted(expected.iter().map(|text| text.to_string()).collect());
    let _ = rig.stage.wait_until(DEADLINE, |stage| sorted(texts(stage, channel)) == expected).await;
    assert_eq!(sorted(texts(&rig.stage, channel)), expected);
}

async fn comes_to_have(rig: &Rig, message: u64, emoji: &[&str]) {
    let _ = rig.stage.wait_until(DEADLINE, |_| rig.reactions(message) == emoji).await;
    assert_eq!(rig.reactions(message), emoji);
}

async fn is_at_work(rig: &Rig, channel: u64, message: u64) {
    rig.posted(channel, |post| post.text.starts_with('💭')).await;
    rig.posted(channel, |post| post.text.contains("✓")).await;
    rig.posted(channel, |post| post.text.contains("thinking… ")).await;
    rig.stage.wait_until(DEADLINE, |_| rig.reactions(message).contains(&"🔧".into())).await.unwrap();
}

#[tokio::test]
async fn work_is_shown_in_a_thread_masked_and_wakes_no_bot() {
    let rig = fleet(everything("always", "diffs")).await;
    rig.stage.add_thread(LOBBY, THREAD, "plans", OPERATOR).unwrap();
    write_a_file(&rig, format!("Bram, can you help? <@{BRAM}> <@{MEMBER}>"), format!("```\n{}", token("bram")));
    let asked = rig.stage.say(THREAD, OPERATOR, "Ada, write the plan").unwrap();
    is_at_work(&rig, THREAD, asked).await;
    rig.model.open("go");

    let narration = format!("💭 **Ada**\n> Bram, can you help? <@{BRAM}> <@{MEMBER}>");
    let trace = "🔧 **Ada**\n```diff\n+ ✓ write_file plan.md\n ┌ plan.md: +2 -0\n\
                 +│`\u{200b}`\u{200b}`\n+│[redacted]\n```";
    comes_to_show(&rig, THREAD, &[&narration, trace, "Here you are."]).await;
    comes_to_have(&rig, asked, &["✅"]).await;
    rig.rest().await;
    assert_eq!(rig.model.askers(), ["ada", "ada"]);
    let posts = rig.stage.all_messages(THREAD).into_iter().filter(|post| post.author == ADA);
    assert!(posts.flat_map(|post| post.revisions).all(|revision| revision.pings.users.is_empty()));
}

#[tokio::test]
async fn only_the_reply_shows_in_another_channel_or_after_a_collapse() {
    let rig = fleet(everything("collapse", "collapse")).await;
    write_a_file(&rig, "One moment".into(), "a".into());
    let elsewhere = rig.stage.say(STUDY, OPERATOR, "Ada, write it").unwrap();
    is_at_work(&rig, LOBBY, rig.say("Ada, write it")).await;
    rig.model.open("go");
    comes_to_show(&rig, LOBBY, &["Here you are."]).await;
    rig.rest_after(elsewhere).await;
    assert_eq!(ever_shown(&rig, STUDY), ["Here you are."]);
}

#[tokio::test]
async fn work_goes_in_the_thread_that_the_reply_opens() {
    let mut patch = watched(json!({ "narration": "always" }));
    patch["channels"]["lobby"]["auto_thread"] = true.into();
    let rig = fleet(patch).await;
    write_a_file(&rig, "One moment".into(), "a".into());
    let thread = rig.say("Ada, write it");
    comes_to_show(&rig, thread, &["💭 **Ada**\n> One moment"]).await;
    rig.model.open("go");
    comes_to_show(&rig, thread, &["💭 **Ada**\n> One moment", "Here you are."]).await;
    assert_eq!(ever_shown(&rig, LOBBY), NOTHING);
}

#[tokio::test]
async fn a_stop_leaves_nothing_at_work_even_if_the_actor_has_crashed() {
    let rig = fleet(everything("collapse", "collapse")).await;
    write_a_file(&rig, "One moment".into(), "a".into());
    let asked = rig.say("Ada, write it");
    is_at_work(&rig, LOBBY, asked).await;
    assert!(rig.process().kill_actor("watch", "watch").await);
    rig.say("stop");
    comes_to_show(&rig, LOBBY, &[]).await;
    comes_to_have(&rig, asked, &[]).await;
}

#[tokio::test]
async fn what_a_killed_process_left_is_tidied_by_the_next() {
    let mut rig = fleet(everything("collapse", "collapse")).await;
    write_a_file(&rig, "One moment".into(), "a".into());
    let asked = rig.say("Ada, write it");
    is_at_work(&rig, LOBBY, asked).await;
    rig.crash().await;
    rig.model.open("go");
    rig.start().await;
    comes_to_show(&rig, LOBBY, &["Here you are."]).await;
    comes_to_have(&rig, asked, &["✅"]).await;
    let is_clear = async || !rig.program.output(&["export"]).await.1.contains("watch/show/");
    until("its records are gone", is_clear).await;
}

#[tokio::test]
async fn subagents_have_a_live_panel_and_are_listed_anywhere_for_those_admitted() {
    let rig = fleet(json!({
        "channels": { "lobby": { "watch": { "subagents": true } } },
        "members": { "scout": { "model_settings": { "extra": { "user": "scout" } } } },
        "bots": { "ada": { "team": ["scout"] } },
    }))
    .await;
    rig.model.script(|request| match (request.bot(), request.tool_results().is_empty()) {
        ("scout", _) => vec![Piece::Gate("go"), text("Found."), Piece::Usage(1000, 500)],
        (_, true) => vec![call("delegate", json!({ "tasks": [{ "member": "scout", "task": "find the keys" }] }))],
        (_, false) => vec![text("Under the mat.")],
    });
    rig.say("Ada, where are the keys?");
    let panel = rig.posted(LOBBY, |post| post.text.contains("1 running") && post.text.contains("find the keys")).await;
    rig.stage.say(STUDY, MEMBER, "Ada, where are the keys?").unwrap();
    rig.model.asked(4).await;

    let unheard = rig.stage.say(STUDY, STRANGER, "!agents").unwrap();
    let command = rig.stage.say(STUDY, MEMBER, "!agents").unwrap();
    assert!(rig.posted(STUDY, |post| post.author == ADA).await.text.contains("· find the keys ·"));
    assert_eq!([rig.reason(unheard, "ada").await, rig.reason(command, "ada").await], ["not_allowed", "command"]);

    rig.model.open("go");
    rig.posted(LOBBY, |post| post.id == panel.id && post.text.contains("1 done · 1.5k tokens")).await;
    rig.rest().await;
    assert_eq!(texts(&rig.stage, STUDY)[1..], ["Under the mat."]);
}
