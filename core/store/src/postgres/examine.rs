//! What `doctor` needs to know of a database. It changes nothing.

use std::{
    sync::Arc,
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use greenroom_domain::{ports::StoreResult, spec::DatabaseSpec};

use super::{
    CONNECTIONS_PER_NODE,
    dial::Database,
    fault::{READ_ONLY, Tried},
    line::Line,
    migrate,
    pool::Pool,
};

const PROBES: usize = 5;
/// Other users' rows in `pg_stat_activity` show little more than the database and the user.
const SERVER: &str = "
    SELECT current_setting('server_version') AS version,
        (SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()) AS tls,
        current_setting('transaction_read_only')::boolean AS is_read_only, pg_is_in_recovery() AS is_standby,
        current_setting('fsync')::boolean AS fsync, current_setting('synchronous_commit') AS synchronous_commit,
        1 + least(
            current_setting('max_connections')::integer - current_setting('superuser_reserved_connections')::integer
                - (SELECT count(*) FROM pg_stat_activity WHERE datid IS NOT NULL AND usesysid IS NOT NULL),
            (SELECT nullif(rolconnlimit, -1) - (SELECT count(*) FROM pg_stat_activity WHERE usename = rolname)
                FROM pg_roles WHERE rolname = session_user),
            (SELECT nullif(datconnlimit, -1) - (SELECT count(*) FROM pg_stat_activity WHERE datid = pg_database.oid)
                FROM pg_database WHERE datname = current_database())
        ) AS free,
        coalesce(
            (SELECT has_schema_privilege(oid, 'CREATE') FROM pg_namespace WHERE nspname = $1),
            has_database_privilege(current_database(), 'CREATE')
        ) AS may_create";
const CONTENTS: &str = "
    SELECT ARRAY(SELECT name FROM nodes JOIN cards USING (epoch) WHERE renewed + lease > now() ORDER BY epoch),
        EXISTS (SELECT FROM records)";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DatabaseFacts {
    /// With its port.
    pub host: String,
    pub server_version: String,
    /// Absent until a node has created the tables.
    pub schema_version: Option<u32>,
    /// It holds anything at all of a fleet's.
    pub has_records: bool,
    /// The user may create tables in the schema, or else create the schema.
    pub may_create: bool,
    /// The protocol's version, if the connection is encrypted.
    pub tls: Option<String>,
    /// The shortest of a few.
    pub round_trip: Duration,
    /// How far the database's clock is ahead of this machine's.
    pub clock_skew_seconds: f64,
    pub is_read_only: bool,
    pub is_standby: bool,
    pub fsync: bool,
    pub synchronous_commit: String,
    /// Within the limits of the server, the user and the database.
    pub connections_free: u32,
    /// By one node.
    pub connections_needed: u32,
    /// Their names, the oldest first.
    pub living_nodes: Vec<String>,
}

/// It fails as `connect` would, except that a server that takes no writes is described.
pub async fn examine(spec: &DatabaseSpec) -> StoreResult<DatabaseFacts> {
    let look = async |database| {
        Pool::run_apart(&Arc::new(database), |line| line.connect_promptly().and_then(|()| line.once(facts))).await
    };
    match look(Database::of(spec)?).await {
        Err(error) if error.to_string().contains(READ_ONLY) => look(Database::of(spec)?.or_read_only()).await,
        facts => facts,
    }
}

fn facts(line: &mut Line) -> Tried<DatabaseFacts> {
    let (schema_version, schema) = (migrate::checked_version(line)?, line.database.schema.clone());
    let server = line.row(SERVER, &[&schema])?;
    let probes = (0..PROBES).map(|_| probe(line)).collect::<Tried<Vec<_>>>()?;
    let (round_trip, clock_skew_seconds) = probes.into_iter().min_by_key(|(took, _)| *took).unwrap_or_default();
    let contents = (schema_version > Some(0)).then(|| line.row(CONTENTS, &[])).transpose()?;
    let (living_nodes, has_records) = match contents {
        Some(row) => (row.try_get(0)?, row.try_get(1)?),
        None => (Vec::new(), false),
    };
    Ok(DatabaseFacts {
        has_records,
        host: line.database.host(),
        server_version: server.try_get("version")?,
        schema_version,
        may_create: server.try_get("may_create")?,
        tls: server.try_get("tls")?,
        round_trip,
        clock_skew_seconds,
        is_read_only: server.try_get("is_read_only")?,
        is_standby: server.try_get("is_standby")?,
        fsync: server.try_get("fsync")?,
        synchronous_commit: server.try_get("synchronous_commit")?,
        connections_free: server.try_get::<_, i64>("free")?.try_into().unwrap_or(0),
        connections_needed: CONNECTIONS_PER_NODE,
        living_nodes,
    })
}

/// The round trip, and the skew of the clocks.
fn probe(line: &mut Line) -> Tried<(Duration, f64)> {
    let (began, ours) = (Instant::now(), SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default());
    let theirs: f64 = line.row("SELECT extract(epoch FROM clock_timestamp())::float8", &[])?.try_get(0)?;
    let took = began.elapsed();
    Ok((took, theirs - (ours + took / 2).as_secs_f64()))
}
