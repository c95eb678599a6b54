//! From an empty folder to a running fleet, with each language's real toolchain, which must be on `PATH`.

use std::time::Duration;

use super::*;

/// A first build compiles the SDK, or a whole interpreter.
const BUILD_DEADLINE: Duration = Duration::from_secs(15 * 60);

/// Runs `greenroom plugin …`, which must succeed, and returns what it printed.
async fn author(program: &Program, arguments: &[&str]) -> String {
    let mut command = program.command(&[&["plugin"], arguments].concat());
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("authored-plugins"));
    let output = tokio::time::timeout(BUILD_DEADLINE, command.output()).await.expect("the command ends").unwrap();
    let (said, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "plugin {arguments:?}\n{said}{errors}");
    said.into_owned()
}

/// The rig's file in block style, with Ada last so that `lines` can be pasted at its end.
fn pasted_under_ada(file: &Value, lines: &str) -> String {
    let block = |map: &Value, indent: &str, without: &str| {
        let entries = map.as_object().unwrap().iter().filter(|(key, _)| *key != without);
        entries.map(|(key, value)| format!("{indent}{key}: {value}\n")).collect::<Vec<_>>().concat()
    };
    let (top, others) = (block(file, "", "bots"), block(&file["bots"], "  ", "ada"));
    format!("{top}bots:\n{others}  ada:\n{}{lines}", block(&file["bots"]["ada"], "    ", ""))
}

async fn a_new_router_goes_live(language: &str) {
    let mut rig = Rig::prepare(BINARY, json!({})).await;
    author(&rig.program, &["new", "my mute", "--kind", "router", "--lang", language]).await;
    let printed = author(&rig.program, &["build", "my mute"]).await;
    let built_at = || fs::metadata(rig.path("my mute/my mute.wasm")).unwrap().modified().unwrap();
    let first_built_at = built_at();
    assert!(author(&rig.program, &["test", "my mute"]).await.contains(" 0 failed"));
    assert_eq!(built_at(), first_built_at, "nothing had changed");

    rig.start().await;
    assert_eq!(rig.ask("Ada, a spoiler?").await, ["ada: hello"]);
    let file = pasted_under_ada(&rig.file, printed.split_once("\n\n").unwrap().1);
    let reload = rig.reloading(|rig| rig.save("fleet.yaml", &file)).await;
    assert_eq!(reload["message"], "reloaded", "{file}\n{reload}");

    let muted = rig.say("Ada and Bram, another spoiler?");
    rig.rest_after(muted).await;
    assert_eq!(rig.replies_after(LOBBY, muted), ["bram: hello"]);
    assert_eq!(rig.reason(muted, "ada").await, "plugin");
    assert_eq!(rig.ask("Ada, a story?").await, ["ada: hello"]);
}

async fn from_nothing(language: &str) {
    a_new_router_goes_live(language).await;
    let program = Program::new(BINARY);
    for kind in ["persona", "speech"] {
        author(&program, &["new", kind, "--kind", kind, "--lang", language]).await;
        // It builds first.
        assert!(author(&program, &["test", kind]).await.contains(" 0 failed"));
    }
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn rust_plugins_are_scaffolded_built_tested_and_hot_loaded() {
    from_nothing("rust").await;
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn python_plugins_are_scaffolded_built_tested_and_hot_loaded() {
    from_nothing("python").await;
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn js_plugins_are_scaffolded_built_tested_and_hot_loaded() {
    from_nothing("js").await;
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn the_python_and_js_examples_build_and_pass_their_cases() {
    for example in [examples(&["plugin.py"]), examples(&["plugin.js"])].concat() {
        a_copy_passes_its_cases(&example).await;
    }
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn the_python_and_js_sdks_pass_their_probes() {
    for probe in ["sdk-python/tests/probe", "sdk-python/tests/hearing", "sdk-js/tests/probe", "sdk-js/tests/hearing"] {
        a_copy_passes_its_cases(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../plugins").join(probe)).await;
    }
}

async fn a_copy_passes_its_cases(folder: &Path) {
    let program = Program::new(BINARY);
    let copy = program.folder.path().join(name_of(folder));
    fs::create_dir(&copy).unwrap();
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.is_file() && !name_of(file).ends_with(".wasm")) {
        fs::copy(&file, copy.join(name_of(&file))).unwrap();
    }
    assert!(author(&program, &["test", name_of(folder)]).await.contains(" 0 failed"));
}
