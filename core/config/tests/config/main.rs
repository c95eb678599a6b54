//! Loads real files from a scratch folder, as the program does.

#![allow(clippy::unwrap_used, clippy::panic, reason = "test support")]

mod budgets;
mod changes;
mod characters;
mod errors;
mod fixture;
mod folders;
mod history;
mod meaning;
mod memory;
mod mishearings;
mod reference;
mod remembering;
mod rewriting;
mod secrets;
mod spellings;
mod voice;
mod voice_errors;
