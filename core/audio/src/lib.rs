//! Reads, writes and reshapes sound. Nothing here does I/O.
