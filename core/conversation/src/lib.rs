//! The rules of conversation that no plugin can lift: who may use a bot, what bounds an exchange, and what stops
//! one. Nothing here does I/O or reads a clock.

mod budget;
mod burst;
mod command;
mod copies;
mod errand;
mod exchange;
mod gate;
mod repost;
mod stop;
pub mod tool_rules;

pub use budget::{allowances, take_turn};
pub use burst::Bursts;
pub use command::Addressee;
pub use copies::{Freshness, Revision};
pub use errand::{SceneCommand, scene_command};
pub use exchange::{Exchange, Membership, StopMarks, membership};
pub use gate::{Access, may_overhear, may_use, serves};
pub use repost::{Holding, Originals, Service, Tie, Trace, may_be_reposted};
pub use stop::stop_targets;
