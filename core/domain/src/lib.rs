//! The vocabulary that every other crate shares, and the ports through which the engine reaches the world.
//! Nothing here does I/O or reads a clock.

mod audio;
mod cluster;
mod decision;
mod decoding;
mod history;
mod ids;
mod message;
pub mod ports;
mod room;
mod scope;
mod secret;
pub mod spec;
mod spending;
mod status;
mod text;
mod turn;

pub use audio::*;
pub use cluster::*;
pub use decision::*;
pub use decoding::*;
pub use history::*;
pub use ids::*;
pub use message::*;
pub use room::*;
pub use scope::*;
pub use secret::*;
pub use spending::*;
pub use status::*;
pub use text::*;
pub use turn::*;
