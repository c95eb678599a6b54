//! Following what other nodes shelve. Commits do not end in the order in which they began, so a reader's place in the
//! log is a snapshot: what is new to it is whatever that could not see.

use std::time::{Duration, Instant};

use greenroom_domain::ports::{Epoch, ShelfChanges, StoreError};

use super::{fault::Tried, line::Line, number};

/// Half of the time for which `tidy()` keeps the log.
const LONGEST_ABSENCE: Duration = Duration::from_secs(15 * 60);
/// Transaction ids go back when a replica that lagged takes over.
const READ_ON: &str = "
    WITH news AS (
        SELECT keys FROM shelf_changes
        WHERE xid >= pg_snapshot_xmin($2::text::pg_snapshot) AND NOT pg_visible_in_snapshot(xid, $2::text::pg_snapshot)
            AND xid < pg_snapshot_xmax(pg_current_snapshot()) AND epoch <> $1
    )
    SELECT pg_current_snapshot()::text, ARRAY(SELECT DISTINCT unnest(keys) FROM news ORDER BY 1),
        EXISTS (SELECT FROM news WHERE keys IS NULL)
            OR pg_snapshot_xmax(pg_current_snapshot()) < pg_snapshot_xmax($2::text::pg_snapshot),
        passes_fence($1)";

#[derive(Clone)]
pub struct Bookmark {
    snapshot: String,
    made: Instant,
}

impl Bookmark {
    pub fn at(snapshot: String) -> Self {
        Self { snapshot, made: Instant::now() }
    }

    /// Where the log may have a gap, the reader is told to start over as after a restore.
    pub fn read_on(&self, line: &mut Line, reader: Epoch) -> Tried<(ShelfChanges, Self)> {
        let row = line.row(READ_ON, &[&number(reader), &self.snapshot])?;
        if !row.try_get::<_, bool>(3)? {
            return Err(StoreError::Fenced.into());
        }
        let keys = row.try_get::<_, Vec<&[u8]>>(1)?.into_iter().map(|key| String::from_utf8_lossy(key).into_owned());
        let was_restored = row.try_get::<_, bool>(2)? || self.made.elapsed() > LONGEST_ABSENCE;
        Ok((ShelfChanges { keys: keys.collect(), was_restored }, Self::at(row.try_get(0)?)))
    }
}
