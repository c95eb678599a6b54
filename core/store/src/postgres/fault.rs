//! What can go wrong with a call: whether it is worth another try, and what an operator can do about it.

use std::error::Error;

use greenroom_domain::ports::StoreError;
use tokio_postgres::error::SqlState;

pub type Tried<T> = Result<T, Fault>;

pub const READ_ONLY: &str = "it is a standby, or read-only; name the primary in the URL";
pub const SILENT: &str = "it does not answer; check that the server is running and can be reached from here";

/// The texts follow the database's name.
pub enum Fault {
    /// The call may have taken effect. Another connection may do better.
    Passing(String),
    Lasting(String),
    Verdict(StoreError),
}

impl From<StoreError> for Fault {
    fn from(error: StoreError) -> Self {
        Self::Verdict(error)
    }
}

impl From<tokio_postgres::Error> for Fault {
    fn from(error: tokio_postgres::Error) -> Self {
        let Some(code) = error.code().map(SqlState::code) else { return Self::Passing(explain(&error)) };
        match (code.get(..2).unwrap_or_default(), code) {
            // Connection, rollback, resources, shutdown; a lock's or an idle transaction's timeout; a demoted server.
            ("08" | "40" | "53" | "57", _) | (_, "55P03" | "25P03" | "25006") => Self::Passing(explain(&error)),
            ("54", _) => Self::Verdict(StoreError::Refused(format!("too large for PostgreSQL: {}", explain(&error)))),
            _ => Self::Lasting(explain(&error)),
        }
    }
}

/// The cause and the remedy. The server's details are left out, since they can quote a record.
pub fn explain(error: &tokio_postgres::Error) -> String {
    let Some(refusal) = error.as_db_error() else { return explain_own(error) };
    let remedy = match refusal.code().code() {
        "28P01" => return "it refused the user name or the password; correct them in the URL".into(),
        "25006" => return READ_ONLY.into(),
        "28000" => "check the user in the URL, its `sslmode`, and the server's pg_hba.conf",
        "3D000" => "create it with `createdb`, or correct its name in the URL",
        "42501" => "let the user create schemas in the database, or make it the owner of `cluster.schema`",
        "42P07" | "42723" => "something else uses this schema, so choose another `cluster.schema`",
        "42P01" | "42883" => "the fleet's schema is incomplete, so restore an export into a new `cluster.schema`",
        "53100" => "free some space on the server",
        "53300" => "raise the server's `max_connections`",
        "55P03" => "look in pg_locks for what holds the fleet's tables",
        "57P01" | "57P02" | "57P03" => "wait until the server is up",
        _ => "see the server's log",
    };
    format!("{}; {remedy}", refusal.message())
}

/// The client does not expose the kinds of its own errors, except as text.
fn explain_own(error: &tokio_postgres::Error) -> String {
    let (kind, cause) = (error.to_string(), error.source().map(ToString::to_string).unwrap_or_default());
    match cause.as_str() {
        "database does not allow writes" => READ_ONLY.into(),
        "password missing" => "it asks for a password; put one in the URL".into(),
        "server does not support TLS" => "it does not offer TLS, which `sslmode` requires; turn on its `ssl`".into(),
        _ if kind.contains("TLS") => format!(
            "TLS failed ({cause}); the server's certificate must be signed by one in `cluster.ca_file`, and for \
             `verify-full` name this host"
        ),
        _ => format!(
            "it cannot be reached ({}); check that the server is running, and the host and port in the URL",
            if cause.is_empty() { kind } else { cause }
        ),
    }
}
