//! The `store` actor, which drops old decisions and exchanges.

use std::{sync::Arc, time::Duration};

use greenroom_domain::ports::StoreResult;
use greenroom_supervise::ChildSpec;
use tokio::time::sleep;

use crate::shared::{Shared, now};

const RETENTION_MS: i64 = 30 * 24 * 60 * 60 * 1000;
const FIRST_PASS_AFTER: Duration = Duration::from_secs(60);
const BETWEEN_PASSES: Duration = Duration::from_secs(60 * 60);
/// Leaves the store to the messages for most of the time.
const BETWEEN_STEPS: Duration = Duration::from_millis(20);

pub fn spec(shared: &Arc<Shared>) -> ChildSpec {
    let shared = shared.clone();
    ChildSpec::task("store", "store", move || {
        let shared = shared.clone();
        async move {
            sleep(FIRST_PASS_AFTER).await;
            loop {
                // A restart would not mend the store, so this alerts and tries again later.
                shared.watchdogs.observe_store(&prune(&shared).await);
                sleep(BETWEEN_PASSES).await;
            }
        }
    })
}

async fn prune(shared: &Shared) -> StoreResult<()> {
    while !shared.store.prune(shared.epoch, now() - RETENTION_MS).await? {
        sleep(BETWEEN_STEPS).await;
    }
    Ok(())
}
