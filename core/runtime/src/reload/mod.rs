//! The `reloader` actor. A reload is all or nothing: it swaps one generation, and the other actors follow.

mod loader;
mod watch;

use std::sync::Arc;

use greenroom_config::{Diagnostic, Loaded, Sources};
use greenroom_domain::Activity;
use greenroom_supervise::{ChildSpec, Step};
pub use loader::{Adapters, Loader, Prepared, check_plugins};
use parking_lot::Mutex;
use tokio::{sync::Notify, task::spawn_blocking};

use crate::{Generation, shared::Shared, watchdogs::Concern};

pub struct Reloads {
    pub loader: Loader,
    /// Of the last load, even a rejected one: a file that it named but lacked may yet appear.
    sources: Mutex<Sources>,
    rejection: Mutex<Option<String>>,
    requested: Notify,
    /// Held from reading the files until the swap, so that a rollback and a reload cannot cross.
    one_at_a_time: tokio::sync::Mutex<()>,
}

impl Reloads {
    pub fn new(loader: Loader, sources: Sources) -> Self {
        ["ok", "error"].into_iter().for_each(|result| count(result, 0));
        Self {
            loader,
            sources: sources.into(),
            rejection: None.into(),
            requested: Notify::new(),
            one_at_a_time: ().into(),
        }
    }

    pub fn request(&self) {
        self.requested.notify_one();
    }

    /// Keeps a load as a good generation. A fleet runs on even if this fails.
    pub async fn keep(&self, sources: Sources) {
        let Some(history) = self.loader.history.clone() else { return };
        if let Ok(Err(error)) = spawn_blocking(move || history.keep(&sources)).await {
            tracing::warn!(%error, "this generation could not be kept, so `rollback` cannot return to it");
        }
    }

    pub fn rejection(&self) -> Option<String> {
        self.rejection.lock().clone()
    }
}

pub fn spec(shared: &Arc<Shared>) -> ChildSpec {
    let shared = shared.clone();
    ChildSpec::task("reloader", "reloader", move || keep_current(shared.clone()))
}

async fn keep_current(shared: Arc<Shared>) -> Step {
    let (reloads, mut generations) = (&shared.reloads, shared.generations.subscribe());
    loop {
        generations.mark_unchanged();
        let sources = reloads.sources.lock().clone();
        tokio::select! {
            changed = watch::changed(&sources) => changed?,
            () = reloads.requested.notified() => {}
            // A rollback has changed which files count.
            _ = generations.changed() => continue,
        }
        let (_turn, loader) = (reloads.one_at_a_time.lock().await, reloads.loader.clone());
        let loaded = spawn_blocking(move || loader.read()).await?;
        let sources = loaded.sources.clone();
        if let Err(diagnostics) = apply(&shared, loaded).await {
            *reloads.sources.lock() = sources;
            reject(&shared, &diagnostics);
        }
    }
}

/// Returns what changed, or why nothing did.
pub async fn roll_back(shared: &Shared) -> Result<Vec<String>, String> {
    let (_turn, loader) = (shared.reloads.one_at_a_time.lock().await, shared.reloads.loader.clone());
    let previous = spawn_blocking(move || loader.read_previous()).await.map_err(|error| error.to_string())??;
    let refusal = |errors: Vec<_>| format!("the previous generation does not load any more:\n{}", describe(&errors));
    apply(shared, previous).await.map(|()| shared.generation().changes.clone()).map_err(refusal)
}

async fn apply(shared: &Shared, loaded: Loaded) -> Result<(), Vec<Diagnostic>> {
    let Prepared { generation, diagnostics, sources } =
        shared.reloads.loader.prepare(loaded, Some(&shared.generation())).await;
    let Some(generation) = generation else { return Err(diagnostics) };
    shared.reloads.keep(sources.clone()).await;
    *shared.reloads.sources.lock() = sources;
    adopt(shared, generation, &diagnostics);
    Ok(())
}

fn describe(diagnostics: &[Diagnostic]) -> String {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    errors.map(|error| error.render(false)).collect::<Vec<_>>().join("\n")
}

fn adopt(shared: &Shared, generation: Generation, warnings: &[Diagnostic]) {
    let (number, changes) = (generation.number, generation.changes.clone());
    let needs_restart = generation.needs_restart.clone();
    *shared.reloads.rejection.lock() = None;
    shared.watchdogs.forget_departed(&generation);
    shared.cluster().iter().for_each(|cluster| cluster.guard(&generation));
    shared.generations.send_replace(Arc::new(generation));
    shared.rechecks.send_replace(());
    count("ok", 1);
    tracing::info!(generation = number, changes = changes.join("; "), "reloaded");
    needs_restart.iter().for_each(|key| tracing::warn!("the change to `{key}` needs a restart to take effect"));
    warnings.iter().for_each(|warning| tracing::warn!("{}", warning.render(false)));
    shared.watchdogs.observe(Concern::Files, "the configuration", None);
    shared.publish(|| Activity::Reloaded { generation: number, changes, needs_restart });
}

fn reject(shared: &Shared, diagnostics: &[Diagnostic]) {
    let (why, running) = (describe(diagnostics), shared.generation().number);
    *shared.reloads.rejection.lock() = Some(why.clone());
    count("error", 1);
    tracing::error!("the change was rejected, and generation {running} runs on:\n{why}");
    // The excerpts stay out of Discord, where others may read them.
    let first = diagnostics.iter().find(|diagnostic| diagnostic.is_error()).map_or("", |error| &error.message);
    let trouble = format!("a change to the configuration was rejected: {first}. `greenroom status` shows all of it");
    shared.watchdogs.observe(Concern::Files, "the configuration", Some(trouble));
    shared.publish(|| Activity::ReloadRejected { why });
}

fn count(result: &'static str, reloads: u64) {
    metrics::counter!("greenroom_reloads_total", "result" => result).increment(reloads);
}
