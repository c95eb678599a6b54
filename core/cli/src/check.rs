//! `greenroom check`.

use std::{path::Path, process::ExitCode};

use greenroom_config::{Needs, load};
use greenroom_runtime::check_plugins;

use crate::{
    launch::plugin_host,
    terminal::{counted, report, say},
};

pub async fn check(path: &Path, json: bool) -> anyhow::Result<ExitCode> {
    let loaded = load(path, &|name| std::env::var(name).ok(), Needs::Nothing);
    let plugin_errors = check_plugins(&plugin_host()?, &loaded).await;
    let diagnostics = [loaded.diagnostics, plugin_errors].concat();
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    if json {
        say(format_args!("{:#}", serde_json::json!({ "ok": errors == 0, "diagnostics": diagnostics })));
    } else {
        report(&diagnostics);
        let (file, warnings) = (path.display(), counted(diagnostics.len() - errors, "warning"));
        match loaded.fleet.filter(|_| errors == 0) {
            Some(fleet) => say(format_args!("{file} is valid: {}, {warnings}", counted(fleet.bots.len(), "bot"))),
            None => say(format_args!("{file} has {} and {warnings}", counted(errors, "error"))),
        }
    }
    Ok(if errors == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
