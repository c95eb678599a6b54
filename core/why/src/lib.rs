//! Explains a message: `account` says what happened, `remedy` what would change it, and `text` writes that out.

mod account;
mod link;
mod placement;
mod remedy;
#[cfg(test)]
mod tests;
mod text;

pub use account::*;
pub use link::parse_message;
pub use text::render;
