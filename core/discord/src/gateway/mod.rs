//! The gateway: a state machine with no socket and no clock, and the driver that gives it both.

mod backlog;
mod close;
mod driver;
mod frame;
mod heart;
mod line;
mod machine;
#[cfg(test)]
mod tests;

pub use backlog::Due;
pub use driver::stay_connected;
pub use machine::{Gateway, Input};
