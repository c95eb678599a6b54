//! The built-in speech plugin.
