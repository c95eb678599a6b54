//! Takes back one write of a bot's, unless the entry has been changed since. Undoing twice is undoing once.

use std::sync::Arc;

use greenroom_domain::ports::ApiError;
use serde::{Deserialize, Serialize};

use crate::{entry::Entry, library::Library};

/// Whoever offers the veto keeps this.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Write {
    pub written: Entry,
    pub replaced: Option<Entry>,
    /// Of a replaced file.
    pub content: Option<String>,
}

impl Library {
    pub async fn undo(self: &Arc<Self>, Write { written, replaced, content }: Write) -> Result<(), ApiError> {
        let upload = match content {
            Some(content) => Some(self.prepare_upload(&written.name, content.as_bytes()).await?),
            None => None,
        };
        let desk = self.desk().await?;
        let current = match desk.entry(written.kind, written.id).await {
            Err(ApiError::NotFound(_)) => None,
            other => Some(other?),
        };
        if current.as_ref().map(unversioned) == replaced.as_ref().map(unversioned) {
            return Ok(());
        }
        let changed = || ApiError::Conflict(format!("the {} has been changed since", written.kind.noun()));
        let current = current.filter(|current| unversioned(current) == unversioned(&written)).ok_or_else(changed)?;
        let Some(Entry { text, note, actor, from, .. }) = replaced else {
            return Ok(desk.remove(vec![current]).await?);
        };
        let restored = Entry { text, note, actor, from, ..current.clone() };
        match upload {
            Some(upload) => desk.save_file(Some(current), restored, upload).await.map(drop),
            None => desk.save(Some(current), restored, None).await.map(drop),
        }
    }
}

/// Without what an undo itself changes, so that writes can be taken back one after another, newest first.
fn unversioned(entry: &Entry) -> Entry {
    Entry { updated: 0, revisions: 0, edition: 0, parts: 0, ..entry.clone() }
}
