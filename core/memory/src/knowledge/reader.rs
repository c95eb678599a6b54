//! Which node of a cluster reads its folder. The first that has any file does, until it stops or has none, so the
//! knowledge does not swing between folders that differ. A node without files removes only what it read itself.

use std::{path::Path, sync::Arc, time::Duration};

use greenroom_domain::ports::StoreResult;
use greenroom_turn::Lock;
use tokio::time::timeout;

use super::{disk, patiently};
use crate::{keys, library::Library};

/// A node that does not get it asks again at its next pass.
const WAIT_FOR_DUTY: Duration = Duration::from_secs(5);

impl Library {
    /// `duty` is kept between passes. Returns false if the store failed, so that it must be tried again.
    pub(super) async fn read_if_due(self: &Arc<Self>, folder: Option<&Path>, duty: &mut Option<Lock>) -> bool {
        let Some(node) = self.backstage.node() else {
            self.read_knowledge(folder).await;
            return true;
        };
        let read = self.read_as(&node, folder, duty).await;
        read.inspect_err(|error| tracing::warn!(%error, "the knowledge folder will be read later")).is_ok()
    }

    async fn read_as(self: &Arc<Self>, node: &str, folder: Option<&Path>, duty: &mut Option<Lock>) -> StoreResult<()> {
        if duty.is_none() {
            if !self.may_read(node, folder).await? {
                self.stand_by();
                return Ok(());
            }
            let Ok(lock) = timeout(WAIT_FOR_DUTY, self.backstage.lock("memory/knowledge")).await else { return Ok(()) };
            let lock = lock?;
            // Another node may have read its folder meanwhile.
            if !self.may_read(node, folder).await? {
                return Ok(());
            }
            self.backstage.shelf().put(keys::READER, &node).await?;
            *duty = Some(lock);
        }
        self.read_knowledge(folder).await;
        if !self.has_knowledge() {
            self.backstage.shelf().remove(&[keys::READER.into()]).await?;
            *duty = None;
        }
        Ok(())
    }

    async fn may_read(self: &Arc<Self>, node: &str, folder: Option<&Path>) -> StoreResult<bool> {
        self.keep_up().await?;
        if !self.has_knowledge() {
            return Ok(has_files(folder).await);
        }
        Ok(match self.read::<String>(keys::READER.into()).await? {
            Some(reader) if reader == node => true,
            Some(other) => !self.is_running(&other) && has_files(folder).await,
            // It was read on one machine, and goes only with the key.
            None => folder.is_none() || has_files(folder).await,
        })
    }

    fn is_running(&self, node: &str) -> bool {
        let cluster = self.backstage.control().and_then(|control| control.status().cluster);
        cluster.is_some_and(|cluster| cluster.nodes.iter().any(|it| it.name == node))
    }

    fn has_knowledge(&self) -> bool {
        !self.catalog.read().registers.knowledge.is_empty()
    }
}

async fn has_files(folder: Option<&Path>) -> bool {
    let Some(folder) = folder.map(Path::to_path_buf) else { return false };
    patiently(move || Ok(disk::list(&folder).is_ok_and(|listing| !listing.files.is_empty()))).await == Ok(true)
}
