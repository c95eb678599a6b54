//! Runs the cases of `plugin.yaml` through the host.

mod judge;

use std::{path::Path, sync::Arc};

use greenroom_config::plugin_file::{self, Case, PluginFile, Script, Spaces, Step};
use greenroom_domain::{
    BotKey,
    ports::{PluginHost, PluginLoadError, ScratchState, SpaceKey},
    spec::{PluginLimits, PluginSource},
};
use serde::Serialize;

pub use self::judge::Mismatch;
use crate::{
    Error,
    chain::{self, Chain},
    world::World,
};

#[derive(Debug, Serialize)]
pub struct CaseResult {
    pub name: String,
    pub passed: bool,
    /// In `plugin.yaml`: of the step that failed, or else of the case.
    pub line: usize,
    /// From 1: the step that failed, after which none was run.
    pub step: Option<usize>,
    pub mismatches: Vec<Mismatch>,
}

/// One result for each case, in their order.
pub async fn test(host: &dyn PluginHost, file: &PluginFile, component: &Path) -> Result<Vec<CaseResult>, Error> {
    if file.cases.is_empty() {
        return Err(Error::new("plugin.yaml has no cases, so nothing was tested", "add one under `cases`"));
    }
    let chains = load_all(host, file, component).await?;
    let owner = format!("{}/{}", file.kind.word(), component.file_stem().unwrap_or_default().display());
    let mut results = Vec::new();
    for (case, chain) in file.cases.iter().zip(&chains) {
        results.push(match (&case.script, chain) {
            (Script::Steps(steps), Ok(chain)) => play(case, steps, chain, &owner).await,
            (Script::Steps(_), Err(error)) => result(case, vec![judge::unloaded(error)]),
            (Script::Refused(words), chain) => result(case, judge::refusal(words, chain.as_ref().err())),
        });
    }
    Ok(results)
}

/// All are held at once, because the host keeps compiled code only while a chain uses it.
async fn load_all(
    host: &dyn PluginHost,
    file: &PluginFile,
    component: &Path,
) -> Result<Vec<Result<Chain, PluginLoadError>>, Error> {
    let source = plugin_file::read_component(component)?;
    // A refused chain holds nothing, so those that should load come first.
    let mut cases: Vec<_> = file.cases.iter().enumerate().collect();
    cases.sort_by_key(|(_, case)| matches!(case.script, Script::Refused(_)));
    let mut chains = Vec::new();
    for (index, case) in cases {
        let builtin = case.builtin.then(|| chain::entry(PluginSource::Builtin, "{}", PluginLimits::default()));
        let plugin = chain::entry(source.clone(), &case.settings, file.limits);
        let chain = Chain::load(host, file.kind, &builtin.into_iter().chain([plugin]).collect::<Vec<_>>()).await;
        if chain.is_err() && chains.is_empty() {
            rule_out_the_file(host, file, &source, component).await?;
        }
        chains.push((index, chain));
    }
    chains.sort_by_key(|(index, _)| *index);
    Ok(chains.into_iter().map(|(_, chain)| chain).collect())
}

/// A bad file is one error, and never passes for a refusal of settings.
async fn rule_out_the_file(
    host: &dyn PluginHost,
    file: &PluginFile,
    source: &PluginSource,
    component: &Path,
) -> Result<(), Error> {
    let world = host.describe(source).await.map_err(|error| Error::unloadable(component, error))?.world;
    if world != file.kind.word() {
        let cause = format!("{} is a {world} plugin, not a {} plugin", component.display(), file.kind.word());
        return Err(Error::new(cause, "correct `kind` in plugin.yaml, or test another file"));
    }
    Ok(())
}

/// `owner` is the plugin's name in the state.
async fn play(case: &Case, steps: &[Step], chain: &Chain, owner: &str) -> CaseResult {
    let (world, state) = (World::new(&case.bots, &case.wake), Arc::new(ScratchState::default()));
    let key = |bot: &BotKey| SpaceKey { plugin: owner.into(), bot: bot.clone() };
    state.spaces().extend(case.state.iter().map(|(bot, space)| (key(bot), space.clone())));
    for (number, step) in (1..).zip(steps) {
        let outcome = chain.run(&world, step, number, state.clone()).await;
        let space = |bot: &BotKey| Some((bot.clone(), state.spaces().get(&key(bot))?.clone()));
        let kept: Spaces = case.bots.iter().filter_map(space).collect();
        let mismatches = judge::step(&step.expect, &outcome, &kept);
        if !mismatches.is_empty() {
            return CaseResult { line: step.line, step: Some(number), ..result(case, mismatches) };
        }
    }
    result(case, Vec::new())
}

fn result(case: &Case, mismatches: Vec<Mismatch>) -> CaseResult {
    CaseResult { name: case.name.clone(), passed: mismatches.is_empty(), line: case.line, step: None, mismatches }
}
