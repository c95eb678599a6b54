//! The gateway: a state machine with no socket and no clock, and the driver that gives it both.

mod backlog;
mod close;
mod dial;
mod driver;
mod frame;
mod heart;
mod identifies;
mod line;
mod machine;
mod presence;
mod session;
#[cfg(test)]
mod tests;

pub use backlog::Due;
pub use driver::{Farewell, stay_connected};
pub use identifies::{Allowance, RESERVE};
pub use machine::{Gateway, Input};
pub use session::Checkpoint;
