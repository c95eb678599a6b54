//! Restart trees on ractor, in Erlang/OTP's vocabulary.
//!
//! The contract:
//! - Every actor is a [`Worker`], started by its parent from a [`ChildSpec`]. Any worker may have children.
//! - An [`Address`] is bounded and outlives restarts. Only the message in hand is lost in a crash.
//! - An actor's tasks and descendants end with it, and its successor starts only once they have, or once they have
//!   been given up as stuck.
//! - Children stop in reverse order of starting: each is asked, waited for, killed, and confirmed gone.
//! - A handler that runs past its limit counts as a crash.

mod address;
mod children;
mod context;
mod host;
mod incarnation;
mod node;
mod restart;
mod spec;
mod tree;
mod worker;

pub use address::{Address, Undelivered};
pub use context::Context;
pub use node::{Health, Monitor, State};
pub use restart::{Exit, GiveUp, Intensity, Restart, Strategy};
pub use spec::ChildSpec;
pub use tree::Tree;
pub use worker::{Failure, Step, Worker};
