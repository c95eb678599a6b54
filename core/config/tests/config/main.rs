//! Loads real files from a scratch folder, as the program does.

#![allow(clippy::unwrap_used, clippy::panic, reason = "test support")]

mod changes;
mod errors;
mod fixture;
mod folders;
mod meaning;
mod reference;
mod secrets;
mod spellings;
