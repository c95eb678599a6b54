//! Prints the results as a Markdown table.

use std::time::Duration;

pub enum Target {
    /// The row is a baseline, or is given for context.
    None,
    Median(Duration),
    Worst(Duration),
}

pub fn heading() {
    println!("| Measure | Runs | Median | Worst | Target |\n|---|---|---|---|---|");
}

pub fn row(measure: &str, mut times: Vec<Duration>, target: Target) {
    times.sort();
    let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
    let judge = |which, time, limit| format!("{which} {limit:?}: {}", if time <= limit { "met" } else { "MISSED" });
    let target = match target {
        Target::None => String::new(),
        Target::Median(limit) => judge("median", median, limit),
        Target::Worst(limit) => judge("worst", worst, limit),
    };
    println!("| {measure} | {} | {median:.1?} | {worst:.1?} | {target} |", times.len());
}
