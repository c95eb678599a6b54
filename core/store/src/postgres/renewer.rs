//! Renewing a node's lease, on a line that nothing else uses.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use greenroom_domain::ports::{Epoch, StoreError, StoreResult};

use super::{
    dial::{Database, STEP},
    fault::{SILENT, Tried},
    line::{Line, count_commit},
    number,
    pool::Pool,
};

const RENEW: &str = "
    UPDATE nodes SET renewed = clock_timestamp() WHERE epoch = $1 AND renewed + lease > clock_timestamp() RETURNING 1";
const LEAST_PATIENCE: Duration = Duration::from_secs(1);

pub struct Renewer {
    database: Arc<Database>,
    line: Pool,
}

impl Renewer {
    pub fn start(database: &Arc<Database>) -> StoreResult<Self> {
        Ok(Self { database: database.clone(), line: Pool::start(database, 1)? })
    }

    /// Before a lease begins, so that connecting uses none of it.
    pub async fn connect(&self) -> StoreResult<()> {
        self.line.call(Line::connect).await
    }

    pub async fn renew(&self, epoch: Epoch, lease: Duration) -> StoreResult<()> {
        let patience = (lease / 4).clamp(LEAST_PATIENCE, STEP);
        let attempt = self.line.run_within(patience, move |line| attempt(line, epoch));
        tokio::time::timeout(patience, attempt).await.unwrap_or_else(|_| Err(self.database.failure(SILENT)))
    }
}

fn attempt(line: &mut Line, epoch: Epoch) -> StoreResult<()> {
    let (due, late) = (line.deadline, line.database.failure(SILENT));
    if Instant::now() >= due {
        return Err(late);
    }
    if line.is_open() {
        match line.once(|line| renew(line, epoch)) {
            // A connection that died while it was idle does not count as the attempt.
            Err(StoreError::Unavailable(_)) => {}
            settled => return settled,
        }
    }
    // Connecting may take longer than any one attempt has, and then serves the next.
    line.deadline = Instant::now() + STEP;
    line.once(Line::connect)?;
    line.deadline = due;
    if Instant::now() < due { line.once(|line| renew(line, epoch)) } else { Err(late) }
}

fn renew(line: &mut Line, epoch: Epoch) -> Tried<()> {
    line.query(RENEW, &[&number(epoch)])?.pop().ok_or(StoreError::Fenced)?;
    count_commit();
    Ok(())
}
