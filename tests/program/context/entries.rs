//! Memories, the journal, facts, files, the rules and people.

use super::*;

every_way!(a_memory_is_added_found_edited_shared_merged_and_purged);
async fn a_memory_is_added_found_edited_shared_merged_and_purged(way: Way) {
    let shell = Shell::plain(way).await;
    let first = &shell.id(&["memory", "add", "Releases go out on Tuesdays.", "--name", "day", "--tags", "a,b"]).await;
    shell.fed(b"Releases go out on Tuesdays!\r\n", &["memory", "add", "--type", "reference"]).await;
    let second = &shell.column(&["memory", "list", "--type", "reference"], "id").await[0].to_string();
    assert_eq!(shell.text(&["memory", "show", second, "--body-only"]).await, "Releases go out on Tuesdays!\n");
    assert_eq!(shell.column(&["memory", "list", "--tag", "a,b"], "name").await, ["day"]);
    shell.says(&["memory", "list", "--limit", "1"], "1 of 2. Add --before").await;
    shell.says(&["memory", "search", "which", "releases?"], "day: Releases").await;
    shell.says(&["memory", "duplicates"], "alike\n").await;

    shell.text(&["memory", "edit", first, "Releases go out on Fridays.", "--tags", ""]).await;
    shell.says(&["memory", "history", first], "Tuesdays").await;
    assert_eq!(shell.json(&["memory", "pin", first]).await["tags"], json!([]));
    shell.says(&["memory", "unshare", first, "--with", "bram"], "is for ada,").await;
    shell.says(&["memory", "list"], "[pinned] [for ada]").await;
    assert_eq!(shell.column(&["recall", "Fridays", "--bot", "bram"], "id").await, NOTHING);
    shell.says(&["memory", "share", first, "--all-bots"], "is for all bots").await;
    assert_eq!(shell.column(&["memory", "unpin", first, second], "pinned").await, [false, false]);
    shell.fails(1, &["memory", "reject", first], "not a proposal").await;
    shell.fails(1, &["memory", "accept", first], "not a proposal").await;

    shell.text(&["memory", "merge", first, second]).await;
    shell.says(&["memory", "trash"], "Tuesdays!").await;
    assert_eq!(shell.json(&["memory", "restore", second]).await["state"], "active");
    shell.fails(1, &["memory", "purge", second], "trash").await;
    shell.text(&["memory", "delete", second]).await;
    shell.fails(2, &["memory", "purge"], "ID").await;
    assert_eq!(shell.json(&["memory", "purge", "--all"]).await["purged"], 1);
    shell.fails(1, &["memory", "show", second], second).await;
    shell.fails(1, &["memory", "add", "x", "--scope", "nowhere"], "nowhere").await;
    shell.fails(2, &["memory", "add", "x", "--type", "rumour"], "feedback").await;
    for (about, is_warned) in [("Sam", true), ("100000000000000001", false)] {
        let (code, _, errors) = shell.pipe(b"", &["memory", "add", about, "--type", "profile", "--about", about]).await;
        assert_eq!((code, errors.contains("no user id")), (0, is_warned), "{errors}");
    }
}

every_way!(the_journal_facts_rules_and_people_are_kept);
async fn the_journal_facts_rules_and_people_are_kept(way: Way) {
    let shell = Shell::plain(way).await;
    let entry = &shell.id(&["journal", "add", "Version 2 is out.", "--title", "Launch", "--actor", "ada"]).await;
    shell.fed(b"Version 3 is out.\n", &["journal", "edit", entry, "-"]).await;
    shell.says(&["journal", "list", "--actor", "ada"], "Launch: Version 3 is out.").await;
    assert_eq!(shell.column(&["recall", "version", "--kind", "journal"], "name").await, ["Launch"]);
    shell.text(&["journal", "delete", entry]).await;
    shell.fails(1, &["journal", "show", entry], entry).await;

    let key = "é 100%?a#b";
    shell.text(&["fact", "set", key, "-007.50", "--note", "offset"]).await;
    shell.fed(b"+1 & 2\n", &["fact", "set", key, "--scope", "study"]).await;
    assert_eq!(shell.text(&["fact", "get", key]).await, "-007.50\n");
    assert_eq!(shell.column(&["fact", "search", "+1 &"], "scope").await, [format!("channel:{STUDY}")]);
    shell.text(&["fact", "delete", key]).await;
    shell.fails(1, &["fact", "get", key], key).await;
    shell.fails(1, &["fact", "get", ".."], "cannot be a name").await;
    assert_eq!(shell.text(&["fact", "get", key, "--scope", "study"]).await, "+1 & 2\n");

    assert_eq!(shell.text(&["rules", "show"]).await, "\n");
    shell.text(&["rules", "write", "Be brief."]).await;
    shell.fed(b"Be kind.\n", &["rules", "write"]).await;
    shell.fails(1, &["rules", "write"], "standard input is empty").await;
    assert_eq!(shell.text(&["rules", "show", "--version", "2"]).await, "Be kind.\n");
    shell.says(&["rules", "revert"], "version 3").await;
    assert_eq!(shell.column(&["rules", "history"], "text").await, ["Be brief.", "Be kind.", "Be brief."]);

    let member = &MEMBER.to_string();
    shell.text(&["people", "set", member, "--name", "Sam", "--persona", "A sea captain."]).await;
    shell.says(&["people", "list"], "Sam  A sea captain.").await;
    shell.text(&["people", "set", member, "--persona", ""]).await;
    assert!(!shell.text(&["people", "show", member]).await.contains("captain"));
    assert_eq!(shell.json(&["forget", member]).await["removed"]["memory"], 1);
    assert_eq!(shell.column(&["people", "list"], "id").await, NOTHING);
}

every_way!(a_file_goes_up_and_comes_down_byte_for_byte_within_its_limit);
async fn a_file_goes_up_and_comes_down_byte_for_byte_within_its_limit(way: Way) {
    let rig = Rig::prepare(BINARY, json!({ "memory": { "max_file_size": "10MB", "knowledge": "kb" } })).await;
    fs::create_dir(rig.path("kb")).unwrap();
    rig.save("kb/tides.md", "The tide turns at six.");
    let shell = Shell::at(rig, way).await;
    let content: Vec<u8> = (0..9_000_000_u32).map(|n| (n % 251) as u8).collect();
    shell.save("big one.bin", &content);
    let big = &shell.id(&["files", "add", "big one.bin", "--bots", ""]).await;
    shell.text(&["files", "get", big, "copy.bin"]).await;
    assert!(fs::read(shell.path("copy.bin")).unwrap() == content && mode(shell.path("copy.bin")) == 0o600);
    assert!(shell.pipe(b"", &["files", "get", big]).await.1 == content);
    shell.says(&["files", "show", big], "bots     no bot").await;
    shell.save("huge.bin", vec![1; 12_000_000]);
    shell.fails(1, &["files", "add", "huge.bin"], "max_file_size").await;

    shell.fails(2, &["files", "add", "-"], "--name").await;
    shell.fed(b"Otters hold hands.", &["files", "add", "-", "--name", "otters.md"]).await;
    let small = &shell.column(&["files", "search", "otters"], "id").await[0].to_string();
    shell.text(&["files", "edit", small, "--name", "facts.md"]).await;
    shell.says(&["files", "show", small], "\nOtters hold hands.").await;
    shell.text(&["files", "delete", big]).await;
    assert_eq!(shell.column(&["files", "list"], "name").await, ["facts.md"]);
    until("the folder is read", async || shell.text(&["knowledge"]).await.contains("tides.md")).await;
    shell.says(&["recall", "when does the tide turn?"], "tides.md").await;
}

every_way!(an_edit_that_cannot_be_saved_is_kept);
async fn an_edit_that_cannot_be_saved_is_kept(way: Way) {
    let mut shell = Shell::plain(way).await;
    let id = &shell.id(&["memory", "add", "One."]).await;
    shell.fails(1, &["memory", "edit", id], "set VISUAL or EDITOR").await;
    shell.edits_with("true");
    shell.says(&["memory", "edit", id], "Nothing has changed").await;
    shell.edits_with("echo Two. >> \"$1\"");
    assert_eq!(shell.json(&["memory", "edit", id]).await["text"], "One.\nTwo.");

    for (command, meanwhile) in [
        (vec!["memory", "edit", id], format!("\"$GREENROOM\" memory edit {id} Theirs.")),
        (vec!["rules", "edit"], "\"$GREENROOM\" rules write Theirs.".into()),
        (vec!["persona", "edit", "ada"], "\"$GREENROOM\" persona write ada 'Their text.'".into()),
        (vec!["rules", "edit"], "exit 3".into()),
    ] {
        shell.edits_with(&format!("echo 'My text.' > \"$1\"; {meanwhile}"));
        let errors = shell.fails(1, &command, "is kept in ").await;
        let draft = errors.trim().rsplit_once("is kept in ").unwrap().1;
        assert_eq!((fs::read_to_string(draft).unwrap().as_str(), mode(draft)), ("My text.\n", 0o600));
    }
    assert_eq!(shell.text(&["rules", "show"]).await, "Theirs.\n");
    assert_eq!(shell.text(&["persona", "show", "ada"]).await, "Their text.\n");
}

#[tokio::test]
async fn stored_text_cannot_drive_the_terminal_and_json_still_gives_it_exactly() {
    let (shell, value) = (Shell::plain(Way::Running).await, "a\u{1b}[2Jb\u{9b}1m\u{7}\nforged row");
    shell.text(&["fact", "set", "key", value]).await;
    for command in ["fact get key", "fact show key", "fact list", "fact list --json", "recall forged"] {
        let output = shell.text(&command.split(' ').collect::<Vec<_>>()).await;
        assert!(output.contains("forged") && !output.contains(['\u{1b}', '\u{9b}', '\u{7}']), "{command}: {output:?}");
    }
    assert_eq!(shell.text(&["fact", "list"]).await.lines().count(), 1);
    assert_eq!(shell.json(&["fact", "get", "key"]).await["value"], value);
}
