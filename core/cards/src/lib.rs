//! SillyTavern's character cards and lorebooks. Nothing here does I/O or reads a clock.
//!
//! [`read_card`] and [`read_book`] take a file's bytes, and [`compile_lore`] makes one bot's books ready to be searched.

mod adult;
mod assets;
mod book;
mod card;
mod charx;
mod entry;
mod export;
mod fields;
mod json;
mod lore;
mod names;
mod pattern;
mod png;
mod work;

pub use book::{Book, read_book};
pub use card::{CardFile, IS_A_LOREBOOK, read_card};
pub use export::to_png;
pub use lore::compile_lore;
