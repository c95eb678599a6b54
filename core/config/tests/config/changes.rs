//! Noticing that files changed, and saying what did.

use std::{fs, os::unix::fs::symlink};

use greenroom_config::{Diff, Loaded, diff, read_endpoint};

use crate::{
    fixture::{Folder, ada_with, model_with},
    meaning::{FULL, full},
};

#[test]
fn a_rejected_load_still_lists_what_it_named() {
    let text = ada_with("persona_file: gone.md\nplugins: { router: gone.wasm }") + "  bram: bram\n  eve: eve";
    let folder = Folder::new(text).with("bram/bot.yaml", "[");
    let sources = folder.load().sources;
    let names = [
        ".env",
        "bram",
        "bram/.env",
        "bram/bot.yaml",
        "bram/persona.md",
        "eve",
        "fleet.yaml",
        "gone.md",
        "gone.wasm",
        "mishearings.yaml",
    ];
    assert_eq!(sources.paths(), names.map(|name| folder.path(name)));
    assert_eq!(sources.current(), sources.as_loaded());
    for name in ["gone.md", "gone.wasm", "bram/.env", "bram/persona.md", "eve/bot.yaml"] {
        let before = sources.current();
        folder.write(name, "new");
        assert_ne!(sources.current(), before, "{name}");
    }
}

#[test]
fn only_other_bytes_are_a_change() {
    let folder = full();
    let sources = folder.load().sources;
    for name in ["fleet.yaml", ".env", "bram.md", "quiet.wasm"] {
        let bytes = fs::read(folder.path(name)).unwrap();
        folder.write(name, bytes.to_ascii_uppercase());
        assert_ne!(sources.current(), sources.as_loaded(), "{name}");
        folder.write(name, bytes);
        assert_eq!(sources.current(), sources.as_loaded(), "{name}");
    }
}

#[test]
fn a_swapped_symlink_is_a_change() {
    let folder = Folder::new(ada_with("persona_file: live/p.md")).with("one/p.md", "One.").with("two/p.md", "Two.");
    symlink("one", folder.path("live")).unwrap();
    let sources = folder.load().sources;
    symlink("two", folder.path("next")).unwrap();
    fs::rename(folder.path("next"), folder.path("live")).unwrap();
    assert_ne!(sources.current(), sources.as_loaded());
    assert_eq!(sources.current(), folder.load().sources.as_loaded());
}

#[test]
fn a_load_can_cross_threads() {
    let loaded: Loaded = std::thread::spawn(|| full().load()).join().unwrap();
    assert!(loaded.fleet.is_some());
}

#[test]
fn a_diff_names_what_changed_and_no_values() {
    #[track_caller]
    fn check(file: &str, from: &str, to: &str, changes: &[&str], needs_restart: &[&str]) {
        let folder = full();
        let old = folder.fleet();
        folder.write(file, fs::read_to_string(folder.path(file)).unwrap().replace(from, to));
        let owned = |lines: &[&str]| lines.iter().map(|line| (*line).to_owned()).collect();
        assert_eq!(diff(&old, &folder.fleet()), Diff { changes: owned(changes), needs_restart: owned(needs_restart) });
    }
    check("fleet.yaml", "# Every", "# All", &[], &[]);
    check("bram.md", "Bram", "Abraham", &["bram: persona changed"], &[]);
    check(".env", "token-of-ada", "new-token", &["ada: token changed"], &[]);
    check("quiet.wasm", "wasm", "new", &["ada: router plugins changed", "ada: speech plugins changed"], &[]);
    check("fleet.yaml", "countess", "lady", &["ada: aliases changed"], &[]);
    check("fleet.yaml", "  bram:", "  eve:", &["eve: added", "bram: removed"], &[]);
    check("fleet.yaml", "qwen3:8b", "qwen3:4b", &["model home: model changed"], &[]);
    check("fleet.yaml", "temperature: 0.8", "temperature: 1", &["bram: model settings changed"], &[]);
    check("fleet.yaml", "max_bot_turns: 4", "max_bot_turns: 5", &["channel lobby: settings changed"], &[]);
    check("fleet.yaml", "backfill: 15m", "backfill: 0s", &["backfill changed"], &[]);
    check("fleet.yaml", "12.5", "13", &["budget changed"], &[]);
    check("fleet.yaml", "90d", "91d", &["retention changed"], &[]);
    check("fleet.yaml", "cooldown: 1h", "cooldown: 2h", &["watchdogs changed"], &[]);
    check("fleet.yaml", "cost_per_day: 0.5", "cost_per_day: 1", &["ada: budget changed"], &[]);
    check("fleet.yaml", "{ turns: 3", "{ turns: 4", &["ada: rate_limit changed"], &[]);
    check("fleet.yaml", "turns.jsonl", "other.jsonl", &[], &["turn_log"]);
    check("fleet.yaml", "Berlin", "Paris", &["timezone changed"], &[]);
    check("fleet.yaml", "9000\ndata_dir: state", "9001\ndata_dir: other", &[], &["listen", "data_dir"]);

    let old = full().fleet();
    let mut new = old.clone();
    new.bots.reverse();
    assert_eq!(diff(&old, &new).changes, ["the order of bots changed"]);

    let folder = Folder::new(model_with("{ provider: anthropic, model: x, key_env: KEY }"));
    let cloud = |key| {
        folder.write(".env", format!("ADA_TOKEN=token-of-ada\nKEY={key}"));
        folder.fleet()
    };
    assert_eq!(diff(&cloud("one"), &cloud("one")), Diff::default());
    assert_eq!(diff(&cloud("one"), &cloud("two")).changes, ["model m: key changed"]);
}

#[test]
fn the_endpoint_is_found_after_a_bad_edit() {
    for (text, expected) in [
        (FULL.into(), Some(("0.0.0.0:9000", "state"))),
        (format!("{FULL}nonsense: 1"), Some(("0.0.0.0:9000", "state"))),
        (format!("{FULL}\t[broken"), Some(("0.0.0.0:9000", "state"))),
        ("{ listen: 'localhost:81' }".into(), Some(("127.0.0.1:81", "data"))),
        ("bots: [".into(), Some(("127.0.0.1:9464", "data"))),
        ("listen: nowhere".into(), None),
    ] {
        let folder = Folder::new(text);
        let expected = expected.map(|(listen, data)| (listen.parse().unwrap(), folder.path(data)));
        assert_eq!(read_endpoint(&folder.path("fleet.yaml")), expected);
        assert_eq!(read_endpoint(&folder.path("gone.yaml")), None);
    }
}
