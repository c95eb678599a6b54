//! Cleanup, redaction and splitting of model output. Nothing here does I/O or reads a clock.
//!
//! A reply goes through [`Cleaner`] as it streams, through [`Redactor::reply`] once plugins have shaped it, and
//! through [`split`] on its way to Discord.

mod clean;
mod code;
mod guard;
mod question;
mod redact;
mod split;
mod text;

pub use clean::{Aside, Cleaner, Ending, Finish, Found, Marker, Pair, Release, find_marker};
pub use code::CodeReader;
pub use question::asks_question;
pub use redact::{Redactor, StreamMask};
pub use split::split;
pub use text::{cut, sentence_ends, units};
