//! The host gate, exchanges and stop, as pure rules.
