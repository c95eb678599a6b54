//! Two guards that every bot has unless its file says otherwise: the honesty check and the probe guard.
//!
//! Both match English `words`, and neither asks a model.

pub mod honesty;
mod probes;
mod shelf;
mod words;

pub use honesty::HonestyCheck;
pub use probes::Probes;
