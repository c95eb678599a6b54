use std::collections::BTreeMap;

use greenroom_recall::{Index, Query, Vector};
use proptest::{collection::vec, prelude::*};

use crate::{at, found, index_of};

fn embedded(entries: &[(&str, f32)]) -> Index {
    let mut index = index_of(&entries.iter().map(|(text, _)| *text).collect::<Vec<_>>());
    (0..).zip(entries).for_each(|(id, (_, cosine))| index.set_vector(id, at(*cosine)));
    index
}

#[test]
fn the_blend_finds_what_either_way_finds_and_puts_both_first() {
    let index = embedded(&[("a beagle", 0.6), ("my dog", 0.0), ("the dog", 0.6), ("taxes", 0.2)]);
    assert_eq!(found(&index, "dog", None), [2, 1]);
    assert_eq!(found(&index, "", Some(&at(1.0))), [2, 0]);
    assert_eq!(found(&index, "dog", Some(&at(1.0))), [2, 0, 1]);
}

#[test]
fn an_exact_identifier_beats_a_look_alike_that_the_model_prefers() {
    let index = embedded(&[("INC-4821 was DNS", 0.55), ("INC-4812 was a disk", 0.7)]);
    assert_eq!(found(&index, "INC-4821", Some(&at(1.0))), [0, 1]);
}

#[test]
fn an_unrelated_message_recalls_nothing() {
    let index = embedded(&[("Ada won the quiz", 0.1), ("Bram likes tea", 0.25)]);
    assert!(found(&index, "who won the battle of Hastings", Some(&at(1.0))).is_empty());
    assert!(found(&Index::default(), "tea", Some(&at(1.0))).is_empty());
}

#[test]
fn the_floor_rises_for_a_model_that_finds_everything_alike() {
    let mut entries: Vec<_> = (0..40).map(|step| ("note", 0.7 + step as f32 * 0.001)).collect();
    assert!(found(&embedded(&entries), "hello", Some(&at(1.0))).is_empty());
    entries.push(("note", 0.86));
    assert_eq!(found(&embedded(&entries), "hello", Some(&at(1.0))), [40]);
}

#[test]
fn entries_that_are_not_admitted_displace_nothing() {
    let mut entries = vec![("the launch code is on a note in the blue drawer", 0.4)];
    entries.extend([("launch code", 1.0); 2000]);
    let (index, vector) = (embedded(&entries), at(1.0));
    for (text, vector) in [("launch code", None), ("", Some(&vector)), ("launch code", Some(&vector))] {
        let hits = index.search(Query { text, vector, limit: 1 }, &|id| id == 0);
        assert_eq!(hits.iter().map(|hit| hit.id).collect::<Vec<_>>(), [0]);
    }
}

#[test]
fn the_limit_keeps_the_best_and_of_equals_the_newest() {
    let index = index_of(&["tea"; 7]);
    assert_eq!(found(&index, "tea", None), [6, 5, 4, 3, 2]);
    for (limit, count) in [(0, 0), (usize::MAX, 7)] {
        assert_eq!(index.search(Query { text: "tea", vector: None, limit }, &|_| true).len(), count);
    }
}

#[test]
fn an_entry_with_no_vector_yet_is_found_by_its_words() {
    let mut index = embedded(&[("tea", 0.9), ("coffee", 0.5)]);
    index.insert(0, "oolong");
    assert!(!index.has_vector(0));
    assert_eq!(found(&index, "oolong", Some(&at(1.0))), [0, 1]);
    assert!(found(&index, "tea", None).is_empty());
}

#[test]
fn vectors_of_another_length_are_ignored_until_the_rest_are_cleared() {
    let (mut index, other) = (embedded(&[("tea", 1.0), ("coffee", 0.0)]), Vector::new(&[1.0, 0.0]));
    index.set_vector(1, other.clone());
    index.set_vector(9, at(1.0));
    assert_eq!((index.vector(1), index.vector(9)), (Some(at(0.0)), None));
    assert_eq!(found(&index, "coffee", Some(&other)), [1]);
    index.clear_vectors();
    index.set_vector(0, Vector::new(&[]));
    index.set_vector(1, other.clone());
    assert_eq!((index.has_vector(0), found(&index, "", Some(&other))), (false, vec![1]));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    /// There are enough changes for the gaps to be closed several times.
    #[test]
    fn after_any_changes_it_answers_as_a_fresh_index_does(changes in vec((0..4, 0..18u64, "[bcd ]{0,9}", 0f32..1.0), 700)) {
        let (mut index, mut kept) = (Index::default(), BTreeMap::new());
        for (kind, id, text, cosine) in changes {
            if kind == 0 {
                index.remove(id);
                kept.remove(&id);
            } else if kind == 1 {
                index.insert(id, &text);
                kept.insert(id, (text, None));
            } else {
                index.set_vector(id, at(cosine));
                kept.entry(id).and_modify(|(_, vector)| *vector = Some(at(cosine)));
            }
        }
        let mut fresh = Index::default();
        for (&id, (text, vector)) in &kept {
            prop_assert_eq!(&index.vector(id), vector);
            fresh.insert(id, text);
            vector.iter().for_each(|vector| fresh.set_vector(id, vector.clone()));
        }
        prop_assert_eq!(index.len(), kept.len());
        for (text, _) in kept.values() {
            let query = Query { text, vector: Some(&at(1.0)), limit: 9 };
            prop_assert_eq!(index.search(query, &|_| true), fresh.search(query, &|_| true));
        }
    }
}
