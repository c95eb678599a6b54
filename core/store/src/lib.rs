//! The durable store, on sled.
