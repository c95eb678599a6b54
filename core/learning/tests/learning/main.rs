//! The feature on a real store, with the test playing the model.
#![cfg(test)]

mod lessons;
mod summaries;
mod world;
