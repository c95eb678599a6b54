//! Files in both directions, and compose mode.

use std::fs;

use super::*;

fn composing() -> Value {
    json!({ "channels": { "lobby": { "mode": "home", "bot": "ada", "agent": { "compose": true } } } })
}

/// The contents of the files that the latest prompt names.
fn saved(rig: &Rig) -> Vec<String> {
    let (prompt, workspace) = (prompts(rig).pop().unwrap(), workspaces(rig).pop().unwrap());
    let paths = prompt.lines().filter_map(|line| Some(line.split_once("working directory as ")?.1));
    paths.map(|path| fs::read_to_string(workspace.join(path)).unwrap()).collect()
}

#[tokio::test]
async fn attachments_are_saved_in_the_workspace_and_nowhere_else() {
    let rig = agent_fleet(json!({})).await;
    let draft = Draft::new("Ada, read these").file("a.txt", "text/plain", "one").file("a.txt", "text/plain", "two");
    rig.ask(draft.file("..x; y", "text/plain", "three").file("big.zip", "application/zip", vec![0; 26 << 20])).await;
    assert_eq!(saved(&rig), ["one", "two", "three"]);
    assert_has(&prompts(&rig)[0], &["-2-..x__y", "\"big.zip\" could not be saved: it is over the limit of 25 MiB"]);

    let (uploads, elsewhere) = (workspaces(&rig)[0].join(".greenroom/uploads"), rig.path("elsewhere"));
    fs::remove_dir_all(&uploads).unwrap();
    fs::create_dir(&elsewhere).unwrap();
    std::os::unix::fs::symlink(&elsewhere, uploads).unwrap();
    rig.ask(Draft::new("Ada, and this").file("b.txt", "text/plain", "four")).await;
    assert_has(&prompts(&rig)[1], &["\"b.txt\" could not be saved"]);
    assert_eq!(elsewhere.read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn the_agent_attaches_only_files_of_its_workspace_and_no_secret() {
    let rig = agent_fleet(json!({})).await;
    rig.save("agent/outside.txt", token("bram"));
    let reply = rig.ask("Ada, do attach").await.pop().unwrap();
    let refusals = ["dump.bin holds a secret", "link.txt is outside the workspace", "/.env is outside the workspace"];
    assert!(reply.starts_with("ada: Here you are.\n") && !reply.contains("ATTACH"), "{reply}");
    assert_has(&reply, &refusals);
    let files = rig.stage.messages(LOBBY).into_iter().flat_map(|post| post.attachments);
    let files: Vec<_> = files.map(|file| (file.filename, file.bytes.to_vec())).collect();
    let expected = [("my_plot.png", &b"\x89PNG\xff"[..]), ("report.txt", b"The key is [redacted] today.")];
    assert_eq!(files, expected.map(|(name, bytes)| (name.to_owned(), bytes.to_vec())));
}

#[tokio::test]
async fn compose_mode_keeps_each_persons_messages_until_enter_even_through_a_crash() {
    let mut rig = agent_fleet(composing()).await;
    let first = rig.say(Draft::new("first part").file("a.txt", "text/plain", "one"));
    rig.ask_as(LOBBY, MEMBER, "a part of my own").await;
    assert_eq!((rig.reason(first, "ada").await, rig.reactions(first)), ("buffered".into(), vec!["📝".into()]));
    assert!(log(&rig).is_empty());
    // Its file can no longer be fetched.
    rig.stage.delete(first).unwrap();
    rig.crash().await;
    rig.start().await;

    rig.say("second part");
    assert_eq!(rig.ask(Draft::new("/enter").file("b.txt", "text/plain", "two")).await, ["ada: Turn 1."]);
    let prompt = &prompts(&rig)[0];
    assert!(prompt.find("first part").unwrap() < prompt.find("second part").unwrap() && !prompt.contains("my own"));
    assert_eq!(saved(&rig), ["one", "two"]);
    assert_has(&rig.ask("/enter").await[0], &["nothing to send"]);
    assert_eq!(rig.ask_as(LOBBY, MEMBER, "!enter").await, ["ada: Turn 2."]);
}

#[tokio::test]
async fn waiting_messages_are_bounded_outlast_a_failed_start_and_are_discarded_by_new() {
    let mut rig = agent_fleet(composing()).await;
    for number in 1..=50 {
        rig.say(format!("part {number}"));
    }
    assert_has(&rig.ask("one too many").await[0], &["not kept: 50 messages are waiting"]);
    rig.reconfigure(coder(json!({ "env": { "AGENT_SIGNED_OUT": "yes" } }))).await;
    assert_has(&failure(&rig, rig.say("/enter")).await, &["it needs authentication"]);
    assert_has(&rig.ask("/new").await[0], &["Your waiting messages are discarded."]);
    assert_has(&rig.ask("/enter").await[0], &["nothing to send"]);
}
