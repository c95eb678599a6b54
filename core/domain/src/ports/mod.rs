//! The traits that adapters implement for the engine, and the one that the engine implements for the edges.

mod archive;
mod control;
mod discord;
mod model;
mod plugin_state;
mod plugins;
mod speech;
mod store;
mod traffic;
mod voice;

pub use archive::*;
pub use control::*;
pub use discord::*;
pub use model::*;
pub use plugin_state::*;
pub use plugins::*;
pub use speech::*;
pub use store::*;
pub use traffic::*;
pub use voice::*;
