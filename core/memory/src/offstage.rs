//! With the fleet stopped there is no background work, so a search does what it needs first.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use tokio::time::timeout;

use crate::library::Library;

/// What is embedded by then is kept, so the next search goes on from there.
const INDEXES_FOR: Duration = Duration::from_secs(60);

impl Library {
    pub fn is_offstage(&self) -> bool {
        !self.has_run.load(Ordering::Relaxed) && self.backstage.node().is_none()
    }

    pub async fn catch_up(self: &Arc<Self>) {
        if !self.is_offstage() {
            return;
        }
        let spec = self.backstage.fleet().memory.clone();
        self.read_knowledge(spec.knowledge.as_deref()).await;
        if self.catalog.read().passages() == 0 {
            return;
        }
        match self.open_model(spec.embeddings.as_ref()).await {
            Ok(_) => drop(timeout(INDEXES_FOR, self.index_all(spec.embeddings.as_ref())).await),
            Err(failure) => self.report_embedding(|troubles| troubles.indexing = Some(failure.to_string())),
        }
    }
}
