//! The fleet that a replay tries: another file, or the current one with a plugin added.

use std::{io::Read, path::Path, sync::Arc};

use anyhow::{Context, bail, ensure};
use greenroom_config::{Diagnostic, Needs, PLUGIN_BYTES, load, plugin_settings};
use greenroom_domain::{
    ports::PluginHost,
    spec::{Fleet, PluginSource, PluginSpec},
};
use greenroom_runtime::check_plugins;

use super::{Replay, refused};
use crate::{
    reach::Home,
    terminal::{counted, report},
};

/// Returns the current fleet, if the candidate is another, and the candidate.
pub async fn read(host: &dyn PluginHost, home: &Home, options: &Replay) -> anyhow::Result<(Option<Fleet>, Fleet)> {
    match &options.candidate {
        None => Ok((None, fleet(host, &home.file).await?)),
        Some(path) if path.is_dir() => {
            bail!("{} is a folder; name a fleet file, or the .wasm that `greenroom plugin build` wrote", path.display())
        }
        Some(path) if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm")) => {
            let current = fleet(host, &home.file).await?;
            let candidate = with_plugin(host, current.clone(), path, options).await?;
            Ok((Some(current), candidate))
        }
        Some(path) => {
            ensure!(options.settings.is_none() && options.bot.is_empty(), "`--settings` and `--bot` go with a .wasm");
            Ok((home.fleet(), fleet(host, path).await?))
        }
    }
}

async fn fleet(host: &dyn PluginHost, path: &Path) -> anyhow::Result<Fleet> {
    let loaded = load(path, &|name| std::env::var(name).ok(), Needs::Nothing);
    let mut errors = check_plugins(host, &loaded).await;
    errors.extend(loaded.diagnostics.into_iter().filter(Diagnostic::is_error));
    report(&errors);
    loaded
        .fleet
        .filter(|_| errors.is_empty())
        .with_context(|| format!("{} has {}", path.display(), counted(errors.len(), "error")))
}

/// It takes the place of a plugin of the same name, and else goes last.
async fn with_plugin(host: &dyn PluginHost, mut fleet: Fleet, path: &Path, options: &Replay) -> anyhow::Result<Fleet> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(PLUGIN_BYTES + 1).read_to_end(&mut bytes));
    let size = read.with_context(|| format!("cannot read {}", path.display()))? as u64;
    ensure!(size <= PLUGIN_BYTES, "{} is over the limit of {} MiB for a plugin", path.display(), PLUGIN_BYTES >> 20);
    let source = PluginSource::File { path: path.into(), bytes: bytes.into() };
    let world = host.describe(&source).await.map_err(|error| refused(vec![error]))?.world;
    let settings = options.settings.as_deref().map(plugin_settings).transpose();
    let settings = settings.map_err(|why| anyhow::anyhow!("`--settings` {why}"))?;
    if let Some(unknown) = options.bot.iter().find(|key| fleet.bot(&key.as_str().into()).is_none()) {
        bail!("the fleet has no bot `{unknown}`");
    }

    let is_namesake = |entry: &&mut PluginSpec| matches!(&entry.source, PluginSource::File { path: other, .. } if other.file_stem() == path.file_stem());
    let is_chosen = |key: &str| options.bot.is_empty() || options.bot.iter().any(|chosen| chosen == key);
    for bot in fleet.bots.iter_mut().filter(|bot| is_chosen(bot.key.as_str())) {
        let plugins = &mut Arc::make_mut(bot).plugins;
        let chain = match world.as_str() {
            "router" => &mut plugins.router,
            "persona" => &mut plugins.persona,
            _ => &mut plugins.speech,
        };
        if chain.iter_mut().find(is_namesake).is_none() {
            chain.push(PluginSpec::new(source.clone()));
        }
        for entry in chain.iter_mut().filter(is_namesake) {
            entry.source = source.clone();
            settings.iter().for_each(|settings| entry.settings.clone_from(settings));
        }
    }
    Ok(fleet)
}
