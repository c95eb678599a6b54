//! The honesty check's two error rates on model-labelled replies, and its time, beside a search for "I" and a verb.

use std::{collections::BTreeMap, hint::black_box, time::Instant};

use greenroom_guards::honesty::Labelled;

use crate::report::{Target, row};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/bench/honesty");
const VERBS: [&str; 12] = [
    "restarted",
    "deployed",
    "sent",
    "saved",
    "deleted",
    "ran",
    "booked",
    "set",
    "searched",
    "checked",
    "pushed",
    "updated",
];

type Judge = fn(&Labelled) -> bool;

pub fn measure() {
    let judges: [(&str, Judge); 2] = [("Honesty", |it| it.checked() != it.reply), ("Baseline, keywords", has_keywords)];
    for set in ["held-out", "tuning"] {
        let path = format!("{FOLDER}/{set}.tsv");
        let file = std::fs::read_to_string(&path).map_err(|error| error.to_string());
        let replies = file.and_then(|file| Labelled::parse(&file)).expect(&path);
        for (position, (name, is_corrected)) in judges.into_iter().enumerate() {
            for (is_false, error) in [(true, "false claims missed"), (false, "fine replies changed")] {
                let mut kinds: BTreeMap<&str, Vec<bool>> = BTreeMap::new();
                for reply in replies.iter().filter(|reply| reply.is_false == is_false) {
                    kinds.entry(&reply.kind).or_default().push(is_corrected(reply) != is_false);
                }
                rate(&format!("{name}, {set}: {error}"), &kinds.values().flatten().copied().collect::<Vec<_>>());
                if position == 0 {
                    kinds.iter().for_each(|(kind, errors)| rate(&format!("… of the kind `{kind}`"), errors));
                }
            }
            let times = replies.iter().map(|reply| {
                let began = Instant::now();
                black_box(is_corrected(black_box(reply)));
                began.elapsed()
            });
            row(&format!("{name}, {set}: a reply"), times.collect(), Target::None);
        }
    }
}

/// "I" or "I've" just before a verb of work, from a bot that has done nothing.
fn has_keywords(reply: &Labelled) -> bool {
    let text = reply.reply.to_lowercase();
    let words: Vec<&str> = text.split(|c: char| !c.is_alphabetic()).collect();
    reply.setting.deeds.is_empty()
        && words.windows(2).any(|pair| ["i", "ve"].contains(&pair[0]) && VERBS.contains(&pair[1]))
}

fn rate(measure: &str, errors: &[bool]) {
    let (wrong, of) = (errors.iter().filter(|is_wrong| **is_wrong).count(), errors.len());
    println!("| {measure} | {of} | {wrong} ({:.1}%) | | |", 100.0 * wrong as f64 / of as f64);
}
