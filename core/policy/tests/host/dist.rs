//! `build-plugins.sh --check` notices what would change a built plugin, and nothing else. It runs on a small
//! made-up tree, since `.ci/run` checks the real one.

use std::{fs, path::Path, process::Command};

use sha2::{Digest, Sha256};

use crate::support::repository;

const SCRIPT: &str = "scripts/build-plugins.sh";

fn write(root: &Path, path: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), content).unwrap();
}

fn hash(content: impl AsRef<[u8]>) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[track_caller]
fn check(edited: &str, expected: Result<(), &str>) {
    let tree = tempfile::Builder::new().prefix("with space").tempdir().unwrap();
    let (root, script) = (tree.path(), fs::read_to_string(repository().join(SCRIPT)).unwrap());
    let sources = [
        ("plugins/Cargo.lock", ""),
        ("plugins/Cargo.toml", ""),
        ("plugins/a/Cargo.toml", ""),
        ("plugins/a/src/lib.rs", ""),
        (SCRIPT, &script),
        ("wit/a.wit", ""),
    ];
    let mut listing = String::new();
    for (path, content) in sources {
        write(root, path, content);
        listing += &format!("{}  {path}\n", hash(content));
    }
    write(root, "plugins/dist/a.wasm", "built");
    write(root, "plugins/dist/hashes.txt", format!("{}  sources\n{}  a.wasm\n", hash(listing), hash("built")));

    write(root, edited, "edited");
    let output = Command::new("sh").arg(root.join(SCRIPT)).arg("--check").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.success(), expected.is_ok(), "{edited}: {said}");
    assert!(said.contains(expected.err().unwrap_or("up to date")), "{edited}: {said}");
}

#[test]
fn a_changed_source_makes_dist_stale() {
    for path in
        ["wit/a.wit", "plugins/Cargo.lock", "plugins/a/Cargo.toml", "plugins/a/src/lib.rs", "plugins/a/src/w.txt"]
    {
        check(path, Err("is stale"));
    }
}

#[test]
fn tests_corpus_and_docs_do_not() {
    for path in ["a/tests/main.rs", "a/src/tests.rs", "a/corpus/chat.tsv", "a/README.md", "target/x/src/lib.rs"] {
        check(&format!("plugins/{path}"), Ok(()));
    }
}

#[test]
fn a_wasm_that_the_build_did_not_write_is_named() {
    check("plugins/dist/a.wasm", Err(": a.wasm;"));
    check("plugins/dist/examples/b.wasm", Err(": examples/b.wasm;"));
}
