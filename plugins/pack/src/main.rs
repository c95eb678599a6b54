//! Wraps the core module that rustc builds as a component, using the world that the SDK embedded in it.

use std::{env, fs, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use wit_component::ComponentEncoder;

fn main() -> Result<ExitCode> {
    let paths: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, output] = &paths[..] else {
        eprintln!("usage: greenroom-pack MODULE.wasm COMPONENT.wasm");
        return Ok(ExitCode::from(2));
    };
    let module = fs::read(input).with_context(|| format!("cannot read {}", input.display()))?;
    let component = wrap(&module).with_context(|| {
        format!("cannot wrap {}: it must be a cdylib built for wasm32-unknown-unknown with the SDK", input.display())
    })?;
    fs::write(output, component).with_context(|| format!("cannot write {}", output.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn wrap(module: &[u8]) -> Result<Vec<u8>> {
    ComponentEncoder::default().validate(true).module(module)?.encode()
}
