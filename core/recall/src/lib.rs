//! Search by keywords and embeddings, and the reading of documents. Nothing here does I/O or reads a clock.

mod documents;
mod index;
mod vector;
mod words;

pub use crate::{
    documents::{Chunk, MAX_DOCUMENT_BYTES, chunk, is_document, read_document},
    index::{Hit, Index, Query},
    vector::Vector,
    words::overlap,
};
