//! Builds with componentize-py.

use super::shop::{Shop, read, scratch};
use crate::{Error, Language, kit};

const INSTALL: &str = "`pipx install componentize-py==0.25.1`";

pub(super) async fn compile(shop: &Shop<'_>) -> Result<Vec<u8>, Error> {
    let (folder, kind) = (&shop.folder.path, shop.folder.file.kind.word());
    kit::refresh(folder, Language::Python)?;
    let mut command = shop.command(&shop.find("componentize-py", INSTALL)?);
    command.env_remove("RUST_BACKTRACE");
    // Packages that are installed there can then be imported.
    if folder.join(".venv").is_dir() {
        command.env("VIRTUAL_ENV", folder.join(".venv"));
    }
    let scratch = scratch()?;
    let out = scratch.path().join("plugin.wasm");
    command.args(["--quiet", "-d", ".greenroom/wit", "-w", kind, "componentize"]);
    command.args(["-p", ".greenroom/sdk/python", "-p", ".", &format!("greenroom.entry.{kind}"), "-o"]).arg(&out);
    shop.run_reworded(&mut command, plugins_own_traceback).await?;
    read(&out)
}

/// componentize-py begins with a traceback of its own, and numbers the folders that it was given.
fn plugins_own_traceback(errors: &str) -> String {
    let errors = errors.split_once("\nAssertionError: ").map_or(errors, |(_, rest)| rest);
    errors.replace("File \"/0/", "File \".greenroom/sdk/python/").replace("File \"/1/", "File \"")
}
