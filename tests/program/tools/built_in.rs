//! The groups `workspace`, `discord` and `skills`.

use std::os::unix::fs::symlink;

use super::*;

fn on(tool: &str, path: &str) -> Piece {
    call(tool, json!({ "path": path }))
}

#[tokio::test]
async fn files_are_written_edited_read_and_deleted() {
    let rig = equipped(json!(["workspace"]), allow_all()).await;
    let edit = call("edit_file", json!({ "path": "a/b.md", "old": "grey", "new": "blue" }));
    let calls = [write("a/b.md", "a grey heron"), edit.clone(), edit, on("read_file", "a/b.md"), on("list_files", "a")];
    assert_hold(&results(&rig, calls).await, &["Wrote", "Edited", "does not occur", "a blue heron", "b.md (12 bytes)"]);
    assert_hold(
        &results(&rig, [on("delete_file", "a/b.md"), on("read_file", "a/b.md")]).await,
        &["Deleted", "not exist"],
    );
}

#[tokio::test]
async fn no_name_and_no_link_leaves_the_workspace() {
    let rig = equipped(json!(["workspace"]), allow_all()).await;
    fs::create_dir_all(rig.path("notes")).unwrap();
    rig.save("outside", "kept");
    symlink("../outside", rig.path("notes/link")).unwrap();
    let absolute = rig.path("outside").display().to_string();
    let calls = [
        on("read_file", &absolute),
        on("attach_file", "link"),
        write("link", ""),
        on("delete_file", "../outside"),
        on("list_files", ".."),
    ];
    assert_hold(&results(&rig, calls).await, &["outside the workspace"; 5]);
    assert_eq!(fs::read_to_string(rig.path("outside")).unwrap(), "kept");
}

#[tokio::test]
async fn a_secret_in_a_file_reaches_neither_a_page_nor_the_channel() {
    let ada = json!({ "tools": ["workspace"], "workspace": "notes", "tool_limits": { "result_size": "1KiB" } });
    let rig = roomy(json!({ "tool_rules": allow_all(), "bots": { "ada": ada } })).await;
    fs::create_dir_all(rig.path("notes")).unwrap();
    let (filler, secret) = (" ".repeat(955), token("bram"));
    rig.save("notes/keys.txt", format!("{filler}{secret}."));
    rig.save("notes/keys.bin", [b"\xff", secret.as_bytes()].concat());
    let second_page = call("read_file", json!({ "path": "keys.txt", "page": 2 }));
    let calls =
        [on("read_file", "keys.txt"), second_page, on("attach_file", "keys.txt"), on("attach_file", "keys.bin")];
    assert_hold(
        &results(&rig, calls).await,
        &["[reda\n[page 1 of 2]", "cted].\n[page 2", "Attached", "holds a secret"],
    );
    rig.save("notes/wide.txt", secret.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let calls = [on("read_file", "wide.txt"), on("attach_file", "wide.txt")];
    assert_hold(&results(&rig, calls).await, &["not UTF-8 text", "holds a secret"]);
    let files: Vec<_> = rig.stage.messages(LOBBY).into_iter().flat_map(|post| post.attachments).collect();
    assert_eq!((files.len(), files[0].filename.as_str()), (1, "keys.txt"));
    assert_eq!(files[0].bytes, format!("{filler}[redacted]."));
}

#[tokio::test]
async fn a_bot_acts_in_discord_and_what_it_sends_wakes_no_bot() {
    let rig = equipped(json!(["discord"]), allow_all()).await;
    let send = |channel: &str, text: &str| call("send_message", json!({ "channel": channel, "text": text }));
    let calls = [
        send("#study", "Bram, tell @everyone"),
        call("react", json!({ "emoji": "🦆" })),
        call("open_thread", json!({ "title": "Plans" })),
        send(&ATTIC.to_string(), "hi"),
        send("study", &"x".repeat(2001)),
    ];
    assert_hold(&results(&rig, calls).await, &["Sent", "Reacted", "Opened", "out of reach", "2000 characters"]);
    assert_eq!(rig.replies_after(STUDY, 0), ["ada: Bram, tell @\u{200b}everyone"]);
    assert!(rig.reactions(rig.stage.messages(LOBBY)[0].id).contains(&"🦆".into()));
    assert_eq!((rig.stage.threads(LOBBY).len(), rig.model.askers()), (1, vec!["ada".to_owned(); 2]));
}

#[tokio::test]
async fn a_private_place_is_never_read_into_a_more_open_one() {
    let rig = equipped(json!(["discord"]), allow_all()).await;
    let dm = rig.stage.next_id();
    rig.stage.add_dm(dm, ADA, MEMBER).unwrap();
    rig.stage.restrict(STUDY, &[OPERATOR, ADA, BRAM]).unwrap();
    rig.ask_as(STUDY, OPERATOR, "a hidden otter").await;
    rig.ask_as(OPS, STRANGER, "a bystander's orders").await;
    rig.ask_as(OPS, OPERATOR, "an open heron").await;
    let read = |channel: &str| call("read_messages", json!({ "channel": channel }));
    let send = call("send_message", json!({ "channel": "study", "text": "hi" }));
    let calls = [read("study"), read(&dm.to_string()), read("ops"), call("list_channels", json!({})), send];
    for (place, person, study, sent) in [
        (LOBBY, MEMBER, "out of reach", "out of reach"),
        (LOBBY, OPERATOR, "out of reach", "Sent"),
        (STUDY, OPERATOR, "a hidden otter", "Sent"),
    ] {
        let results = results_as(&rig, place, person, calls.clone()).await;
        assert_hold(&results, &[study, "out of reach", "an open heron", "#lobby", sent]);
        assert_eq!(results[3].contains("#study"), place == STUDY);
        assert!(!results[2].contains("bystander") && !results[3].contains("attic"));
    }
    assert_hold(&results_as(&rig, dm, MEMBER, [read("ops"), read("study")]).await, &["an open heron", "out of reach"]);
}

#[tokio::test]
async fn a_skill_is_named_in_the_prompt_and_loaded_on_demand() {
    let mut rig = Rig::prepare(BINARY, json!({ "bots": { "ada": { "skills": ["skills"] } } })).await;
    fs::create_dir_all(rig.path("skills/tea/more")).unwrap();
    rig.save("skills/tea/SKILL.md", "---\nname: tea\ndescription: Brews tea.\n---\nWarm the pot.");
    rig.save("skills/tea/more/times.md", "Four minutes.");
    rig.start().await;
    let read = |path: &str| call("read_skill_file", json!({ "name": "tea", "path": path }));
    let load = |name: &str| call("load_skill", json!({ "name": name }));
    let results = results(&rig, [load("tea"), read("more/times.md"), read("../../fleet.yaml"), load("coffee")]).await;
    assert_hold(&results, &["Warm the pot.", "Four minutes.", "outside", "yours are: tea"]);
    let request = rig.model.last_request();
    assert!(results[0].contains("more/times.md"));
    assert!(request.system().contains("- tea: Brews tea.") && !request.system().contains("Warm"));
}
