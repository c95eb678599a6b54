//! Setting up a fleet.
