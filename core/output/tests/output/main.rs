//! The rules of output, checked through the public API.
#![cfg(test)]

mod asides;
mod clean;
mod guard;
mod properties;
mod question;
mod split;
mod support;
