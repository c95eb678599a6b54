//! Builds with cargo, and wraps a core module as a component.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
};

use serde::Deserialize;
use wit_component::ComponentEncoder;

use super::shop::{Shop, read};
use crate::{Error, Language, kit};

const INSTALL: &str = "`curl --proto '=https' -sSf https://sh.rustup.rs | sh`";
const CORE_MODULE: &[u8] = b"\0asm\x01\0\0\0";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RustTarget {
    Bare,
    Wasip2,
}

impl RustTarget {
    /// The smaller and faster first.
    pub const ALL: [Self; 2] = [Self::Bare, Self::Wasip2];

    pub fn triple(self) -> &'static str {
        match self {
            Self::Bare => "wasm32-unknown-unknown",
            Self::Wasip2 => "wasm32-wasip2",
        }
    }
}

pub(super) async fn compile(shop: &Shop<'_>, chosen: Option<RustTarget>) -> Result<Vec<u8>, Error> {
    let manifest = shop.folder.path.join(Language::Rust.marker());
    // A crate that gets the SDK from elsewhere has no use for a copy.
    if String::from_utf8_lossy(&read(&manifest)?).contains(&format!("{}/", kit::FOLDER)) {
        kit::refresh(&shop.folder.path, Language::Rust)?;
    }
    let mut cargo = shop.command(&shop.find("cargo", INSTALL)?);
    let target = installed_target(shop, chosen).await?;
    // As a cdylib alone: cargo skips link-time optimisation for a crate that is also an rlib.
    cargo.args(["rustc", "--release", "--lib", "--crate-type", "cdylib", "--target", target.triple()]);
    cargo.args(["--message-format", "json-render-diagnostics", "--manifest-path"]).arg(&manifest);
    let messages = shop.run(cargo.stdout(Stdio::piped())).await?;

    let artifact = artifact(&messages)
        .ok_or_else(|| Error::new("cargo built no .wasm file", "make sure that Cargo.toml describes one library"))?;
    let bytes = read(&artifact)?;
    if bytes.starts_with(CORE_MODULE) { wrap(&bytes) } else { Ok(bytes) }
}

async fn installed_target(shop: &Shop<'_>, chosen: Option<RustTarget>) -> Result<RustTarget, Error> {
    let rustc = shop.find("rustc", INSTALL)?;
    for target in RustTarget::ALL.into_iter().filter(|target| chosen.is_none_or(|chosen| chosen == *target)) {
        let mut ask = shop.command(&rustc);
        ask.args(["--print", "target-libdir", "--target", target.triple()]).stdout(Stdio::piped());
        if Path::new(String::from_utf8_lossy(&shop.run(&mut ask).await?).trim_end()).is_dir() {
            return Ok(target);
        }
    }
    let triple = chosen.unwrap_or(RustTarget::Bare).triple();
    Err(Error::new(format!("Rust lacks the {triple} target"), format!("install it with `rustup target add {triple}`")))
}

/// The plugin is built after all that it depends on, so its file is the last.
fn artifact(messages: &[u8]) -> Option<PathBuf> {
    #[derive(Deserialize)]
    struct Artifact {
        filenames: Vec<PathBuf>,
    }
    let artifacts = messages.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    let mut files = artifacts.flat_map(|artifact: Artifact| artifact.filenames);
    files.rfind(|file| file.extension().is_some_and(|extension| extension == "wasm"))
}

fn wrap(module: &[u8]) -> Result<Vec<u8>, Error> {
    let wrapped = ComponentEncoder::default().validate(true).module(module).and_then(|mut encoder| encoder.encode());
    wrapped.map_err(|error| {
        Error::new(
            format!("what cargo built cannot be made a component: {error:#}"),
            "drop dependencies that call JavaScript or C, or build with `--target wasm32-wasip2`",
        )
    })
}
