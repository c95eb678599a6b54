//! What goes wrong when the stage is set up or driven from Rust.

use std::time::Duration;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StageError {
    #[error("the stage cannot listen on loopback: {0}")]
    Listen(#[from] std::io::Error),
    #[error("the stage has no {what} {id}; add it first")]
    Unknown { what: &'static str, id: u64 },
    #[error("the {what} id {id} is zero or already in use; choose another")]
    BadId { what: &'static str, id: u64 },
    #[error("account {account} is not in server {server}; call `join` first")]
    NotMember { account: u64, server: u64 },
    #[error("bot {0} is not connected; wait for `is_connected` first")]
    NotConnected(u64),
    #[error("account {0} is not in a call; wait for `voice_stats` to show it connected first")]
    NotInVoice(u64),
    #[error("the stage's voice could not {what}: {cause}")]
    Voice { what: &'static str, cause: String },
    /// Something that Discord would not let happen.
    #[error("{0}")]
    Impossible(String),
    #[error("still waiting after {deadline:?}; the latest activity was:\n{recent}")]
    TimedOut { deadline: Duration, recent: String },
}

pub(crate) type Result<T = (), E = StageError> = std::result::Result<T, E>;

pub(crate) fn unknown(what: &'static str, id: u64) -> StageError {
    StageError::Unknown { what, id }
}

pub(crate) fn voice_failure<Cause: ToString>(what: &'static str) -> impl FnOnce(Cause) -> StageError {
    move |cause| StageError::Voice { what, cause: cause.to_string() }
}

pub(crate) fn ensure(holds: bool, otherwise: impl FnOnce() -> String) -> Result {
    if holds { Ok(()) } else { Err(StageError::Impossible(otherwise())) }
}
