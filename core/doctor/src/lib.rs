//! Checks all that a fleet depends on, and says what to change. It changes nothing itself.
//!
//! Each `examine` gives findings, and a [`Report`] puts them beside the bots' effective settings.

mod cluster;
mod discord;
mod files;
mod finding;
mod folders;
mod process;
mod report;
mod services;
mod settings;

pub use cluster::{examine_nodes, excuse_pinned};
pub use discord::examine_discord;
pub use files::examine_files;
pub use finding::{Check, Finding, Verdict, some_of};
pub use folders::{check_writable, private_copy};
pub use process::{examine_holds, examine_running, examine_stopped, examine_unattended};
pub use report::Report;
pub use services::{Services, ToolServers};
pub use settings::{Difference, Holders, Profile};
