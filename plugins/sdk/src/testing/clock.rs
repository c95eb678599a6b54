//! Times to test with, all in UTC.

use crate::{Call, Moment};

const DAY_MS: i64 = 86_400_000;

/// A call with no settings and the seed 0. `time` is `HH:MM[:SS]` on Monday 2026-01-05, or `2026-01-10 23:30`.
///
/// # Panics
/// If `time` is neither, or is before 1970.
#[track_caller]
pub fn call_at(time: &str) -> Call {
    let Some(unix_ms) = parse(time) else {
        panic!("`{time}` is not a time; write it like \"23:30\", \"23:30:15\" or \"2026-01-10 23:30\"");
    };
    Call { settings: "{}".into(), now: moment(unix_ms), seed: 0 }
}

pub(super) fn moment(unix_ms: i64) -> Moment {
    let (days, minutes) = (unix_ms / DAY_MS, unix_ms % DAY_MS / 60_000);
    let (mut year, mut month, mut days_left) = (1970, 1, days);
    while days_left >= days_in(year, month) {
        days_left -= days_in(year, month);
        (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
    }
    Moment {
        unix_ms,
        year: year as i16,
        month: month as u8,
        day: days_left as u8 + 1,
        // 1970 began on a Thursday.
        weekday: ((days + 3) % 7) as u8 + 1,
        hour: (minutes / 60) as u8,
        minute: (minutes % 60) as u8,
        timezone: "UTC".into(),
    }
}

fn parse(time: &str) -> Option<i64> {
    let (date, time) = time.split_once(' ').unwrap_or(("2026-01-05", time));
    let [year @ 1970..=9999, month @ 1..=12, day] = numbers(date, '-')?[..] else { return None };
    let seconds = match numbers(time, ':')?[..] {
        [hour @ 0..24, minute @ 0..60] => hour * 3600 + minute * 60,
        [hour @ 0..24, minute @ 0..60, second @ 0..60] => hour * 3600 + minute * 60 + second,
        _ => return None,
    };
    let months = (1970..=year).flat_map(|year| (1..=12).map(move |month| (year, month)));
    let days: i64 = months.take_while(|&each| each < (year, month)).map(|(year, month)| days_in(year, month)).sum();
    (1..=days_in(year, month)).contains(&day).then(|| (days + day - 1) * DAY_MS + seconds * 1000)
}

fn numbers(text: &str, separator: char) -> Option<Vec<i64>> {
    text.split(separator).map(|number| number.parse().ok()).collect()
}

fn days_in(year: i64, month: i64) -> i64 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}
