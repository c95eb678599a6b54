//! The traits that adapters implement for the engine, and the one that the engine implements for the edges.

mod api;
mod archive;
mod buttons;
mod commons;
mod control;
mod discord;
mod memory;
mod model;
mod plugin_state;
mod plugins;
mod shelves;
mod slash;
mod speech;
mod store;
mod survey;
mod tools;
mod traffic;
mod voice;

pub use api::*;
pub use archive::*;
pub use buttons::*;
pub use commons::*;
pub use control::*;
pub use discord::*;
pub use memory::*;
pub use model::*;
pub use plugin_state::*;
pub use plugins::*;
pub use shelves::*;
pub use slash::*;
pub use speech::*;
pub use store::*;
pub use survey::*;
pub use tools::*;
pub use traffic::*;
pub use voice::*;
