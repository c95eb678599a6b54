//! The best five of 100,000 entries, on one thread.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use greenroom_recall::{Index, Query, Vector};
use rand::{Rng, SeedableRng, rngs::StdRng};

use crate::report::{Target, row};

const ENTRIES: usize = 100_000;
const DIMENSIONS: usize = 384;
const QUERIES: usize = 200;
const VOCABULARY: f64 = 200_000.0;
/// Entries on one topic have a cosine of about 0.5, so each query has a thousand above the floor.
const TOPICS: usize = 100;

pub fn measure() {
    let mut rng = StdRng::seed_from_u64(6);
    let topics: Vec<_> = (0..TOPICS).map(|_| near(&[0.0; DIMENSIONS], &mut rng)).collect();
    let texts: Vec<_> = (0..ENTRIES).map(|_| sentence(&mut rng)).collect();
    let floats: Vec<_> = (0..ENTRIES).flat_map(|id| near(&topics[id % TOPICS], &mut rng)).collect();
    let floats = floats.as_chunks::<DIMENSIONS>().0;
    let mut index = Index::default();
    let inserts = times(0..ENTRIES, |id| {
        index.insert(id as u64, &texts[id]);
        index.set_vector(id as u64, Vector::new(&floats[id]));
    });

    // Each is a message that quotes an entry among other words, and must find it.
    let query = |_| {
        let id = rng.random_range(0..ENTRIES / 2) * 2;
        (id as u64, format!("{} {}", sentence(&mut rng), texts[id]), near(&floats[id], &mut rng))
    };
    let queries: Vec<_> = (0..QUERIES).map(query).collect();
    for (method, has_text, has_vector) in super::METHODS {
        let searches = times(&queries, |(id, text, floats)| {
            let vector = has_vector.then(|| Vector::new(floats));
            let query = Query { text: if has_text { text } else { "" }, vector: vector.as_ref(), limit: 5 };
            assert!(index.search(query, &|id| id % 2 == 0).iter().any(|hit| hit.id == *id));
        });
        row(&format!("Recall over 100,000 entries: {method}"), searches, Target::Median(Duration::from_millis(20)));
    }
    let scans = times(&queries[..QUERIES / 10], |(_, _, query)| {
        let cosine = |entry: &[f32; DIMENSIONS]| entry.iter().zip(query).map(|(one, other)| one * other).sum::<f32>();
        black_box(floats.iter().map(cosine).fold(0.0, f32::max));
    });
    row("Baseline: a plain scan of 32-bit vectors", scans, Target::None);
    row("Recall: adding an entry", inserts, Target::None);
    row("Recall: removing an entry", times(0..ENTRIES as u64, |id| index.remove(id)), Target::None);
}

fn times<T>(inputs: impl IntoIterator<Item = T>, mut work: impl FnMut(T)) -> Vec<Duration> {
    let time = |input| {
        let began = Instant::now();
        work(input);
        began.elapsed()
    };
    inputs.into_iter().map(time).collect()
}

/// By Zipf's law. None is a stop word, so the commonest, which is in most entries, is indexed too.
fn sentence(rng: &mut StdRng) -> String {
    let length = rng.random_range(8..40);
    let word = |_| {
        let rank = VOCABULARY.powf(rng.random()) as usize;
        let letters = [1, 16, 256, 4096, 65_536].map(|place| char::from(b"bcdfghjkmnpqrtvw"[rank / place % 16]));
        String::from_iter(letters)
    };
    (0..length).map(word).collect::<Vec<_>>().join(" ")
}

/// Of length 1, and as much noise as `centre`.
fn near(centre: &[f32], rng: &mut StdRng) -> Vec<f32> {
    let spread = (3.0 / DIMENSIONS as f32).sqrt();
    let values: Vec<_> = centre.iter().map(|value| value + rng.random_range(-spread..spread)).collect();
    let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
    values.iter().map(|value| value / length).collect()
}
