//! Keeps the log and SillyTavern's chat files in step, both ways.

mod absorbing;
mod cast;
mod comparing;
mod groups;
mod placing;
mod publishing;
mod rendering;
mod rewriting;
mod running;
mod scrubbing;
mod watching;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use greenroom_domain::{
    ChannelId, UserId,
    ports::{ApiError, StoreResult},
    spec::Fleet,
};
pub use running::next;
use tokio::sync::{Mutex, Notify};

use crate::{
    chat::Stamp,
    fault::{Fault, on_file, on_whole_file},
    log::{Conversation, Key, Log, View},
};

const SUBJECT: &str = "SillyTavern's chats";
/// After so many batches of news the files get their turn.
const BATCHES_IN_A_PASS: usize = 16;
const ATTEMPTS: usize = 3;

pub struct Mirror {
    pub log: Arc<Log>,
    cast: cast::Cast,
    /// What the store was last told.
    follows: Mutex<Option<bool>>,
    /// Held while files are written. A turn never waits for it.
    writing: Mutex<()>,
    wake: Arc<Notify>,
}

pub fn mirrored_to(fleet: &Fleet) -> Option<&Path> {
    fleet.sillytavern.as_ref().filter(|spec| spec.mirror).map(|spec| spec.user_dir.as_path())
}

impl Mirror {
    pub fn new(log: Arc<Log>) -> Self {
        let (cast, follows, writing, wake) = Default::default();
        Self { log, cast, follows, writing, wake }
    }

    pub async fn load(&self) -> StoreResult<()> {
        *self.follows.lock().await = None;
        let fleet = self.log.backstage.fleet();
        // In a cluster, only the node that keeps the chats may switch the news off.
        if mirrored_to(&fleet).is_some() || self.log.backstage.node().is_none() {
            self.follow(&fleet).await?;
        }
        self.log.load().await
    }

    /// Another node may have kept the chats until now.
    pub async fn take_over(&self) -> StoreResult<()> {
        *self.follows.lock().await = None;
        self.log.refresh().await
    }

    fn observe(&self, trouble: Option<String>) {
        let backstage = &self.log.backstage;
        backstage.observe_as(crate::keeper::keeper(&backstage.fleet()), SUBJECT, trouble);
    }

    pub fn is_unused(&self) -> bool {
        self.log.backstage.fleet().sillytavern.is_none() && self.log.conversations().is_empty()
    }

    async fn follow(&self, fleet: &Fleet) -> StoreResult<()> {
        let (backstage, wanted) = (&self.log.backstage, mirrored_to(fleet).is_some());
        let mut follows = self.follows.lock().await;
        if *follows != Some(wanted) {
            *follows = None;
            backstage.store().follow_history(backstage.epoch(), wanted).await?;
            *follows = Some(wanted);
        }
        Ok(())
    }

    /// Looks at every file.
    pub async fn catch_up(&self) -> StoreResult<Option<String>> {
        let trouble = self.pass(&self.log.backstage.fleet(), |_| true).await?;
        self.observe(trouble.clone());
        Ok(trouble)
    }

    /// Takes the news, and then sees to each file that lacks something, or that `is_suspect` and has been saved.
    /// Returns the first trouble with a file.
    async fn pass(&self, fleet: &Fleet, is_suspect: impl Fn(&View) -> bool) -> StoreResult<Option<String>> {
        let Some(user_dir) = mirrored_to(fleet) else { return Ok(None) };
        let _writing = self.writing.lock().await;
        let mut batches = 0;
        while self.log.take_news(fleet).await? {
            batches += 1;
            if batches == BATCHES_IN_A_PASS {
                self.wake.notify_one();
                break;
            }
        }
        let conversations = self.log.conversations();
        let views = conversations.iter().flat_map(|conversation| &conversation.views);
        let (mut due, suspects): (Vec<_>, Vec<_>) =
            views.filter(|view| view.is_due() || is_suspect(view)).partition(|view| view.is_due());
        let mut trouble = None;
        match saved(user_dir, suspects).await {
            Ok(saved) => due.extend(saved.into_iter().map(|(view, ..)| view)),
            Err(fault) => fault.note(&mut trouble)?,
        }
        for view in due {
            for _ in 0..ATTEMPTS {
                match self.publish(fleet, user_dir, view).await {
                    Ok(false) => continue,
                    Ok(true) => {}
                    Err(fault) => fault.note(&mut trouble)?,
                }
                break;
            }
        }
        // What a person changed in one file is now due in the others.
        let has_changed = |before: &Arc<Conversation>| {
            self.log.conversation(&before.key).is_some_and(|now| now.revision != before.revision)
        };
        if conversations.iter().any(has_changed) {
            self.wake.notify_one();
        }
        Ok(trouble)
    }

    /// Takes a person's changes to the chats of one history. Unless a file has been saved, it costs a `stat` of each.
    pub async fn take_changes(&self, fleet: &Fleet, channel: ChannelId, person: UserId) -> Result<(), Fault> {
        let Some(user_dir) = mirrored_to(fleet) else { return Ok(()) };
        let keys = [None, Some(person)].map(|owner| Key::new(channel, owner));
        let conversations: Vec<_> = keys.iter().filter_map(|key| self.log.conversation(key)).collect();
        let views = conversations.iter().flat_map(|it| &it.views).filter(|view| view.is_open()).collect();
        for (view, path, stamp) in saved(user_dir, views).await? {
            if view.read != Some(stamp) {
                self.absorb(fleet, view, &path).await?;
                self.wake.notify_one();
            }
        }
        Ok(())
    }

    pub async fn forget(&self, person: UserId) -> Result<u64, ApiError> {
        let fleet = self.log.backstage.fleet();
        if self.is_unused() {
            return Ok(0);
        }
        while self.log.take_news(&fleet).await? {}
        let removed = self.log.forget(person).await?;
        // A chat that cannot be brought into step may still be scrubbed, and only that counts here.
        self.pass(&fleet, |_| true).await?;
        Ok(removed + self.scrub(person).await?)
    }

    /// Takes a person's rows out of every chat in this node's folder, and returns how many that was.
    pub async fn scrub(&self, person: UserId) -> Result<u64, ApiError> {
        let fleet = self.log.backstage.fleet();
        let Some(user_dir) = fleet.sillytavern.as_ref().map(|spec| &spec.user_dir) else { return Ok(0) };
        // Nodes may share the folder.
        let _among_nodes = self.log.backstage.lock("characters/scrubbing").await?;
        let (_writing, mut trouble, mut scrubbed) = (self.writing.lock().await, None, 0);
        let files = on_whole_file(user_dir, scrubbing::chat_files).await;
        for path in files.or_else(|fault| fault.note(&mut trouble).map(|()| Vec::new()))? {
            match on_whole_file(&path, move |path| scrubbing::scrub(path, person)).await {
                Ok(rows) => scrubbed += rows,
                Err(fault) => fault.note(&mut trouble)?,
            }
        }
        let unfinished = |trouble| ApiError::Conflict(format!("{trouble}; mend that, and then forget them again"));
        trouble.map_or(Ok(scrubbed), |trouble: String| Err(unfinished(trouble)))
    }
}

/// Those whose files someone else has written since they were in step.
async fn saved<'a>(user_dir: &Path, views: Vec<&'a View>) -> Result<Vec<(&'a View, PathBuf, Stamp)>, Fault> {
    let (views, paths): (Vec<_>, Vec<_>) = views.into_iter().filter_map(|it| Some((it, it.path(user_dir)?))).unzip();
    if views.is_empty() {
        return Ok(Vec::new());
    }
    let stat = |path: PathBuf| Stamp::at(&path).ok().flatten().map(|stamp| (path, stamp));
    let stamps: Vec<_> = on_file(user_dir, move |_| Ok(paths.into_iter().map(stat).collect())).await?;
    let files = views.into_iter().zip(stamps).filter_map(|(view, file)| file.map(|(path, stamp)| (view, path, stamp)));
    Ok(files.filter(|(view, _, stamp)| view.written != Some(*stamp)).collect())
}
