//! The built-in persona plugin.
