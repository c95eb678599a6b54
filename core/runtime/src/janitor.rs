//! The `store` actor, which drops what `retention` no longer keeps.

use std::{sync::Arc, time::Duration};

use greenroom_domain::ports::StoreResult;
use greenroom_supervise::ChildSpec;
use tokio::time::sleep;

use crate::shared::{Shared, now};

/// Leaves the store to the messages for most of the time.
const BETWEEN_STEPS: Duration = Duration::from_millis(10);

pub fn spec(shared: &Arc<Shared>) -> ChildSpec {
    let shared = shared.clone();
    ChildSpec::task("store", "store", move || {
        let shared = shared.clone();
        async move {
            loop {
                shared.until_next_probe().await;
                // A restart would not mend the store, so this alerts and tries again later.
                if let failed @ Err(_) = prune(&shared).await {
                    shared.watchdogs.observe_store(&failed);
                }
            }
        }
    })
}

async fn prune(shared: &Shared) -> StoreResult<()> {
    while shared.leads() && !shared.store.prune(shared.epoch(), shared.generation().fleet.retention, now()).await? {
        sleep(BETWEEN_STEPS).await;
    }
    Ok(())
}
