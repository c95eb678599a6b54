//! A plugin that cannot be used is refused on load, with the cause and the remedy.

use std::{fs, time::Duration};

use greenroom_domain::{ports::PluginHost, spec::PluginSpec};
use greenroom_policy::WasmHost;

use crate::support::*;

const COMPONENT: &[u8] = b"\0asm\x0d\0\x01\0";
const CORE_MODULE: &[u8] = b"\0asm\x01\0\0\0";

async fn check(spec: PluginSpec, cause: &str, remedy: &str) {
    let errors = host().persona(&[spec]).await.err().expect("it was loaded");
    assert!(matches!(&errors[..], [only] if only.cause.contains(cause) && only.remedy.contains(remedy)), "{errors:?}");
}

fn bytes(bytes: &[u8]) -> PluginSpec {
    file("odd", bytes, json!({}))
}

fn sound() -> Vec<u8> {
    built("fixtures/misbehaving-persona")
}

/// A sound plugin with one name changed throughout, to another of the same length.
fn renamed(from: &str, to: &str) -> PluginSpec {
    let mut wasm = sound();
    let places: Vec<_> = (0..wasm.len()).filter(|&at| wasm[at..].starts_with(from.as_bytes())).collect();
    places.into_iter().for_each(|at| wasm[at..at + to.len()].copy_from_slice(to.as_bytes()));
    bytes(&wasm)
}

fn section(id: u8, body: &[u8]) -> Vec<u8> {
    [&[id, body.len() as u8], body].concat()
}

#[tokio::test]
async fn a_file_that_is_not_wasm() {
    for content in [&b"fn main() {}"[..], b"(component)", b"\x7fELF\x02\x01\x01\0", b"x"] {
        check(bytes(content), "not WebAssembly", "set `path`").await;
    }
}

#[tokio::test]
async fn a_truncated_file() {
    let wasm = sound();
    for length in [0, 2, 4, 7, 9, 100, wasm.len() / 2, wasm.len() - 1] {
        check(bytes(&wasm[..length]), &format!("truncated: it breaks off after {length} bytes"), "copy").await;
    }
}

#[tokio::test]
async fn a_damaged_file() {
    check(bytes(&[COMPONENT, &section(7, b"\xff\xff")].concat()), "cannot be used", "build it again").await;
}

#[tokio::test]
async fn a_core_module() {
    check(bytes(CORE_MODULE), "core WebAssembly module, not a component", "wrap it").await;
}

#[tokio::test]
async fn the_wrong_world() {
    check(fixture("router", "odd", json!({})), "a router plugin, not a persona plugin", "`plugins.router`").await;
    check(fixture("speech", "odd", json!({})), "a speech plugin, not a persona plugin", "`plugins.speech`").await;
    check(bytes(COMPONENT), "not a Greenroom plugin", "`export_persona!`").await;
}

#[tokio::test]
async fn the_wrong_version() {
    check(renamed("@0.1.3", "@0.9.0"), "version 0.9.0 of greenroom:policy, and this", "build it again").await;
    check(renamed("@0.1.3", "@0.1.9"), "has 0.1.0, 0.1.1, 0.1.2, 0.1.3", "upgrade Greenroom").await;
}

#[tokio::test]
async fn the_right_version_with_other_functions_or_types() {
    check(renamed("shape-prompt", "shape-poetry"), "shape-prompt", "build it again").await;
    check(renamed("labels", "titles"), "labels", "build it again").await;
}

#[tokio::test]
async fn an_unknown_import() {
    for name in ["acme:shell/run@1.0.0", "wasi:cli/environment@0.3.0", "greenroom:policy/secrets@0.1.1"] {
        // An instance type that exports one function, `f`, and an import of that type.
        let types = section(7, b"\x01\x42\x02\x01\x40\0\x01\0\x04\0\x01f\x01\0");
        let imports = section(10, &[&[1, 0, name.len() as u8], name.as_bytes(), &[5, 0]].concat());
        check(bytes(&[COMPONENT, &types, &imports].concat()), &format!("imports `{name}`"), "remove that").await;
    }
}

#[tokio::test]
async fn too_many_memories_or_tables() {
    let instances = |count: u8, of: Vec<u8>| {
        let list = [vec![count], [0, 0, 0].repeat(count.into())].concat();
        bytes(&[COMPONENT, &section(1, &[CORE_MODULE, &of].concat()), &section(2, &list)].concat())
    };
    check(instances(3, section(5, b"\x01\0\x01")), "has 3 memories", "at most 2 memories").await;
    check(instances(5, section(4, b"\x01\x70\0\x01")), "5 tables", "4 tables").await;
}

#[tokio::test]
async fn settings_that_the_plugin_refuses() {
    let spec = fixture("persona", "odd", json!({"wen": "x"}));
    check(spec, "refuses its settings: unknown field `wen`", "correct its `settings`").await;
}

#[tokio::test]
async fn a_plugin_that_fails_while_checking_its_settings() {
    let on_check = |act| fixture("persona", "odd", json!({"do": act, "on": "check"}));
    check(on_check("trap"), "while checking its settings, the plugin crashed", "fix the plugin").await;

    let mut spins = on_check("spin");
    spins.limits.timeout = Duration::from_millis(20);
    check(spins, "ran past its 20ms limit", "raise that limit").await;

    let mut cramped = on_check("pass");
    cramped.limits.memory_bytes = 1 << 10;
    check(cramped, "went over its 1 KiB memory limit", "raise that limit").await;
}

#[tokio::test]
async fn all_errors_of_a_chain_come_at_once() {
    let chain = [bytes(b"text"), bytes(&sound()), bytes(CORE_MODULE), fixture("persona", "odd", json!({"do": 1}))];
    let errors = host().persona(&chain).await.err().unwrap();
    assert_eq!(errors.iter().map(|error| error.index).collect::<Vec<_>>(), [0, 2, 3]);
}

#[tokio::test]
async fn an_empty_chain_is_no_way_around_the_plugins() {
    assert!(host().speech(&[]).await.is_err());
}

#[tokio::test]
async fn compiled_code_is_kept_in_the_cache_folder_and_a_bad_cache_does_no_harm() {
    let folder = tempfile::tempdir().unwrap();
    let load = async |cache| {
        let chain = [fixture("speech", "a", json!({}))];
        let shaper = shaper(&WasmHost::new(cache).unwrap(), "speech", &chain).await;
        assert_eq!(stream(shaper, &["hi"]).await.unwrap(), ["hi"]);
    };
    load(Some(folder.path())).await;

    let children = |path| fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    let mut kept = children(folder.path().join("wasmtime/modules")).flat_map(children);
    let code = kept.find(|path| path.extension().is_none()).expect("nothing was kept");
    fs::write(&code, "damaged").unwrap();
    load(Some(folder.path())).await;

    load(Some(&code)).await;
    load(None).await;
}
