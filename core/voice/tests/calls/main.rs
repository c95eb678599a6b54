//! Calls on real loopback sockets, under DAVE, against the stage's voice server.
#![cfg(test)]

mod harness;
mod hearing;
mod keys;
#[path = "../../src/sounds.rs"]
mod sounds;
mod speaking;
mod trouble;
