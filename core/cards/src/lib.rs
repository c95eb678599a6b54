//! SillyTavern's character cards and lorebooks. Nothing here does I/O or reads a clock.
