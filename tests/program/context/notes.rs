//! `greenroom memory import` and `export`.

use std::{os::unix::fs::symlink, path::PathBuf};

use super::*;

async fn imports(shell: &Shell, folder: &str) -> [u64; 3] {
    let tally = shell.json(&["memory", "import", folder]).await;
    ["added", "updated", "unchanged"].map(|key| tally[key].as_u64().unwrap())
}

fn walk(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| [if path.is_dir() { walk(&path) } else { Vec::new() }, vec![path]].concat()).collect()
}

/// All that a fleet keeps, less what the fleet itself assigns.
async fn contents(shell: &Shell) -> Vec<Value> {
    let mut all = Vec::new();
    for list in
        ["memory list", "memory trash", "journal list", "fact list", "files list", "people list", "rules history"]
    {
        for mut item in shell.json(&list.split(' ').collect::<Vec<_>>()).await["items"].as_array().unwrap().clone() {
            if list == "memory list" {
                item["history"] = shell.column(&["memory", "history", &item["id"].to_string()], "text").await.into();
            }
            let keeps_its_time = list.starts_with("memory") || list.starts_with("journal");
            item.as_object_mut().unwrap().retain(|key, value| match key.as_str() {
                "id" => value.is_string(),
                "created" => keeps_its_time,
                key => !matches!(key, "updated" | "origin"),
            });
            all.push(item);
        }
    }
    all
}

every_way!(an_import_can_be_repeated_without_doubles);
async fn an_import_can_be_repeated_without_doubles(way: Way) {
    let shell = Shell::plain(way).await;
    shell.save("notes/a/Tides.MD", "# High water\r\nAt six.\r\n");
    shell.save(
        "notes/b.md",
        b"---\ntitle: Caf\xe9\nscope: study\nbots: ada\ndate: May 13, 2026\npinned: yes\n---\nShut.",
    );
    shell.save("notes/.trash/old.md", "Thrown away.");
    shell.save("notes/picture.png", [0, 1, 2]);
    assert_eq!(imports(&shell, "notes").await, [2, 0, 0]);
    let cafe = &shell.json(&["memory", "list", "--pinned"]).await["items"][0];
    let read = json!([cafe["name"], cafe["scope"], cafe["bots"], cafe["created"]]);
    assert_eq!(read, json!(["Café", format!("channel:{STUDY}"), ["ada"], "2026-05-13T00:00:00Z"]));

    assert_eq!(imports(&shell, "./notes/a/").await, [0, 0, 1]);
    shell.save("notes/a/Tides.MD", "# High water\nAt seven.");
    assert_eq!(imports(&shell, "notes").await, [0, 1, 1]);
    fs::rename(shell.path("notes"), shell.path("moved")).unwrap();
    assert_eq!(imports(&shell, "moved").await, [0, 0, 2]);
    shell.save("other/b.md", "Another note of that name.");
    assert_eq!(imports(&shell, "other").await, [1, 0, 0]);
    assert_eq!(shell.column(&["memory", "list"], "name").await, ["b", "Café", "High water"]);
}

every_way!(a_bad_note_is_named_with_its_cause_and_the_rest_goes_on);
async fn a_bad_note_is_named_with_its_cause_and_the_rest_goes_on(way: Way) {
    let shell = Shell::plain(way).await;
    shell.save("outside/private.md", "Not for the fleet.");
    shell.save("notes/date.md", "---\ndate: 01/02/2026\n---\nText.");
    shell.save("notes/escape.md", "---\ngreenroom: file\nname: x\ncontent: ../outside/private.md\n---\n");
    shell.save("notes/scope.md", "---\nscope: nowhere\n---\nText.");
    shell.save("notes/yaml.md", "---\ntags: [a\n---\nText.");
    shell.save("notes/zebra.md", "Fine.");
    for (target, link) in
        [("../outside", "folder"), ("../outside/private.md", "link.md"), (".", "loop"), ("zebra.md", "twin.md")]
    {
        symlink(target, shell.path("notes").join(link)).unwrap();
    }
    let errors = shell.fails(1, &["memory", "import", "notes"], "").await;
    let out = "out of the folder";
    let expected = [
        ("date.md", "--dates"),
        ("escape.md", out),
        ("folder", out),
        ("link.md", out),
        ("scope.md", "nowhere"),
        ("yaml.md", "YAML"),
    ];
    assert_eq!(errors.lines().count(), expected.len(), "{errors}");
    for (line, (file, cause)) in errors.lines().zip(expected) {
        assert!(line.starts_with(file) && line.contains(cause), "{line}");
    }
    assert_eq!(shell.column(&["memory", "list"], "text").await, ["Fine."]);
    let dated = shell.json(&["memory", "import", "notes/date.md", "--dates", "day-first"]).await;
    assert_eq!(dated["added"], 1);
    shell.fails(1, &["memory", "import", "absent"], "cannot read absent").await;
}

every_way!(an_export_is_private_and_reads_back_whole_here_or_in_another_fleet);
async fn an_export_is_private_and_reads_back_whole_here_or_in_another_fleet(way: Way) {
    let (shell, member) = (Shell::plain(way).await, &MEMBER.to_string());
    let booth = format!("channel:{STUDY}/{MEMBER}");
    let edited = &shell
        .id(&["memory", "add", "First.", "--name", "../../up", "--scope", &booth, "--bots", "ada", "--pin"])
        .await;
    shell
        .text(&["memory", "edit", edited, "Second: 1.10\n---\nscope: fleet", "--about", member, "--tags", "null,1.10"])
        .await;
    shell.text(&["memory", "delete", &shell.id(&["memory", "add", "Trashed.", "--bots", ""]).await]).await;
    shell.text(&["journal", "add", "Sailed.", "--actor", "ada", "--scope", "named:staff"]).await;
    shell.text(&["fact", "set", "a: b", " 007\r\n", "--scope", "server:5", "--note", "exact"]).await;
    shell.fed(b"A private page.", &["files", "add", "-", "--name", "page.md", "--scope", "study", "--bots", ""]).await;
    shell.fed(&[0, 255, 13], &["files", "add", "-", "--name", "Zoë's: *.bin", "--tags", "raw"]).await;
    shell.text(&["people", "set", member, "--name", "Sam", "--persona", "A captain.", "--scope", "study"]).await;
    for rules in ["Be brief.", "Be kind."] {
        shell.text(&["rules", "write", rules]).await;
    }
    let before = contents(&shell).await;

    shell.text(&["memory", "export", "out"]).await;
    for path in walk(&shell.path("out")) {
        assert_eq!(mode(&path), if path.is_dir() { 0o700 } else { 0o600 });
        assert!(path.file_name().unwrap().to_str().unwrap().chars().all(|c| c.is_alphanumeric() || "-.".contains(c)));
    }
    shell.fails(1, &["memory", "export", "out"], "not empty").await;
    assert_eq!(imports(&shell, "out").await, [0, 0, 8]);

    let (other, out) = (Shell::plain(Way::Running).await, shell.path("out").display().to_string());
    assert_eq!(imports(&other, &out).await, [8, 0, 0]);
    assert_eq!(imports(&other, &out).await, [0, 0, 8]);
    assert_eq!(contents(&other).await, before);
}

#[tokio::test]
async fn more_notes_than_a_page_holds_are_all_listed_and_exported() {
    let shell = Shell::plain(Way::Running).await;
    (0..510).for_each(|n| shell.save(&format!("notes/{n}.md"), format!("Note {n}.")));
    assert_eq!(imports(&shell, "notes").await, [510, 0, 0]);
    assert_eq!(shell.column(&["memory", "list", "--all"], "id").await.len(), 510);
    assert_eq!(shell.json(&["memory", "export", "out"]).await["memories"], 510);
}
