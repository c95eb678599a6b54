//! The terminal pane.

use super::*;

#[tokio::test]
async fn a_pane_is_edited_in_place_and_keeps_its_folder_across_a_restart() {
    let mut rig = fleet(with_shell(json!({}))).await;
    fs::create_dir(rig.path("it's")).unwrap();
    rig.save("it's/heron", "");
    let opened = rig.say("!");
    rig.say("!cd it* && false");
    rig.say("!ls");
    shows(&rig, opened, "$ cd it* && false\n[exit 1]\nit's $ ls\nheron\nit's $ ▏").await;
    rig.crash().await;
    rig.start().await;
    rig.say("!echo *");
    shows(&rig, opened, "heron\nit's $ echo *\nheron\n").await;
    assert_eq!(rig.replies_after(LOBBY, 0).len(), 1);

    fs::remove_dir_all(rig.path("it's")).unwrap();
    rig.say(MARK);
    rig.say("!q");
    assert!(shows(&rig, opened, "Closed.").await.text.contains("cd"));
    assert_eq!(run(&rig, "!echo alone").await, "```\nalone\n```\n-# exit 0");
    assert!(run(&rig, "!exit").await.contains("no pane is open") && runs(&rig) == 0);
}

#[tokio::test]
async fn a_pane_outlives_its_message_and_scrolls() {
    let rig = fleet(with_shell(json!({}))).await;
    let first = rig.say("!");
    rig.stage.delete(shows(&rig, first, "▏").await.id).unwrap();
    rig.say("!seq 1000");
    assert!(!shows(&rig, first, "999\n1000\n").await.text.contains("seq"));
    let second = rig.say("!");
    shows(&rig, second, "999\n1000\n").await;
    shows(&rig, first, "moved down").await;
}

#[tokio::test]
async fn a_pane_closes_when_it_has_been_idle() {
    let mut rig = fleet(with_shell(json!({}))).await;
    let opened = rig.say("!");
    shows(&rig, opened, "▏").await;
    until("the pane is stored", async || printed(&rig, &["export"]).await.contains("used_at")).await;
    rig.crash().await;
    let archive = printed(&rig, &["export"]).await;
    let (records, trailer) = archive.trim_end().rsplit_once('\n').unwrap();
    let mut trailer: Value = serde_json::from_str(trailer).unwrap();
    trailer.as_object_mut().unwrap().remove("sha256").unwrap();
    let (before, after) = records.split_once("\"used_at\":").unwrap();
    let (used_at, after) = after.split_at(after.find(|c: char| !c.is_ascii_digit()).unwrap());
    let earlier = used_at.parse::<i64>().unwrap() - 30 * 60_000 + 3000;
    rig.save("aged.jsonl", format!("{before}\"used_at\":{earlier}{after}\n{trailer}\n"));
    printed(&rig, &["restore", "aged.jsonl", "--replace"]).await;
    rig.start().await;
    shows(&rig, opened, "it was idle").await;
    assert!(run(&rig, "!true").await.contains("exit 0"));
}

#[tokio::test]
async fn a_pane_closes_when_the_shell_is_turned_off() {
    let mut rig = fleet(with_shell(json!({}))).await;
    let opened = rig.say("!");
    shows(&rig, opened, "▏").await;
    rig.reconfigure(json!({ "shell": null })).await;
    shows(&rig, opened, "no longer on").await;
}

#[tokio::test]
async fn forget_ends_an_operator_s_command_and_leaves_nothing_that_they_typed() {
    let rig = fleet(with_shell(json!({ "timeout": "10m" }))).await;
    let opened = rig.say("!");
    rig.say("!echo heron");
    rig.say("!echo egret; sleep 600");
    shows(&rig, opened, "\negret").await;
    let holds_them = async || {
        let archive = printed(&rig, &["export"]).await;
        let state = archive.lines().find(|line| line.contains("shell/state")).unwrap().to_owned();
        [&OPERATOR.to_string(), "heron", "egret"].map(|trace| state.contains(trace))
    };
    assert_eq!(holds_them().await[..2], [true; 2]);
    printed(&rig, &["forget", &OPERATOR.to_string(), "--yes"]).await;
    shows(&rig, opened, "```\n$ ▏").await;
    assert_eq!(holds_them().await, [false; 3]);
}
