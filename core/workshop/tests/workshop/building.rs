//! What a build does around the toolchain, which a script stands in for. `tests/program` runs the real ones.

use std::time::{Duration, SystemTime};

use greenroom_config::{Needs, load};
use greenroom_domain::spec::PluginSource;

use super::*;

const ROUTER: &str = "kind: router\nlimits: { timeout: 60s }";

fn stand_in() -> Toolchains {
    let search_path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/workshop/stand-in").into();
    Toolchains { search_path, ..Toolchains::from_env() }
}

async fn build_by(script: &str, path: &Path, toolchains: &Toolchains) -> Result<Built, Error> {
    fs::write(path.join("plugin.py"), script).unwrap();
    build(&*HOST, &Folder::open(path).unwrap(), toolchains).await
}

async fn build_as(component: &str, path: &Path) -> Result<Built, Error> {
    fs::copy(dist(component), path.join("given.wasm")).unwrap();
    build_by(r#"cp given.wasm "$out""#, path, &stand_in()).await
}

fn set_modified(path: &Path, time: SystemTime) {
    fs::File::open(path).unwrap().set_modified(time).unwrap();
}

#[tokio::test]
async fn only_what_loads_replaces_the_component() {
    let (_parent, path) = folder_with("night", ROUTER);
    let built = build_as("examples/quiet-hours", &path).await.unwrap();
    assert!(built.path.ends_with("night/night.wasm"));

    assert_says(build_as("fixtures/misbehaving-speech", &path).await.unwrap_err(), "this is a speech plugin");
    assert_says(build_by(r#"echo text >"$out""#, &path, &stand_in()).await.unwrap_err(), "not WebAssembly");
    assert_says(build_by("exit 3", &path, &stand_in()).await.unwrap_err(), "componentize-py failed (exit status: 3)");
    let hasty = Toolchains { deadline: Duration::from_millis(50), ..stand_in() };
    assert_says(build_by("exec sleep 600", &path, &hasty).await.unwrap_err(), "was stopped after 50ms");
    fs::write(path.join("plugin.yaml"), format!("{ROUTER}\nsettings: {{ volume: 11 }}")).unwrap();
    assert_says(build_as("fixtures/misbehaving-router", &path).await.unwrap_err(), "volume");
    assert!(fs::read(built.path).unwrap() == fs::read(dist("examples/quiet-hours")).unwrap());
}

#[tokio::test]
async fn a_build_is_due_once_a_source_is_newer() {
    let (_parent, path) = folder_with("night", ROUTER);
    build_as("examples/quiet-hours", &path).await.unwrap();
    let (folder, later) = (Folder::open(&path).unwrap(), SystemTime::now() + Duration::from_secs(60));
    for (name, is_source) in [("plugin.yaml", false), ("target/log", false), ("words/list.txt", true)] {
        fs::create_dir_all(path.join(name).parent().unwrap()).unwrap();
        fs::write(path.join(name), ROUTER).unwrap();
        set_modified(&path.join(name), later);
        assert_eq!(folder.needs_build(), is_source, "{name}");
    }
}

#[tokio::test]
async fn the_copy_of_the_sdk_is_rewritten_only_where_it_differs() {
    let (_parent, path) = folder_with("night", ROUTER);
    build_as("examples/quiet-hours", &path).await.unwrap();
    let wit = |name: &str| path.join(format!(".greenroom/wit/{name}.wit"));
    let original = fs::read(wit("router")).unwrap();
    fs::write(wit("router"), "altered").unwrap();
    fs::write(wit("bygone"), "of another version").unwrap();
    set_modified(&wit("speech"), SystemTime::UNIX_EPOCH);

    build_as("examples/quiet-hours", &path).await.unwrap();
    assert!(fs::read(wit("router")).unwrap() == original && !wit("bygone").exists());
    assert_eq!(wit("speech").metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
}

#[tokio::test]
async fn rust_builds_for_the_chosen_target_or_else_the_first_that_is_installed() {
    let (_parent, path) = folder_with("night", ROUTER);
    fs::write(path.join("Cargo.toml"), "").unwrap();
    fs::copy(dist("examples/quiet-hours"), path.join("given.wasm")).unwrap();
    let arguments = async |rust_target| {
        let built = build(&*HOST, &Folder::open(&path).unwrap(), &Toolchains { rust_target, ..stand_in() }).await;
        built.map(|_| fs::read_to_string(path.join("arguments")).unwrap())
    };
    assert_says(arguments(None).await.unwrap_err(), "`rustup target add wasm32-unknown-unknown`");
    assert_says(arguments(Some(RustTarget::Wasip2)).await.unwrap_err(), "`rustup target add wasm32-wasip2`");
    for target in ["wasm32-wasip2", "wasm32-unknown-unknown"] {
        fs::create_dir(path.join(target)).unwrap();
        assert!(arguments(None).await.unwrap().contains(target));
    }
    assert!(arguments(Some(RustTarget::Wasip2)).await.unwrap().contains("wasm32-wasip2"));
    assert!(!path.join(".greenroom").exists(), "Cargo.toml does not refer to it");
}

#[tokio::test]
async fn an_unclear_language_is_refused() {
    let (_parent, path) = folder_with("night", ROUTER);
    let folder = Folder::open(&path).unwrap();
    assert_says(build(&*HOST, &folder, &stand_in()).await.unwrap_err(), "no Cargo.toml, plugin.py or plugin.js");
    let for_rust = Toolchains { rust_target: Some(RustTarget::Wasip2), ..stand_in() };
    assert_says(build_by("", &path, &for_rust).await.unwrap_err(), "only for plugins in Rust");
    fs::write(path.join("plugin.js"), "").unwrap();
    assert_says(build(&*HOST, &folder, &stand_in()).await.unwrap_err(), "both plugin.py and plugin.js");
}

#[test]
fn a_fleet_reads_back_the_printed_lines_whatever_they_hold() {
    let yaml = r#"kind: speech
settings: { "a: b": ["null", "1", 1.5, true, ~, "x\ny\u2028\x7f\\ # \"z\"", {}], id: 200000000000000001 }
limits: { timeout: 1500ms, memory: 128MiB, state: 2000 }"#;
    for name in ["plain", "it's: #1 [\"x\"], \\ é", "~", " padded ", "- *star"] {
        let (parent, path) = folder_with(name, yaml);
        let (folder, elsewhere) = (Folder::open(&path).unwrap(), tempdir().unwrap());
        fs::write(folder.component(), "bytes").unwrap();
        let built = Built { path: folder.component(), size_bytes: 5, sha256: "0".repeat(64) };
        for (home, is_relative) in [(&parent, true), (&elsewhere, false)] {
            let fleet = home.path().join("fleet.yaml");
            let start = "models: { m: { provider: local, model: a/b } }\nbots:\n  ada:\n    token_env: T\n    model: m";
            fs::write(&fleet, start).unwrap();
            let lines = fleet_lines(&folder.file, &built, &fleet);
            assert_eq!(lines.contains(parent.path().file_name().unwrap().to_str().unwrap()), !is_relative, "{lines}");
            fs::write(&fleet, format!("{start}\n{lines}\n")).unwrap();

            let loaded = load(&fleet, &|_| None, Needs::Nothing);
            let fleet = loaded.fleet.unwrap_or_else(|| panic!("{lines}\n{:#?}", loaded.diagnostics));
            let [builtin, entry] = &fleet.bots[0].plugins.speech[..] else { panic!("{lines}") };
            assert_eq!(builtin.source, PluginSource::Builtin);
            assert_eq!((&entry.settings, entry.limits), (&folder.file.settings, folder.file.limits));
        }
    }
}
