//! How often the right memory is among the first five. All three files are model-written and model-labelled.

use greenroom_recall::{Index, Query, Vector};

use crate::report::judged;

/// Each line is a key and a memory.
pub const MEMORIES: &str = include_str!("memories.tsv");
/// Each line is a kind, the key of the answer or `-`, and a message. The ranking's constants were chosen on these.
pub const TUNING: &str = include_str!("tuning.tsv");
/// The same, written afterwards. Choose nothing by its results.
pub const HELD_OUT: &str = include_str!("held-out.tsv");

pub fn texts(file: &str) -> Vec<String> {
    file.lines().map(|line| line.rsplit('\t').next().unwrap().to_owned()).collect()
}

pub fn index(vectors: &[Vec<f32>]) -> Index {
    let mut index = Index::default();
    for (id, (text, vector)) in (0..).zip(texts(MEMORIES).iter().zip(vectors)) {
        index.insert(id, text);
        index.set_vector(id, Vector::new(vector));
    }
    index
}

pub fn report(index: &Index, set: &str, queries: &str, vectors: &[Vec<f32>]) {
    let keys: Vec<_> = MEMORIES.lines().map(|line| line.split('\t').next().unwrap()).collect();
    // For each method: whether it recalled the answer or, where there is none, anything at all.
    let trial = |(line, vector): (&'_ str, &Vec<f32>)| {
        let [kind, answer, text] = line.split('\t').collect::<Vec<_>>()[..] else { unreachable!("{line}") };
        assert!(answer == "-" || keys.contains(&answer), "{line}");
        let vector = Vector::new(vector);
        let recalled = super::METHODS.map(|(_, has_text, has_vector)| {
            let query =
                Query { text: if has_text { text } else { "" }, vector: has_vector.then_some(&vector), limit: 5 };
            index.search(query, &|_| true).iter().any(|hit| answer == "-" || keys[hit.id as usize] == answer)
        });
        (kind.to_owned(), recalled)
    };
    let trials: Vec<_> = queries.lines().zip(vectors).map(trial).collect();
    let answerable = ["paraphrase", "identifier", "name", "chatty"];
    let mut rows = vec![("Recall@5".to_owned(), &answerable[..])];
    rows.extend(answerable.chunks(1).map(|kind| (format!("Recall@5, {}", kind[0]), kind)));
    rows.push(("Anything recalled for an unrelated message".into(), &["none"]));
    rows.push(("Anything recalled for a known subject with no answer".into(), &["unknown"]));
    for (measure, kinds) in rows {
        let trials: Vec<_> = trials.iter().filter(|(kind, _)| kinds.contains(&kind.as_str())).collect();
        let counts = [0, 1, 2].map(|method| trials.iter().filter(|(_, recalled)| recalled[method]).count());
        let shares = super::METHODS.iter().zip(counts);
        let shares =
            shares.map(|((name, ..), count)| format!("{name} {:.1}%", 100.0 * count as f64 / trials.len() as f64));
        let target = (kinds == answerable).then(|| judged("blend no worse", counts[2] >= counts[0].max(counts[1])));
        let (shares, target) = (shares.collect::<Vec<_>>().join(", "), target.unwrap_or_default());
        println!("| {measure} ({set}) | {} | {shares} | | {target} |", trials.len());
    }
}
