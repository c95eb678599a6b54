//! The built-in router plugin.
