//! Checks all that a fleet depends on.
