//! Keeps the knowledge folder's passages in step with it. File events are only hints: stamps and hashes decide.

mod disk;
mod reader;

use std::{
    collections::{BTreeMap, HashMap},
    convert::Infallible,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use disk::{Listed, Stamp};
use greenroom_domain::{Scope, ports::ApiError};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::{
    sync::{Mutex, Notify},
    time::{sleep, timeout},
};

use crate::{
    catalog::{Filter, Known},
    entry::{Content, Entry, Kind, Passage, State},
    files::{read_passages, sha256},
    library::{Library, aside},
};

const POLL_EVERY: Duration = Duration::from_secs(10);
/// A save may take several writes.
const STEADY_FOR: Duration = Duration::from_millis(200);
const READ_WITHIN: Duration = Duration::from_secs(120);
const MOST_FILES_NAMED: usize = 10;
const SUBJECT: &str = "the knowledge folder";

#[derive(Default)]
pub struct Folder {
    /// Each file's stamp when it had this hash. Held throughout a pass.
    hashes: Mutex<HashMap<PathBuf, (Stamp, String)>>,
    /// Told when the folder and what is known of it may differ.
    pub hints: Arc<Notify>,
    pub trouble: parking_lot::Mutex<Option<String>>,
    /// By subject.
    alerts: parking_lot::Mutex<BTreeMap<String, String>>,
}

impl Library {
    pub async fn keep_knowledge(self: &Arc<Self>) -> Infallible {
        let mut changes = self.backstage.changes();
        loop {
            let folder = self.backstage.fleet().memory.knowledge.clone();
            tokio::select! {
                never = self.follow(folder.clone()) => return never,
                () = self.until_changed(&mut changes, |memory| memory.knowledge != folder) => {}
            }
        }
    }

    async fn follow(self: &Arc<Self>, folder: Option<PathBuf>) -> Infallible {
        let (hints, mut duty) = (&self.folder.hints, None);
        let Some(folder) = folder else {
            loop {
                match self.read_if_due(None, &mut duty).await {
                    true => hints.notified().await,
                    false => sleep(POLL_EVERY).await,
                }
            }
        };
        let (watched, hint) = (folder.clone(), hints.clone());
        let _watcher = aside(move || watcher(&watched, hint)).await;
        loop {
            self.read_if_due(Some(&folder), &mut duty).await;
            if timeout(POLL_EVERY, hints.notified()).await.is_ok() {
                sleep(STEADY_FOR).await;
            }
        }
    }

    /// One pass over the folder, with its troubles reported.
    pub async fn read_knowledge(self: &Arc<Self>, folder: Option<&Path>) {
        let trouble = self.pass(folder).await.err().map(|error| error.to_string());
        self.folder.trouble.lock().clone_from(&trouble);

        let (mut alerts, mut unnamed) = (BTreeMap::new(), 0);
        for (name, known) in &self.catalog.read().registers.knowledge {
            match &known.content.trouble {
                Some(_) if alerts.len() == MOST_FILES_NAMED => unnamed += 1,
                Some(cause) => drop(alerts.insert(format!("the knowledge file {name:?}"), cause.clone())),
                None => {}
            }
        }
        let more = (unnamed > 0).then(|| format!("{unnamed} more files have trouble; `/api/knowledge` names them"));
        alerts.extend(trouble.or(more).map(|trouble| (SUBJECT.into(), trouble)));
        self.report_knowledge(&alerts);
    }

    /// For a node that leaves the reading to another.
    fn stand_by(&self) {
        *self.folder.trouble.lock() = None;
        self.report_knowledge(&BTreeMap::new());
    }

    /// Any other subject is well.
    fn report_knowledge(&self, alerts: &BTreeMap<String, String>) {
        let before = std::mem::replace(&mut *self.folder.alerts.lock(), alerts.clone());
        for subject in before.keys().chain(alerts.keys()).filter(|it| before.get(*it) != alerts.get(*it)) {
            self.alert(subject, alerts.get(subject).cloned());
        }
    }

    async fn pass(self: &Arc<Self>, folder: Option<&Path>) -> Result<(), ApiError> {
        let mut hashes = self.folder.hashes.lock().await;
        let listing = match folder.map(Path::to_path_buf) {
            None => disk::Listing::default(),
            // What is known stays: the folder may be on a disk that comes back.
            Some(folder) => patiently(move || {
                disk::list(&folder).map_err(|error| format!("{} cannot be read: {error}", folder.display()))
            })
            .await
            .map_err(ApiError::NotFound)?,
        };
        let known = self.catalog.read().registers.knowledge.clone();
        let gone = known.iter().filter(|(name, _)| !listing.files.contains_key(*name));
        let gone: Vec<u64> = gone.map(|(_, known)| known.id).collect();
        if !gone.is_empty() {
            let desk = self.desk().await?;
            desk.remove(desk.entries(&gone, &Filter::all(&[Kind::Knowledge], &[State::Active])).await?).await?;
        }
        let earlier = std::mem::take(&mut *hashes);
        for (name, listed) in listing.files {
            let known = known.get(&name);
            let (content, passages) = match listed {
                Err(cause) => (Content { trouble: Some(cause), ..Content::default() }, Vec::new()),
                Ok(Listed { path, stamp }) => {
                    let unchanged = known.filter(|known| {
                        let seen = stamp.clone().map(|stamp| (stamp, known.content.sha256.clone()));
                        seen.is_some() && earlier.get(&path) == seen.as_ref()
                    });
                    let read = match unchanged {
                        Some(known) => (known.content.clone(), Vec::new()),
                        None => self.examine(&name, path.clone(), known).await,
                    };
                    let hash = Some(read.0.sha256.clone()).filter(|hash| !hash.is_empty());
                    hashes.extend(stamp.zip(hash).map(|seen| (path, seen)));
                    read
                }
            };
            if known.is_none_or(|known| known.content != content) {
                self.save_knowledge(name, content, passages).await?;
            }
        }
        let cut = format!("it is too large, and only {} files of it are read at most", disk::MOST_FILES);
        if listing.is_cut { Err(ApiError::TooLarge(cut)) } else { Ok(()) }
    }

    /// Content that is known already is not parsed again.
    async fn examine(&self, name: &str, path: PathBuf, known: Option<&Known>) -> (Content, Vec<Passage>) {
        let most_bytes = self.backstage.fleet().memory.max_file_bytes;
        let hashed = patiently(move || disk::read(&path, most_bytes).map(|bytes| (sha256(&bytes), bytes))).await;
        let (sha256, bytes) = match hashed {
            Ok(hashed) => hashed,
            Err(cause) => return (Content { trouble: Some(cause), ..Content::default() }, Vec::new()),
        };
        if let Some(known) = known.filter(|known| known.content.sha256 == sha256) {
            return (known.content.clone(), Vec::new());
        }
        let (name, size, redactor) = (name.to_owned(), bytes.len() as u64, self.redactor());
        let read = patiently(move || Ok(read_passages(&name, &bytes, &redactor))).await;
        let (passages, trouble) = read.unwrap_or_else(|cause| (Vec::new(), Some(cause)));
        (Content { sha256, size, trouble }, passages)
    }

    async fn save_knowledge(
        self: &Arc<Self>,
        name: String,
        content: Content,
        passages: Vec<Passage>,
    ) -> Result<(), ApiError> {
        let desk = self.desk().await?;
        let id = desk.catalog.read().registers.knowledge.get(&name).map(|known| known.id);
        let old = desk.entries(id.as_slice(), &Filter::all(&[Kind::Knowledge], &[State::Active])).await?.pop();
        let base = old.clone().unwrap_or_else(|| Entry::new(Kind::Knowledge, Scope::Fleet, desk.backstage.now()));
        desk.save(old, Entry { name, content: Some(content), ..base }, Some(passages)).await.map(drop)
    }
}

async fn patiently<T: Send + 'static>(work: impl FnOnce() -> Result<T, String> + Send + 'static) -> Result<T, String> {
    let done = timeout(READ_WITHIN, aside(work)).await.map_err(|_| "it took too long to read")?;
    done.map_err(|_| "it is damaged in a way that stopped the reader")?
}

/// Absent where the system has no watches to spare.
fn watcher(folder: &Path, hints: Arc<Notify>) -> Option<RecommendedWatcher> {
    let on_event = move |event: notify::Result<Event>| {
        // Our own reads cause events too.
        if event.is_ok_and(|event| !event.kind.is_access()) {
            hints.notify_one();
        }
    };
    let mut watcher = RecommendedWatcher::new(on_event, notify::Config::default().with_follow_symlinks(false)).ok()?;
    watcher.watch(&folder.canonicalize().ok()?, RecursiveMode::Recursive).ok()?;
    Some(watcher)
}
