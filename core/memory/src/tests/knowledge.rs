//! The knowledge folder.

use std::{fs, os::unix::fs::symlink, path::PathBuf};

use super::*;

async fn with_folder() -> (Bench, PathBuf) {
    let bench = Bench::new().await;
    let folder = bench.folder.path().join("kb");
    fs::create_dir_all(folder.join("guide")).unwrap();
    fs::write(folder.join("guide/zoo.md"), "# Feeding\n\nThe walrus eats clams.").unwrap();
    bench.configure(|fleet| fleet.memory.knowledge = Some(folder.clone()));
    (bench, folder)
}

#[tokio::test]
async fn it_is_kept_in_step_and_cited_by_file_name() {
    let (mut bench, folder) = with_folder().await;
    bench.run();
    let recalls = async |word: &str, expected: &str| {
        let holds = async || {
            let recalled = bench.recalled("ada", lobby(), word).await.concat();
            if expected.is_empty() { recalled.is_empty() } else { recalled.contains(expected) }
        };
        until(expected, holds).await;
    };
    recalls("walrus", r#"file "guide/zoo.md", under "Feeding": "#).await;
    fs::write(folder.join("guide/zoo.md"), "# Feeding\n\nThe walrus eats krill.").unwrap();
    recalls("walrus", "krill").await;
    recalls("clams", "").await;
    fs::rename(folder.join("guide/zoo.md"), folder.join("park.txt")).unwrap();
    recalls("walrus", r#"file "park.txt""#).await;

    bench.configure_ada(|ada| ada.recall.knowledge = false);
    assert_eq!(bench.recalled("ada", lobby(), "walrus").await, NOTHING);
    assert_eq!(bench.recalled("bram", lobby(), "walrus").await.len(), 1);
    bench.configure(|fleet| fleet.memory.knowledge = None);
    until("it is dropped", async || bench.shelves().await.len() == 1).await;
}

#[tokio::test]
async fn a_bad_file_is_named_with_its_cause_and_the_rest_goes_on() {
    let (bench, folder) = with_folder().await;
    let outside = bench.folder.path().join("outside");
    fs::create_dir(&outside).unwrap();
    fs::write(outside.join("diary.md"), "The walrus has a secret.").unwrap();
    symlink(outside.join("diary.md"), folder.join("link.md")).unwrap();
    symlink(&outside, folder.join("door")).unwrap();
    symlink(&folder, folder.join("guide/loop")).unwrap();
    fs::write(folder.join("bad.pdf"), "%PDF-1.4 and no more").unwrap();
    fs::write(folder.join("big.txt"), "walrus ".repeat(200)).unwrap();
    fs::write(folder.join(".hidden.md"), "walrus").unwrap();
    fs::write(folder.join("code.rs"), "walrus").unwrap();
    bench.configure(|fleet| fleet.memory.max_file_bytes = 1000);

    assert_eq!(bench.column("GET recall?q=walrus", "name").await, ["guide/zoo.md"]);
    let files = bench.ask("GET knowledge").await["files"].take();
    let causes = [
        ("bad.pdf", "damaged"),
        ("big.txt", "max_file_size"),
        ("door", "leads out"),
        ("guide/zoo.md", ""),
        ("link.md", "leads out"),
    ];
    assert_eq!(files.as_array().unwrap().len(), causes.len(), "{files}");
    for (file, (name, cause)) in files.as_array().unwrap().iter().zip(causes) {
        let trouble = file["trouble"].as_str();
        assert!(file["name"] == name && trouble.map_or(cause.is_empty(), |it| it.contains(cause)), "{file}");
        assert_eq!(bench.alert(name), trouble.map(|cause| format!("the knowledge file {name:?}: {cause}")));
    }
    fs::remove_file(folder.join("bad.pdf")).unwrap();
    bench.ask("GET knowledge").await;
    assert_eq!(bench.alert("bad.pdf"), None);
}

#[tokio::test]
async fn an_unchanged_file_is_not_embedded_again_and_a_lost_folder_is_an_alert() {
    let (mut bench, folder) = with_folder().await;
    bench.use_model("m");
    bench.ask("GET recall?q=walrus").await;
    bench.restart().await;
    fs::write(folder.join("guide/zoo.md"), "# Feeding\n\nThe walrus eats clams.").unwrap();
    bench.model.asked.send_replace(Vec::new());
    bench.ask("GET recall?q=clams").await;
    assert_eq!(bench.model.texts_asked(), ["clams"]);

    fs::remove_dir_all(&folder).unwrap();
    assert_eq!(bench.column("GET recall?q=walrus", "name").await, ["guide/zoo.md"]);
    assert!(bench.alert("the knowledge folder").unwrap().contains("kb cannot be read"));
}
