//! The workshop with the real host and the plugins of `plugins/dist`.
#![cfg(test)]

mod building;
mod cases;
mod inspecting;
mod plugin_file;
mod scaffolding;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use greenroom_config::PluginKind;
use greenroom_policy::WasmHost;
use greenroom_workshop::*;
use tempfile::{TempDir, tempdir};

static HOST: LazyLock<WasmHost> =
    LazyLock::new(|| WasmHost::new(Some(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled-plugins"))).unwrap());

fn dist(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../plugins/dist/{name}.wasm"))
}

/// A folder called `name`, which lasts as long as the first of the pair.
fn folder_with(name: &str, yaml: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let parent = tempdir().unwrap();
    let path = parent.path().join(name);
    fs::create_dir(&path).unwrap();
    fs::write(path.join("plugin.yaml"), yaml).unwrap();
    (parent, path)
}

#[track_caller]
fn assert_says(error: Error, words: &str) {
    assert!(error.to_string().contains(words), "{error}");
}
