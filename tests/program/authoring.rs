//! `greenroom plugin`, as a plugin's author meets it.

mod toolchains;

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::*;

/// The examples' folders that hold any of `files`.
fn examples(files: &[&str]) -> Vec<PathBuf> {
    let all = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../plugins/examples")).unwrap();
    let folders = all.map(|entry| entry.unwrap().path());
    let found: Vec<_> = folders.filter(|folder| files.iter().any(|file| folder.join(file).is_file())).collect();
    assert!(!found.is_empty(), "no example has {files:?}");
    found
}

fn name_of(folder: &Path) -> &str {
    folder.file_name().unwrap().to_str().unwrap()
}

fn save(program: &Program, name: &str, contents: impl AsRef<[u8]>) {
    fs::write(program.folder.path().join(name), contents).unwrap();
}

#[tokio::test]
async fn new_prints_the_next_commands_and_never_overwrites() {
    let program = Program::new(BINARY);
    let new = ["plugin", "new", "Ada's mute", "--kind", "router"];
    let (code, said, errors) = program.output(&new).await;
    assert!(code == 0 && said.contains(r"greenroom plugin build 'Ada'\''s mute'"), "{said}{errors}");
    let (code, _, errors) = program.output(&new).await;
    assert!(code == 1 && errors.contains("is not empty"), "{errors}");
    let (code, _, errors) = program.output(&["plugin", "new", "other", "--kind", "poem"]).await;
    assert!(code == 2 && errors.contains("router, persona, speech"), "{errors}");
}

#[tokio::test]
async fn a_missing_toolchain_is_named_with_the_command_that_installs_it() {
    let missing = [("rust", "cargo", "rustup"), ("python", "componentize-py", "pipx"), ("js", "node", "npm install")];
    for (language, tool, installer) in missing {
        let program = Program::new(BINARY);
        assert_eq!(program.output(&["plugin", "new", ".", "--kind", "speech", "--lang", language]).await.0, 0);
        for verb in ["build", "test"] {
            let mut command = program.command(&["plugin", verb, "."]);
            let output = tokio::time::timeout(DEADLINE, command.env("PATH", "").output()).await.unwrap().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            let is_named = errors.contains(&format!("{tool} is not installed")) && errors.contains(installer);
            assert!(output.status.code() == Some(1) && is_named, "{errors}");
        }
    }
}

#[tokio::test]
async fn inspect_describes_a_component_even_if_its_settings_are_refused() {
    let (program, file) = (Program::new(BINARY), plugin("examples/sign-off"));
    let (code, said, errors) = program.output(&["plugin", "inspect", &file]).await;
    let shown = ["persona", "greenroom:policy@0.1.", "sha256", "not measured: the plugin refuses its settings"];
    assert!(code == 0 && shown.iter().all(|words| said.contains(words)), "{said}{errors}");

    let (code, said, _) =
        program.output(&["plugin", "inspect", &file, "--json", "--settings", r#"{"text":"x"}"#]).await;
    let report: Value = serde_json::from_str(&said).unwrap();
    assert_eq!((code, report["size_bytes"].as_u64()), (0, Some(fs::metadata(&file).unwrap().len())));
    assert!(report["world"] == "persona" && report["call"]["median_seconds"].as_f64() > Some(0.0), "{report}");
    assert_eq!(program.output(&["plugin", "inspect", &file, "--settings", "[]"]).await.0, 2);
}

#[tokio::test]
async fn inspect_gives_the_cause_and_the_cure_for_a_bad_file() {
    let program = Program::new(BINARY);
    save(&program, "notes.wasm", "not a component");
    save(&program, "core.wasm", b"\0asm\x01\0\0\0");
    save(&program, "cut.wasm", &fs::read(plugin("router")).unwrap()[..5000]);
    let faults = [("notes", "not WebAssembly"), ("core", "core"), ("cut", "truncated"), ("absent", "does not exist")];
    for (name, cause) in faults {
        let (code, _, errors) = program.output(&["plugin", "inspect", &format!("{name}.wasm")]).await;
        assert!(code == 1 && errors.contains(cause) && errors.contains("help: "), "{errors}");
    }
    let (code, said, _) = program.output(&["plugin", "inspect", "cut.wasm", "--json"]).await;
    let report: Value = serde_json::from_str(&said).unwrap();
    assert!(code == 1 && report["ok"] == false && report["remedy"].is_string(), "{report}");
}

#[tokio::test]
async fn a_failing_case_shows_what_was_expected_and_what_came() {
    let (program, file) = (Program::new(BINARY), plugin("examples/quiet-hours"));
    let test = ["plugin", "test", ".", "--component", &file];
    let cases = "kind: router
limits: { timeout: 60s }
cases:
  - { name: by day, message: 'Ada, hi', expect: { answer: [ada] } }
  - { name: by night, message: 'Ada, hi', at: '23:30', expect: { answer: [ada] } }";
    save(&program, "plugin.yaml", cases);
    let (code, said, errors) = program.output(&test).await;
    let shown = ["ok      by day", "FAILED  by night", "plugin.yaml:5", "expected  [ada]", "got       []", "1 failed"];
    assert!(code == 1 && shown.iter().all(|words| said.contains(words)), "{said}{errors}");
    let (code, said, _) = program.output(&[&test[..], &["--json"]].concat()).await;
    let report: Value = serde_json::from_str(&said).unwrap();
    assert!(code == 1 && report["ok"] == false && report["cases"][1]["mismatches"][0]["what"] == "answer", "{report}");

    for (yaml, fault) in [("kind: router", "no cases"), ("kind: router\ncase: []", "did you mean `cases`?")] {
        save(&program, "plugin.yaml", yaml);
        let (code, _, errors) = program.output(&test).await;
        assert!(code == 1 && errors.contains(fault), "{errors}");
    }
}

#[tokio::test]
async fn every_rust_example_passes_its_cases_as_committed() {
    for folder in examples(&["Cargo.toml"]) {
        let file = plugin(&format!("examples/{}", name_of(&folder)));
        let test = ["plugin", "test", folder.to_str().unwrap(), "--component", &file];
        let (code, said, errors) = Program::new(BINARY).output(&test).await;
        assert_eq!(code, 0, "{}\n{said}{errors}", folder.display());
    }
}
