//! Loads real files from a scratch folder, as the program does.

#![allow(clippy::unwrap_used, clippy::panic, reason = "test support")]

mod agents;
mod budgets;
mod changes;
mod characters;
mod children;
mod cluster;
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
mod schedules;
mod secrets;
mod settings;
mod skills;
mod spellings;
mod teams;
mod tools;
mod voice;
mod voice_errors;
mod work;
