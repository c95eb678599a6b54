//! The `rooms` supervisor, a `room` actor for each room, and a `voice` actor for each bot and server.

mod audit;
mod listening;
mod room;
pub mod session;
pub mod usher;

pub use room::Errand;
