//! Reports the plugins that have been taken out, and keeps them out across a restart.

use std::time::Duration;

use greenroom_domain::ports::{Quarantined, StoreResult};

use super::Concern;
use crate::shared::Shared;

const LOOK_EVERY: Duration = Duration::from_millis(500);
const MEMO: &str = "quarantine";

pub async fn resume(shared: &Shared) -> StoreResult<()> {
    let earlier = shared.recall(shared.own_memo(MEMO)).await?.unwrap_or_default();
    shared.reloads.loader.adapters.plugins.resume_quarantine(earlier);
    Ok(())
}

pub async fn patrol(shared: &Shared) {
    let mut stored: Vec<Quarantined> = shared.recall(shared.own_memo(MEMO)).await.ok().flatten().unwrap_or_default();
    loop {
        let quarantined = shared.reloads.loader.adapters.plugins.quarantined();
        if quarantined != stored {
            let remembered = shared.remember(shared.own_memo(MEMO), &quarantined).await;
            shared.watchdogs.observe_store(&remembered);
            remembered.iter().for_each(|()| stored.clone_from(&quarantined));
        }
        let troubles = quarantined.into_iter().map(|Quarantined { plugin, cause, .. }| {
            let trouble = format!(
                "plugin {plugin} kept failing, and is quarantined until its file or its entry changes. Last it {cause}"
            );
            (format!("plugin {plugin}"), Some(trouble))
        });
        shared.watchdogs.survey(Concern::Plugins, troubles.collect());
        tokio::time::sleep(LOOK_EVERY).await;
    }
}
