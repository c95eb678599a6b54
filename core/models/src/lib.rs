//! Chat model providers.
