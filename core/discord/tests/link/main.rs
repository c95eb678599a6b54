//! Links on real loopback sockets: against the stage, and against a server that answers as Discord never should.
#![cfg(test)]

mod audiences;
mod buttons;
mod connection;
mod harness;
mod history;
mod logs;
mod odd_server;
mod people;
mod quotas;
mod receiving;
mod restarts;
mod sending;
mod voice;
