//! The WASM plugin host.
