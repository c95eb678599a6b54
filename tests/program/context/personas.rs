//! `greenroom persona`.

use super::*;

async fn with_files(way: Way) -> Shell {
    let ada = json!({ "persona_file": "ada.md", "context_files": ["style.md", "shelf/notes.md", "notes.md"] });
    let (mut cleo, bram) = (bot("cleo"), json!({ "persona": "You are Bram.", "context_files": ["style.md"] }));
    cleo["card"] = "cleo.json".into();
    let rig = Rig::prepare(BINARY, json!({ "bots": { "ada": ada, "bram": bram, "cleo": cleo } })).await;
    fs::create_dir(rig.path("shelf")).unwrap();
    for (name, text) in [
        ("shelf/real.md", "You are Ada.\n"),
        ("style.md", "Be terse."),
        ("shelf/notes.md", "Far."),
        ("notes.md", "Near."),
    ] {
        rig.save(name, text);
    }
    rig.save("cleo.json", json!({ "name": "Cleo", "description": "A smuggler." }).to_string());
    fs::set_permissions(rig.path("shelf/real.md"), fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("shelf/real.md", rig.path("ada.md")).unwrap();
    Shell::at(rig, way).await
}

every_way!(a_persona_file_keeps_its_link_its_mode_and_every_text_that_it_had);
async fn a_persona_file_keeps_its_link_its_mode_and_every_text_that_it_had(way: Way) {
    let shell = with_files(way).await;
    let on_disk = || fs::read_to_string(shell.rig.path("shelf/real.md")).unwrap();
    shell.says(&["persona", "write", "ada", "You are second."], "version 2").await;
    assert_eq!((on_disk().as_str(), mode(shell.rig.path("ada.md"))), ("You are second.\n", 0o640));
    assert!(shell.rig.path("ada.md").is_symlink());

    shell.rig.save("shelf/real.md", "You are edited outside.");
    shell.fed(b"You are fourth.", &["persona", "write", "ada", "ada.md", "-"]).await;
    let texts = ["You are fourth.", "You are edited outside.", "You are second.", "You are Ada."];
    assert_eq!(shell.column(&["persona", "history", "ada"], "text").await, texts);
    shell.text(&["persona", "revert", "ada"]).await;
    assert_eq!(on_disk(), "You are edited outside.\n");
    shell.text(&["persona", "revert", "ada", "--version", "1"]).await;
    shell.fails(1, &["persona", "write", "ada", " "], "cannot be empty").await;
    shell.fails(2, &["persona", "write", "ada", "style.md"], "a file's name").await;
    assert_eq!(shell.text(&["persona", "show", "ada"]).await, "You are Ada.\n");
}

every_way!(only_what_the_fleet_names_is_reached_and_a_card_is_only_shown);
async fn only_what_the_fleet_names_is_reached_and_a_card_is_only_shown(way: Way) {
    let shell = with_files(way).await;
    let kinds = ["persona_file", "context_file", "context_file", "context_file", "inline", "context_file", "card"];
    assert_eq!(shell.column(&["persona", "list"], "kind").await, kinds);
    shell.says(&["persona", "write", "ada", "style.md", "Be florid."], "used by bram").await;
    assert_eq!(shell.text(&["persona", "show", "bram", "style.md"]).await, "Be florid.\n");
    shell.text(&["persona", "write", "ada", "shelf/notes.md", "Farther."]).await;
    assert_eq!(shell.text(&["persona", "show", "ada", "notes.md"]).await, "Near.\n");
    for file in [".env", "fleet.yaml", "../.env", "shelf/real.md"] {
        shell.fails(1, &["persona", "show", "ada", file], "ada has no").await;
        shell.fails(1, &["persona", "write", "ada", file, "Some text."], "ada has no").await;
    }
    shell.fails(1, &["persona", "show", "zed"], "no bot `zed`").await;

    shell.says(&["persona", "show", "cleo"], "## Description\n\nA smuggler.").await;
    shell.fails(1, &["persona", "edit", "cleo"], "SillyTavern").await;
    shell.fails(1, &["persona", "write", "cleo", "Some text."], "SillyTavern").await;
}

#[tokio::test]
async fn an_inline_persona_is_rewritten_in_place_and_goes_live() {
    let mut shell = with_files(Way::Remote).await;
    let before = fs::read_to_string(shell.rig.path("fleet.yaml")).unwrap();
    shell.edits_with("echo 'You are a beekeeper.' > \"$1\"");
    shell.text(&["persona", "edit", "bram"]).await;
    assert_eq!(shell.text(&["persona", "show", "bram"]).await, "You are a beekeeper.\n");
    assert_eq!(
        fs::read_to_string(shell.rig.path("fleet.yaml")).unwrap(),
        before.replace("are Bram", "are a beekeeper")
    );
    assert_eq!(shell.column(&["persona", "history", "bram"], "text").await, ["You are a beekeeper.", "You are Bram."]);
    shell.rig.process().logged(|entry| entry["message"] == "reloaded").await;
    shell.rig.ask("Bram, hi").await;
    assert!(last_prompt(&shell.rig).contains("beekeeper"));
}
