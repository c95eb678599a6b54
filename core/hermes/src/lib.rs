//! Turns Hermes profiles into a fleet.
