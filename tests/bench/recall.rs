//! Recall: its time over 100,000 entries, and what it finds with the real embedding model.

mod quality;
mod speed;

use std::time::Instant;

use greenroom_domain::{
    ports::Embedders,
    spec::{EmbeddingSpec, LocalSource},
};
use greenroom_models::Providers;

use crate::report::{Target, row};

/// A name, and whether the query has its text and its vector.
const METHODS: [(&str, bool, bool); 3] =
    [("keywords", true, false), ("embeddings", false, true), ("blend", true, true)];

pub async fn measure() {
    speed::measure();

    let source = LocalSource::Hub { repo: "sentence-transformers/all-MiniLM-L6-v2".into(), revision: None };
    let model = Providers::new().unwrap().open(&EmbeddingSpec::Local(source)).await.unwrap();
    let index = quality::index(&model.embed(quality::texts(quality::MEMORIES)).await.unwrap());
    let mut times = Vec::new();
    for (set, queries) in [("held out", quality::HELD_OUT), ("tuning", quality::TUNING)] {
        let mut vectors = Vec::new();
        for text in quality::texts(queries) {
            let began = Instant::now();
            vectors.extend(model.embed(vec![text]).await.unwrap());
            times.push(began.elapsed());
        }
        quality::report(&index, set, queries, &vectors);
    }
    row("Embedding a query with all-MiniLM-L6-v2", times, Target::None);
}
