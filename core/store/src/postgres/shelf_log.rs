//! Following what other nodes shelve. Commits do not end in the order in which they began, so a reader's place in the
//! log is a snapshot: what is new to it is whatever that could not see.

use std::time::{Duration, SystemTime};

use greenroom_domain::ports::{Epoch, ShelfChanges, StoreError};
use tokio_postgres::Row;

use super::{fault::Tried, line::Line, number};

/// Half of the time for which `tidy()` keeps the log.
const LONGEST_ABSENCE: Duration = Duration::from_secs(15 * 60);
/// After a crash the server gives out again the ids that had not reached its disk, so the time is asked as well.
const READ_ON: &str = "
    WITH news AS (
        SELECT epoch, keys FROM shelf_changes
        WHERE xid >= pg_snapshot_xmin($2::text::pg_snapshot) AND xid < pg_snapshot_xmax(pg_current_snapshot())
            AND NOT pg_visible_in_snapshot(xid, $2::text::pg_snapshot)
        UNION ALL SELECT epoch, keys FROM shelf_changes WHERE made > $3 AND made <= (SELECT clock_timestamp())
    )
    SELECT pg_current_snapshot()::text AS snapshot, clock_timestamp() AS time, passes_fence($1),
        ARRAY(SELECT DISTINCT unnest(keys) FROM news WHERE epoch <> $1 ORDER BY 1) AS keys,
        EXISTS (SELECT FROM news WHERE epoch <> $1 AND keys IS NULL) AS was_restored";

#[derive(Clone)]
pub struct Bookmark {
    snapshot: String,
    /// On the database's clock.
    time: SystemTime,
}

impl Bookmark {
    pub fn of(row: &Row) -> Tried<Self> {
        Ok(Self { snapshot: row.try_get("snapshot")?, time: row.try_get("time")? })
    }

    /// If the log may have been pruned past it, the reader is told to start over as after a restore.
    pub fn read_on(&self, line: &mut Line, reader: Epoch) -> Tried<(ShelfChanges, Self)> {
        let row = line.row(READ_ON, &[&number(reader), &self.snapshot, &self.time])?;
        if !row.try_get::<_, bool>("passes_fence")? {
            return Err(StoreError::Fenced.into());
        }
        let (keys, next) = (row.try_get::<_, Vec<&[u8]>>("keys")?, Self::of(&row)?);
        let keys = keys.into_iter().map(|key| String::from_utf8_lossy(key).into_owned()).collect();
        let may_have_gap = next.time > self.time + LONGEST_ABSENCE;
        Ok((ShelfChanges { keys, was_restored: may_have_gap || row.try_get::<_, bool>("was_restored")? }, next))
    }
}
