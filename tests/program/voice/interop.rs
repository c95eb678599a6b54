//! Real speech, and a client that was not written here.
