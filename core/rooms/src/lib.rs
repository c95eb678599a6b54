//! Voice rooms.
