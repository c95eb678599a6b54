//! Prints the results as Markdown tables.

use std::time::Duration;

pub const TIMES: &str = "| Measure | Runs | Median | Worst | Target |\n|---|---|---|---|---|";
pub const SIDE_BY_SIDE: &str = "| Measure | Greenroom | discord.py | Target |\n|---|---|---|---|";

pub enum Target {
    /// The row is a baseline, or is given for context.
    None,
    Median(Duration),
    Worst(Duration),
}

/// A row of [`TIMES`].
pub fn row(measure: &str, mut times: Vec<Duration>, target: Target) {
    let (median, worst) = (median(&mut times), times[times.len() - 1]);
    let target = match target {
        Target::None => String::new(),
        Target::Median(limit) => judged(&format!("median {limit:?}"), median <= limit),
        Target::Worst(limit) => judged(&format!("worst {limit:?}"), worst <= limit),
    };
    println!("| {measure} | {} | {median:.1?} | {worst:.1?} | {target} |", times.len());
}

/// A row of [`SIDE_BY_SIDE`]. `target` is its wording, and whether it is met.
pub fn compare(measure: &str, [ours, theirs]: [String; 2], target: Option<(&str, bool)>) {
    let target = target.map(|(wording, is_met)| judged(wording, is_met)).unwrap_or_default();
    println!("| {measure} | {ours} | {theirs} | {target} |");
}

pub fn judged(target: &str, is_met: bool) -> String {
    format!("{target}: {}", if is_met { "met" } else { "MISSED" })
}

/// Sorts `times`.
pub fn median(times: &mut [Duration]) -> Duration {
    times.sort();
    times[times.len() / 2]
}

pub fn millis(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1000.0)
}

pub fn megabytes(amount: f64) -> String {
    format!("{amount:.1} MB")
}

pub fn of_a_core(share: f64) -> String {
    format!("{:.1}% of a core", share * 100.0)
}
