//! The rules of a voice room. Nothing here does I/O or reads a clock.

pub mod attention;
pub mod calibration;
pub mod command;
pub mod filler;
pub mod orders;
pub mod presence;
pub mod script;
pub mod words;
