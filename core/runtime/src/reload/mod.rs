//! The `reloader` actor. A reload is all or nothing: it swaps one generation, and the other actors follow.

mod loader;
mod watch;

use std::sync::Arc;

use greenroom_config::{Diagnostic, Sources};
use greenroom_domain::Activity;
use greenroom_supervise::{ChildSpec, Step};
pub use loader::{Adapters, Loader, Prepared, check_plugins};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{Generation, shared::Shared, watchdogs::Concern};

pub struct Reloads {
    pub loader: Loader,
    /// Of the last load, even a rejected one: a file that it named but lacked may yet appear.
    sources: Mutex<Sources>,
    rejection: Mutex<Option<String>>,
    requested: Notify,
}

impl Reloads {
    pub fn new(loader: Loader, sources: Sources) -> Self {
        ["ok", "error"].into_iter().for_each(|result| count(result, 0));
        Self { loader, sources: sources.into(), rejection: None.into(), requested: Notify::new() }
    }

    pub fn request(&self) {
        self.requested.notify_one();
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
    loop {
        let sources = shared.reloads.sources.lock().clone();
        tokio::select! {
            changed = watch::changed(&sources) => changed?,
            () = shared.reloads.requested.notified() => {}
        }
        let loader = shared.reloads.loader.clone();
        let loaded = tokio::task::spawn_blocking(move || loader.read()).await?;
        let Prepared { generation, diagnostics, sources } =
            shared.reloads.loader.prepare(loaded, Some(&shared.generation())).await;
        *shared.reloads.sources.lock() = sources;
        match generation {
            Some(generation) => adopt(&shared, generation, &diagnostics),
            None => reject(&shared, &diagnostics),
        }
    }
}

fn adopt(shared: &Shared, generation: Generation, warnings: &[Diagnostic]) {
    let (number, changes) = (generation.number, generation.changes.clone());
    let needs_restart = generation.needs_restart.clone();
    *shared.reloads.rejection.lock() = None;
    shared.generations.send_replace(Arc::new(generation));
    shared.rechecks.send_replace(());
    count("ok", 1);
    tracing::info!(generation = number, changes = changes.join("; "), "reloaded");
    needs_restart.iter().for_each(|key| tracing::warn!("the change to `{key}` needs a restart to take effect"));
    warnings.iter().for_each(|warning| tracing::warn!("{}", warning.render(false)));
    shared.watchdogs.observe(Concern::Files, "the configuration", None);
    shared.publish(|| Activity::Reloaded { generation: number, changes });
}

fn reject(shared: &Shared, diagnostics: &[Diagnostic]) {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).map(|error| error.render(false));
    let (why, running) = (errors.collect::<Vec<_>>().join("\n"), shared.generation().number);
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
