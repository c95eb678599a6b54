//! Saves the session, so that the next process can resume it, and takes over the one that the last process saved.
//!
//! A resume replays events but brings no servers, so the directory is saved too. It is written before the sequence:
//! replaying events onto a newer directory does no harm, while an older one would stay wrong.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::{sync::Notify, time::sleep};

use crate::{directory::Directory, gateway::Checkpoint, link::Link, memo::Memos};

const SESSION: &str = "session";
const DIRECTORY: &str = "directory";
/// From a change to its saving. After a crash, so much is delivered again.
const SAVE_AFTER: Duration = Duration::from_secs(1);

pub struct Keeper<'a> {
    pub memos: Memos<'a>,
    link: &'a Link,
    changed: Notify,
}

/// What the slots are known to hold.
#[derive(Default)]
pub struct Saved {
    /// Whether the link has looked for an earlier process's session.
    looked: bool,
    session: Slot,
    /// The session and the revision.
    directory: Option<(String, u64)>,
}

#[derive(Default, PartialEq)]
enum Slot {
    #[default]
    Unknown,
    Holds(Option<Checkpoint>),
}

#[derive(Serialize, Deserialize)]
struct SessionMemo {
    checkpoint: Checkpoint,
    /// A session keeps the intents that it began with.
    message_content: bool,
}

#[derive(Serialize, Deserialize)]
struct DirectoryMemo<D> {
    session: String,
    directory: D,
}

impl<'a> Keeper<'a> {
    pub fn new(link: &'a Link, memos: Memos<'a>) -> Self {
        Self { memos, link, changed: Notify::new() }
    }

    /// Does nothing after the link's first time, since the link then knows better than the slots.
    pub async fn restore(&self) {
        let mut saved = self.link.saved.lock().await;
        if !saved.looked {
            if let Err(why) = self.take_over(&mut saved).await {
                tracing::warn!("the saved session cannot be read, so a new one begins: {why}");
            }
            saved.looked = true;
        }
    }

    pub fn note_change(&self) {
        self.changed.notify_one();
    }

    /// Never ends, and sets no timer while nothing changes.
    pub async fn save_changes(&self) {
        loop {
            self.changed.notified().await;
            sleep(SAVE_AFTER).await;
            Box::pin(self.save()).await;
        }
    }

    /// Brings the slots up to date, which empties the session's if there is none to resume.
    pub async fn save(&self) {
        if let Err(why) = self.write(&mut *self.link.saved.lock().await).await {
            tracing::warn!("the session could not be saved: {why}");
            self.note_change();
        }
    }

    async fn take_over(&self, saved: &mut Saved) -> Result<(), String> {
        let Some(SessionMemo { checkpoint, message_content }) = self.memos.read(SESSION).await? else { return Ok(()) };
        let Some(DirectoryMemo::<Directory> { session, directory }) = self.memos.read(DIRECTORY).await? else {
            return Ok(());
        };
        if session == checkpoint.session
            && message_content == self.link.message_content
            && directory.account().is_some()
        {
            self.link.directory.write().restore(directory);
            self.link.gateway.lock().restore(checkpoint.clone());
            saved.directory = Some((session, self.link.directory.read().revision()));
            saved.session = Slot::Holds(Some(checkpoint));
        }
        Ok(())
    }

    /// A write that fails or is cut short may still have happened, so each slot is unknown while it is written.
    async fn write(&self, saved: &mut Saved) -> Result<(), String> {
        let checkpoint = self.link.gateway.lock().checkpoint();
        if let Some(Checkpoint { session, .. }) = &checkpoint {
            let version = Some((session.clone(), self.link.directory.read().revision()));
            if saved.directory != version {
                let memo = json(&DirectoryMemo { session: session.clone(), directory: &*self.link.directory.read() })?;
                saved.directory = None;
                self.memos.write(DIRECTORY, Some(memo)).await?;
                saved.directory = version;
            }
        }
        let slot = Slot::Holds(checkpoint.clone());
        if saved.session != slot {
            let message_content = self.link.message_content;
            let memo = checkpoint.map(|checkpoint| json(&SessionMemo { checkpoint, message_content })).transpose()?;
            saved.session = Slot::Unknown;
            self.memos.write(SESSION, memo).await?;
            saved.session = slot;
        }
        Ok(())
    }
}

fn json(memo: &impl Serialize) -> Result<String, String> {
    serde_json::to_string(memo).map_err(|error| error.to_string())
}
