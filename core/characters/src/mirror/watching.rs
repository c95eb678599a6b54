//! Hints that a chat file has been saved. A sweep finds what no hint tells.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::log::Conversation;

const MOST_HINTS: usize = 1024;

pub struct Watch {
    /// Absent where the system has no watches to spare.
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    touched: Arc<Mutex<BTreeSet<OsString>>>,
}

impl Watch {
    pub fn new(wake: Arc<Notify>) -> Self {
        let touched: Arc<Mutex<BTreeSet<OsString>>> = Arc::default();
        let noted = touched.clone();
        let on_event = move |event: notify::Result<Event>| {
            let paths = event.into_iter().filter(|event| !event.kind.is_access()).flat_map(|event| event.paths);
            for path in paths.filter(|path| path.extension().is_some_and(|it| it == "jsonl")) {
                let mut noted = noted.lock();
                if noted.len() < MOST_HINTS {
                    noted.extend(path.file_stem().map(Into::into));
                }
                wake.notify_one();
            }
        };
        Self { watcher: notify::recommended_watcher(on_event).ok(), folders: BTreeSet::new(), touched }
    }

    /// Returns whether a folder is new, in which case a save there may just have been missed.
    pub fn cover(&mut self, user_dir: &Path, conversations: &[Arc<Conversation>]) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let written = conversations.iter().flat_map(|it| &it.views).filter(|view| view.written.is_some());
        let one_in_each: BTreeMap<_, _> = written.map(|view| (&view.stem, view)).collect();
        let before = self.folders.len();
        for path in one_in_each.values().filter_map(|view| view.path(user_dir)) {
            let new = path.parent().filter(|folder| !self.folders.contains(*folder));
            let watched = new.filter(|folder| watcher.watch(folder, RecursiveMode::NonRecursive).is_ok());
            self.folders.extend(watched.map(Into::into));
        }
        self.folders.len() > before
    }

    /// The names of the chats, since this was last asked.
    pub fn take_touched(&self) -> BTreeSet<OsString> {
        std::mem::take(&mut self.touched.lock())
    }
}
