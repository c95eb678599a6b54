//! Turns by the minute, for the last day: how many, how fast, and what they used.

use std::collections::{BTreeMap, VecDeque};

use greenroom_domain::{Outcome, TurnStats, UnixMs, Usage};
use serde_json::{Value, json};

const MINUTE: UnixMs = 60_000;
pub const MINUTES_KEPT: i64 = 24 * 60;
const POINTS: i64 = 60;
/// Which makes a percentile right to within 5%.
const BINS_PER_DOUBLING: f64 = 8.0;
const SHORTEST: f64 = 0.000_1;
const BILLION: f64 = 1e9;

/// Only the minutes that had a turn, oldest first.
#[derive(Default)]
pub struct Series(VecDeque<(i64, Tally)>);

#[derive(Clone, Default)]
pub struct Tally {
    turns: u64,
    failed: u64,
    pub usage: Usage,
    total: Histogram,
    first_output: Histogram,
}

#[derive(Clone, Default)]
struct Histogram(BTreeMap<u8, u32>);

impl Series {
    pub fn add(&mut self, now: UnixMs, outcome: &Outcome, stats: &TurnStats) {
        let minute = now / MINUTE;
        // If the clock was set back, the newest minute takes it.
        if self.0.back().is_none_or(|(newest, _)| *newest < minute) {
            self.0.retain(|(old, _)| *old > minute - MINUTES_KEPT);
            self.0.push_back((minute, Tally::default()));
        }
        if let Some((_, tally)) = self.0.back_mut() {
            tally.add(outcome, stats);
        }
    }

    /// The last `minutes` in up to 60 steps, and all of them together.
    pub fn view(&self, now: UnixMs, minutes: i64) -> Value {
        let step = (minutes + POINTS - 1) / POINTS;
        let count = (minutes + step - 1) / step;
        let first = now / MINUTE / step - count + 1;
        let (mut points, mut whole) = (vec![Tally::default(); count as usize], Tally::default());
        for (minute, tally) in &self.0 {
            if let Some(point) = usize::try_from(minute / step - first).ok().and_then(|index| points.get_mut(index)) {
                point.merge(tally);
                whole.merge(tally);
            }
        }
        let points: Value = points.iter().map(Tally::view).collect();
        json!({ "from": first * step * MINUTE, "step": step * MINUTE, "points": points, "whole": whole.view() })
    }
}

impl Tally {
    pub fn add(&mut self, outcome: &Outcome, stats: &TurnStats) {
        self.turns += 1;
        self.failed += u64::from(matches!(outcome, Outcome::Failed { .. }));
        self.usage = self.usage.plus(stats.usage);
        if *outcome == Outcome::Answered {
            stats.seconds.get("total").into_iter().for_each(|seconds| self.total.add(*seconds));
            stats.seconds.get("first_output").into_iter().for_each(|seconds| self.first_output.add(*seconds));
        }
    }

    fn merge(&mut self, other: &Self) {
        self.turns += other.turns;
        self.failed += other.failed;
        self.usage = self.usage.plus(other.usage);
        self.total.merge(&other.total);
        self.first_output.merge(&other.first_output);
    }

    pub fn view(&self) -> Value {
        let Usage { prompt_tokens, reply_tokens, cost } = self.usage;
        json!({
            "turns": self.turns, "failed": self.failed,
            "prompt_tokens": prompt_tokens, "reply_tokens": reply_tokens, "cost": cost as f64 / BILLION,
            "median": self.total.quantile(0.5), "p95": self.total.quantile(0.95),
            "first_output": self.first_output.quantile(0.5),
        })
    }
}

impl Histogram {
    fn add(&mut self, seconds: f64) {
        let count = self.0.entry(((seconds / SHORTEST).log2() * BINS_PER_DOUBLING).round() as u8).or_default();
        *count = count.saturating_add(1);
    }

    fn merge(&mut self, other: &Self) {
        for (bin, more) in &other.0 {
            let count = self.0.entry(*bin).or_default();
            *count = count.saturating_add(*more);
        }
    }

    fn quantile(&self, share: f64) -> Option<f64> {
        let mut left = self.0.values().map(|count| f64::from(*count)).sum::<f64>() * share;
        let (bin, _) = self.0.iter().find(|(_, count)| {
            left -= f64::from(**count);
            left <= 0.0
        })?;
        Some(SHORTEST * (f64::from(*bin) / BINS_PER_DOUBLING).exp2())
    }
}

#[cfg(test)]
mod tests {
    use greenroom_domain::Reason;

    use super::*;

    const NOON: UnixMs = 1_800_000_000_000;

    fn took(seconds: f64) -> TurnStats {
        let usage = Usage { prompt_tokens: 10, reply_tokens: 1, cost: 250_000_000 };
        TurnStats { usage, seconds: [("total".into(), seconds)].into(), ..TurnStats::default() }
    }

    #[test]
    fn percentiles_are_of_answers_and_spend_is_of_every_turn() {
        let mut series = Series::default();
        (1..=100).for_each(|n| series.add(NOON + n * 1000, &Outcome::Answered, &took(n as f64)));
        series.add(NOON + 100_000, &Outcome::failed(Reason::TimedOut, ""), &took(9000.0));
        let view = series.view(NOON + 100_000, 60);
        let is_near = |name: &str, seconds: f64| (view["whole"][name].as_f64().unwrap() / seconds - 1.0).abs() < 0.05;
        assert!(is_near("median", 50.0) && is_near("p95", 95.0), "{view}");
        assert_eq!([&view["whole"]["failed"], &view["whole"]["cost"]], [&json!(1), &json!(25.25)]);
        assert_eq!([57, 58, 59].map(|point| view["points"][point]["turns"].as_u64().unwrap()), [0, 59, 42]);
        assert_eq!(view["points"][0]["median"], Value::Null);
    }

    #[test]
    fn it_keeps_a_day() {
        let mut series = Series::default();
        (0..3000).for_each(|minute| series.add(NOON + minute * MINUTE, &Outcome::Answered, &took(0.0)));
        assert_eq!(series.0.len() as i64, MINUTES_KEPT);
        assert_eq!(series.view(NOON + 2999 * MINUTE, MINUTES_KEPT)["points"].as_array().unwrap().len(), 60);
    }
}
