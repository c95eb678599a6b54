//! The pure parts of REST.

mod buckets;
mod calls;
mod guards;
