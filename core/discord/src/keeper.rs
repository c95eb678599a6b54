//! Saves the session, so that the next process can resume it, and takes over the one that the last process saved.
//!
//! A resume replays events but brings no servers, so the directory is saved too. It is written before the sequence:
//! replaying events onto a newer directory does no harm, while an older one would stay wrong. The same goes for who
//! is in voice, which has its own slot because it is small and changes often.

use std::time::Duration;

use greenroom_domain::ports::DIRECTORY;
use serde::{Deserialize, Serialize};
use tokio::{sync::Notify, time::sleep};

use crate::{directory::Directory, gateway::Checkpoint, link::Link, memo::Memos, voice::Occupancy};

const SESSION: &str = "session";
const OCCUPANCY: &str = "occupancy";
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
    occupancy: SavedOccupancy,
}

#[derive(Default, PartialEq)]
enum SavedOccupancy {
    /// Nothing of any session that can be resumed.
    #[default]
    Nothing,
    Unknown,
    /// The session and the revision.
    Holds(String, u64),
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
    #[serde(default)]
    voice_states: bool,
}

#[derive(Serialize, Deserialize)]
struct DirectoryMemo<D> {
    session: String,
    directory: D,
}

#[derive(Serialize, Deserialize)]
struct OccupancyMemo<O> {
    session: String,
    occupancy: O,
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
        let Some(SessionMemo { checkpoint, message_content, voice_states }) = self.memos.read(SESSION).await? else {
            return Ok(());
        };
        let Some(DirectoryMemo::<Directory> { session, directory }) = self.memos.read(DIRECTORY).await? else {
            return Ok(());
        };
        if session == checkpoint.session
            && message_content == self.link.message_content
            && voice_states
            && directory.account().is_some()
        {
            let occupancy = self.memos.read::<Option<OccupancyMemo<Occupancy>>>(OCCUPANCY).await?;
            // It was erased, for naming someone who is to be forgotten. Only a new session tells who is in voice.
            if matches!(occupancy, Some(None)) {
                saved.occupancy = SavedOccupancy::Unknown;
                return Ok(());
            }
            if let Some(memo) = occupancy.flatten().filter(|memo| memo.session == session) {
                let mut voice = self.link.voice.lock();
                voice.is_untold = !memo.occupancy.is_empty();
                voice.occupancy = memo.occupancy;
                saved.occupancy = SavedOccupancy::Holds(memo.session, voice.revision);
            }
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
            self.write_occupancy(session, &mut saved.occupancy).await?;
        }
        let slot = Slot::Holds(checkpoint.clone());
        if saved.session != slot {
            let message_content = self.link.message_content;
            let memo = checkpoint
                .map(|checkpoint| json(&SessionMemo { checkpoint, message_content, voice_states: true }))
                .transpose()?;
            saved.session = Slot::Unknown;
            self.memos.write(SESSION, memo).await?;
            saved.session = slot;
        }
        Ok(())
    }

    /// Where nobody uses voice, this never writes.
    async fn write_occupancy(&self, session: &str, saved: &mut SavedOccupancy) -> Result<(), String> {
        let (version, memo) = {
            let voice = self.link.voice.lock();
            let version = match voice.occupancy.is_empty() {
                true => SavedOccupancy::Nothing,
                false => SavedOccupancy::Holds(session.into(), voice.revision),
            };
            if *saved == version {
                return Ok(());
            }
            let memo = OccupancyMemo { session: session.into(), occupancy: &voice.occupancy };
            (version, (!voice.occupancy.is_empty()).then(|| json(&memo)).transpose()?)
        };
        *saved = SavedOccupancy::Unknown;
        self.memos.write(OCCUPANCY, memo).await?;
        *saved = version;
        Ok(())
    }
}

/// The directory in a saved slot.
pub fn directory_in(memo: &str) -> Option<Directory> {
    serde_json::from_str::<DirectoryMemo<Directory>>(memo).ok().map(|memo| memo.directory)
}

fn json(memo: &impl Serialize) -> Result<String, String> {
    serde_json::to_string(memo).map_err(|error| error.to_string())
}
