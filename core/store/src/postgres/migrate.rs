//! Bringing the schema up to this release's version. A migration that has been released is never edited.

use greenroom_domain::ports::StoreResult;

use super::{
    fault::{Fault, Tried},
    line::Line,
};
use crate::ops::owner;

const MIGRATIONS: &[&[&str]] = &[&[
    include_str!("migrations/1_tables.sql"),
    include_str!("migrations/1_writes.sql"),
    include_str!("migrations/1_commons.sql"),
]];
pub const SCHEMA_VERSION: u32 = MIGRATIONS.len() as u32;
const OLDEST_SERVER: i32 = 14;

pub fn prepare(line: &mut Line) -> StoreResult<()> {
    line.connect_promptly()?;
    line.persist(|line| {
        if checked_version(line)? < Some(SCHEMA_VERSION) {
            migrate(line)?;
        }
        Ok(())
    })
}

/// Absent if the fleet has no tables yet. It fails on whatever this release cannot use.
pub fn checked_version(line: &mut Line) -> Tried<Option<u32>> {
    let (schema, quoted) = (line.database.schema.clone(), line.database.quoted_schema());
    let found = line.row(
        "SELECT current_setting('server_version_num')::integer / 10000,
            EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'greenroom_migrations')",
        &[&schema],
    )?;
    let server: i32 = found.try_get(0)?;
    if server < OLDEST_SERVER {
        return Err(Fault::Lasting(format!("it is PostgreSQL {server}; upgrade it to {OLDEST_SERVER} or later")));
    } else if !found.try_get::<_, bool>(1)? {
        return Ok(None);
    }
    let newest = format!("SELECT coalesce(max(version), 0) FROM {quoted}.greenroom_migrations");
    let version = line.row(&newest, &[])?.try_get::<_, i32>(0)?.unsigned_abs();
    if version > SCHEMA_VERSION {
        return Err(Fault::Lasting(format!(
            "the schema {quoted} has version {version} and this release knows version {SCHEMA_VERSION}; it comes from \
             a newer release, so upgrade Greenroom"
        )));
    } else if version > 0 {
        let format = line.row("SELECT format FROM fleet", &[])?.try_get::<_, i32>(0)?.unsigned_abs();
        let accepted = owner::accept_format(format, &format!("the schema {quoted}"));
        accepted.map_err(|refusal| Fault::Lasting(refusal.to_string()))?;
    }
    Ok(Some(version))
}

/// In one transaction. Nodes that start together take turns, and all but the first find nothing to do.
fn migrate(line: &mut Line) -> Tried<()> {
    let (schema, quoted) = (line.database.schema.clone(), line.database.quoted_schema());
    line.script("BEGIN; SET LOCAL idle_in_transaction_session_timeout = '5s'")?;
    line.query("SELECT pg_advisory_xact_lock(hashtext($1), 3)", &[&schema])?;
    let version = checked_version(line)?;
    if version.is_none() {
        // `IF NOT EXISTS` would need the right to create it even if it does.
        if line.query("SELECT FROM pg_namespace WHERE nspname = $1", &[&schema])?.is_empty() {
            line.script(&format!("CREATE SCHEMA {quoted}"))?;
        }
        let columns = "version integer PRIMARY KEY, applied timestamptz NOT NULL DEFAULT now()";
        line.script(&format!("CREATE TABLE {quoted}.greenroom_migrations ({columns})"))?;
    }
    for (number, scripts) in (1..).zip(MIGRATIONS).skip(version.unwrap_or(0) as usize) {
        line.script(&format!("{} INSERT INTO greenroom_migrations VALUES ({number})", scripts.concat()))?;
    }
    line.script("COMMIT")
}
