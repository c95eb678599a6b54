//! Search and documents through the public API.
#![cfg(test)]

mod chunks;
mod documents;
mod index;
mod keywords;
mod vectors;

use greenroom_recall::{Index, Query, Vector};

/// Ids count from 0.
fn index_of(texts: &[&str]) -> Index {
    let mut index = Index::default();
    (0..).zip(texts).for_each(|(id, text)| index.insert(id, text));
    index
}

fn found(index: &Index, text: &str, vector: Option<&Vector>) -> Vec<u64> {
    index.search(Query { text, vector, limit: 5 }, &|_| true).iter().map(|hit| hit.id).collect()
}

/// Its cosine with `at(1.0)` is `cosine`.
fn at(cosine: f32) -> Vector {
    Vector::new(&[cosine, (1.0 - cosine * cosine).sqrt(), 0.0])
}
