//! Builds with jco and its QuickJS engine, which is far quicker to build with than its default.

use std::process::Stdio;

use super::shop::{Shop, read, scratch};
use crate::{Error, Language, kit};

const INSTALL_NODE: &str = "your package manager, as in `apt install nodejs npm` or `brew install node`";
const INSTALL_JCO: &str = "`npm install --global @bytecodealliance/jco@1.42.0`";

pub(super) async fn compile(shop: &Shop<'_>) -> Result<Vec<u8>, Error> {
    let kind = shop.folder.file.kind.word();
    kit::refresh(&shop.folder.path, Language::Js)?;
    shop.find("node", &format!("{INSTALL_NODE}, and then jco with {INSTALL_JCO}"))?;
    let mut command = shop.command(&shop.find("jco", INSTALL_JCO)?);
    let scratch = scratch()?;
    let out = scratch.path().join("plugin.wasm");
    command.args(["componentize", &format!(".greenroom/sdk/js/entry-{kind}.js"), "--cwd", "."]);
    command.args(["--wit", ".greenroom/wit", "--world-name", kind]);
    command.args(["--backend", "quickjs", "--backend-qjs-disable-async", "--out"]).arg(&out);
    // Its standard output only names the scratch file.
    shop.run(command.stdout(Stdio::null())).await?;
    read(&out)
}
