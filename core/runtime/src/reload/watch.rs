//! Notices when the files differ from what was loaded. File events are only hints: editors save by rename and
//! Kubernetes swaps symlinks, so the contents decide, and polling catches what no event tells.

use std::{collections::BTreeSet, ffi::OsString, path::PathBuf, sync::Arc, time::Duration};

use greenroom_config::{Fingerprint, Sources};
use greenroom_supervise::Failure;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};

const POLL_EVERY: Duration = Duration::from_millis(700);
/// A save may take several writes.
const STEADY_FOR: Duration = Duration::from_millis(100);
const MOST_UNSTEADY_READS: usize = 50;

/// Completes once the contents have changed and then held still.
pub async fn changed(sources: &Sources) -> Result<(), Failure> {
    let (hints, loaded) = (Arc::new(Notify::new()), sources.as_loaded());
    let _watcher = watcher(&sources.paths(), hints.clone());
    loop {
        let mut seen = read(sources).await?;
        for _ in 0..MOST_UNSTEADY_READS {
            if seen == loaded {
                break;
            }
            sleep(STEADY_FOR).await;
            if std::mem::replace(&mut seen, read(sources).await?) == seen {
                return Ok(());
            }
        }
        let _ = timeout(POLL_EVERY, hints.notified()).await;
    }
}

async fn read(sources: &Sources) -> Result<Fingerprint, Failure> {
    let sources = sources.clone();
    Ok(tokio::task::spawn_blocking(move || sources.current()).await?)
}

/// Absent where the system has no watches to spare.
fn watcher(paths: &[PathBuf], hints: Arc<Notify>) -> Option<RecommendedWatcher> {
    let names: BTreeSet<OsString> = paths.iter().filter_map(|path| Some(path.file_name()?.into())).collect();
    let on_event = move |event: notify::Result<Event>| {
        // Our own reads cause events too.
        let touched = event.into_iter().filter(|event| !event.kind.is_access()).flat_map(|event| event.paths);
        if touched.into_iter().any(|path| path.file_name().is_some_and(|name| names.contains(name))) {
            hints.notify_one();
        }
    };
    let mut watcher = notify::recommended_watcher(on_event).ok()?;
    for folder in paths.iter().filter_map(|path| path.parent()).collect::<BTreeSet<_>>() {
        let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
    }
    Some(watcher)
}
