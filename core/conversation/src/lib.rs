//! The rules of conversation that no plugin can lift: who may use a bot, what bounds an exchange, and what stops
//! one. Nothing here does I/O or reads a clock.

mod budget;
mod burst;
mod copies;
mod exchange;
mod gate;
mod stop;

pub use budget::{allowances, take_turn};
pub use burst::Bursts;
pub use copies::{Freshness, Revision};
pub use exchange::{Exchange, Membership, StopMarks, membership};
pub use gate::{Access, serves};
pub use stop::{Addressee, stop_targets};
