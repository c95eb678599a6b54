//! The WASM plugin host. [`WasmHost`] loads chains of components that follow `wit/`, and runs each call in a fresh,
//! limited instance that can reach nothing outside itself.

mod bindings;
mod convert;
mod engine;
mod fault;
mod host;
mod imports;
mod inspect;
mod library;
mod persona;
mod plugin;
mod quarantine;
mod refusal;
mod router;
mod runner;
mod sandbox;
mod shaper;
mod speech;
mod ticker;

pub use host::{HostError, WasmHost};
