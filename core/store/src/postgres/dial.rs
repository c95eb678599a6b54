//! Finding the server that takes writes, and opening a connection to it.

use std::{
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::{Duration, Instant},
};

use greenroom_domain::{
    ports::{StoreError, StoreResult},
    spec::DatabaseSpec,
};
use tokio_postgres::{Client, Config, Socket, config::TargetSessionAttrs, tls::MakeTlsConnect};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    address::{Address, host_of},
    fault::{self, SILENT},
};

/// For one connection to open, or one statement to be answered.
pub const STEP: Duration = Duration::from_secs(5);

pub type Connection = tokio_postgres::Connection<Socket, <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream>;

pub struct Database {
    pub schema: String,
    url_env: String,
    servers: Vec<Config>,
    /// Of the servers, the one to try first.
    likeliest: AtomicUsize,
    tls: MakeRustlsConnect,
}

/// Finds, with no connection, what is wrong with the URL or the certificates.
pub fn check_database(spec: &DatabaseSpec) -> StoreResult<()> {
    Database::of(spec).map(drop)
}

impl Database {
    pub fn of(spec: &DatabaseSpec) -> StoreResult<Self> {
        let url_env = spec.url_env.clone();
        let unusable =
            |problem| StoreError::Unavailable(format!("the database URL in {url_env} is unusable: {problem}"));
        let Address { mut servers, tls } = Address::parse(spec.url.expose()).map_err(unusable)?;
        let no_tls =
            |problem| StoreError::Unavailable(format!("TLS to the database in {url_env} is unusable: {problem}"));
        let (mode, tls) = tls.connector(spec.ca_file.as_deref()).map_err(no_tls)?;
        for server in &mut servers {
            server.ssl_mode(mode).target_session_attrs(TargetSessionAttrs::ReadWrite);
        }
        Ok(Self { schema: spec.schema.clone(), url_env, servers, likeliest: AtomicUsize::new(0), tls })
    }

    pub fn or_read_only(mut self) -> Self {
        for server in &mut self.servers {
            server.target_session_attrs(TargetSessionAttrs::Any);
        }
        self
    }

    pub async fn dial(&self, deadline: Instant) -> Result<(Client, Connection), String> {
        let (first, count, mut problems) = (self.likeliest.load(Relaxed), self.servers.len(), Vec::new());
        for (at, server) in self.servers.iter().enumerate().cycle().skip(first).take(count) {
            let limit = deadline.saturating_duration_since(Instant::now()).min(STEP);
            let problem = match tokio::time::timeout(limit, server.connect(self.tls.clone())).await {
                Ok(Ok(opened)) => {
                    self.likeliest.store(at, Relaxed);
                    return Ok(opened);
                }
                Ok(Err(error)) => fault::explain(&error),
                Err(_) => SILENT.into(),
            };
            problems.push(if count == 1 { problem } else { format!("{}: {problem}", host_of(server)) });
        }
        // A silent server may have used up all the time.
        self.likeliest.store((first + 1) % count, Relaxed);
        Err(problems.join(". "))
    }

    /// The one that was reached last.
    pub fn host(&self) -> String {
        self.servers.get(self.likeliest.load(Relaxed)).map(host_of).unwrap_or_default()
    }

    pub fn quoted_schema(&self) -> String {
        format!("\"{}\"", self.schema.replace('"', "\"\""))
    }

    pub fn failure(&self, problem: &str) -> StoreError {
        let hosts = self.servers.iter().map(host_of).collect::<Vec<_>>().join(", ");
        StoreError::Unavailable(format!("the database at {hosts} (from {}): {problem}", self.url_env))
    }
}
