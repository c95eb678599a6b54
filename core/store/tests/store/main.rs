//! The store's tests. Those in `contract` run against both backends.
#![cfg(test)]
#![allow(clippy::duplicate_mod, reason = "one contract, compiled once for each backend")]

mod desk;
mod furniture;
mod on_postgres;
mod on_sled;
mod site;
