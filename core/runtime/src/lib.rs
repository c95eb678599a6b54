//! The running fleet: its actors, the generation that they share, and `Control`.
//!
//! ```text
//! root
//! ├ store                    prunes old records
//! ├ cluster                  only in a cluster: keeps the lease, and takes and releases bots
//! ├ (edges, such as web)
//! ├ services → model(name)   limits each model's requests
//! ├ (features, such as memory)
//! ├ channels → channel(id)   decides, in order; retires when idle
//! │            └ turn(bot)   composes one reply
//! ├ rooms                    from the seam in `voice`
//! ├ bots → bot(name)         rest-for-one: outbox, gateway, voice(server); parks
//! ├ reloader
//! └ watchdogs → watchdog(name)
//! ```
//!
//! What must outlive an actor is in the store or in `Shared`, so any actor can be restarted at any point.

mod backstage;
mod bots;
mod channels;
mod cluster;
mod control;
mod fair_queue;
mod features;
mod generation;
mod janitor;
mod limiter;
mod outbox;
mod plugin_state;
mod reload;
mod root;
mod shared;
mod tree;
mod turns;
mod voice;
mod watchdogs;

pub use cluster::Joining;
pub use features::{Service, Troupe};
pub use generation::Generation;
pub use outbox::{Draft, DraftState};
pub use reload::{Adapters, Loader, Prepared, check_plugins};
pub use root::{Edge, Runtime, StartError};
pub use voice::{Changes, Halted, Host, Performance, Rooms, Voice};
pub use watchdogs::Concern;
