//! `greenroom check`.

use std::{path::Path, process::ExitCode};

use greenroom_characters::seed_flaw;
use greenroom_config::{Diagnostic, Loaded, Needs, load};
use greenroom_runtime::check_plugins;
use greenroom_store::check_database;

use crate::{
    launch::plugin_host,
    terminal::{counted, report, say},
};

pub async fn check(path: &Path, json: bool) -> anyhow::Result<ExitCode> {
    let loaded = load(path, &|name| std::env::var(name).ok(), Needs::Nothing);
    let mut diagnostics = diagnose(path, &loaded).await?;
    diagnostics.extend(database_error(path, &loaded));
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

/// All that can be found offline: by the load itself, in the plugins, and in the seeds.
pub async fn diagnose(path: &Path, loaded: &Loaded) -> anyhow::Result<Vec<Diagnostic>> {
    let plugin_errors = check_plugins(&plugin_host()?, loaded).await;
    Ok([loaded.diagnostics.clone(), plugin_errors, check_seeds(path, loaded).await].concat())
}

/// An absent URL has had its warning.
fn database_error(path: &Path, loaded: &Loaded) -> Option<Diagnostic> {
    let database = &loaded.fleet.as_ref()?.cluster.as_ref()?.database;
    let error = check_database(database).err().filter(|_| !database.url.expose().is_empty())?;
    let remedy = "once that is mended, `greenroom doctor` tries the database itself";
    Some(Diagnostic::warning(path, "cluster".into(), error.to_string(), remedy).into_error())
}

/// A bot answers without its seed, so these are warnings.
pub async fn check_seeds(path: &Path, loaded: &Loaded) -> Vec<Diagnostic> {
    const REMEDY: &str = "a seed is a SillyTavern chat, exported as JSONL";
    let mut warnings = Vec::new();
    for bot in loaded.fleet.iter().flat_map(|fleet| &fleet.bots) {
        let Some(flaw) = seed_flaw(bot).await else { continue };
        let key = format!("bots.{}.seed", bot.key);
        warnings.push(Diagnostic::warning(path, key.clone(), format!("{key} names {flaw}"), REMEDY));
    }
    warnings
}
