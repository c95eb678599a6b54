//! Search by keywords and embeddings. Nothing here does I/O or reads a clock.
