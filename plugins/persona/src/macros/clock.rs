//! The macros of time, in the English formats of Moment.js, which cards are written for.

use greenroom_plugin::Moment;

use crate::calendar::{self, Civil, DAY};

/// Each before those that it starts with.
const TOKENS: &str =
    "LTS LT LLLL LLL LL L YYYY YY MMMM MMM MM M Do DD D dddd ddd dd d HH H hh h mm m ss s A a ZZ Z X x";

/// In the fleet's timezone, unless `zone` is such as `UTC+2`.
pub fn time(now: &Moment, zone: &str) -> String {
    let hours = zone.to_ascii_uppercase().strip_prefix("UTC").and_then(|hours| hours.parse::<i8>().ok());
    write(now.unix_ms, hours.map_or_else(|| calendar::offset_minutes(now), |hours| i64::from(hours) * 60), "LT")
}

pub fn format(now: &Moment, pattern: &str) -> String {
    write(now.unix_ms, calendar::offset_minutes(now), pattern)
}

/// "in 3 hours" if `left` is that much later than `right`, and "3 hours ago" if it is earlier.
pub fn difference(left: &str, right: &str) -> Option<String> {
    let seconds = read(left)? - read(right)?;
    let rounded = |unit: i64| (seconds.abs() + unit / 2) / unit;
    let units = [
        (60, 45, "a minute", "minutes"),
        (3600, 22, "an hour", "hours"),
        (DAY, 26, "a day", "days"),
        (2_629_746, 11, "a month", "months"),
        (31_556_952, i64::MAX, "a year", "years"),
    ];
    let span = match units.into_iter().find(|&(unit, below, ..)| rounded(unit) < below)? {
        _ if seconds.abs() < 45 => "a few seconds".into(),
        (unit, _, one, _) if rounded(unit) <= 1 => one.into(),
        (unit, .., many) => format!("{} {many}", rounded(unit)),
    };
    Some(if seconds > 0 { format!("in {span}") } else { format!("{span} ago") })
}

/// `2026-03-04`, perhaps with `09:05` or `09:05:07` after it, in seconds.
fn read(text: &str) -> Option<i64> {
    let mut numbers = text.trim().trim_end_matches('Z').split(['-', ' ', 'T', ':', '.']).map(str::parse::<u16>);
    let mut next = |default: Option<i64>| numbers.next().map_or(default, |number| number.ok().map(i64::from));
    let (year, month, day) = (next(None)?, next(None).filter(|it| (1..=12).contains(it))?, next(None)?);
    let (hour, minute, second) = (next(Some(0))?, next(Some(0))?, next(Some(0))?);
    Some((calendar::first_day(year, month) + day - 1) * DAY + hour * 3600 + minute * 60 + second)
}

/// Text in square brackets is kept as it is.
fn write(unix_ms: i64, offset: i64, mut pattern: &str) -> String {
    let mut written = String::new();
    while let Some(first) = pattern.chars().next() {
        let literal = pattern.strip_prefix('[').map(|rest| rest.split_once(']').unwrap_or((rest, "")));
        pattern = if let Some((literal, rest)) = literal {
            written += literal;
            rest
        } else if let Some(token) = TOKENS.split(' ').find(|token| pattern.starts_with(token)) {
            written += &field(unix_ms, offset, token);
            &pattern[token.len()..]
        } else {
            written.push(first);
            &pattern[first.len_utf8()..]
        };
    }
    written
}

fn field(unix_ms: i64, offset: i64, token: &str) -> String {
    let unix = unix_ms.div_euclid(1000);
    let at = Civil::of(unix + offset * 60);
    let number = |value: i64| format!("{value:0width$}", width = token.len());
    let spelt = |pattern| write(unix_ms, offset, pattern);
    match token {
        "LTS" => spelt("h:mm:ss A"),
        "LT" => spelt("h:mm A"),
        "LLLL" => spelt("dddd, LLL"),
        "LLL" => spelt("LL LT"),
        "LL" => spelt("MMMM D, YYYY"),
        "L" => spelt("MM/DD/YYYY"),
        "YYYY" => number(at.year),
        "YY" => number(at.year % 100),
        "MMMM" => at.month_name.into(),
        "MMM" => at.month_name.chars().take(3).collect(),
        "MM" | "M" => number(at.month),
        "Do" => {
            let last = if (11..=13).contains(&at.day) { 0 } else { at.day % 10 };
            format!("{}{}", at.day, ["th", "st", "nd", "rd"].get(last as usize).unwrap_or(&"th"))
        }
        "DD" | "D" => number(at.day),
        "dddd" => at.weekday_name.into(),
        "ddd" | "dd" => at.weekday_name.chars().take(token.len()).collect(),
        "d" => number(at.weekday % 7),
        "HH" | "H" => number(at.hour),
        "hh" | "h" => number((at.hour + 11) % 12 + 1),
        "mm" | "m" => number(at.minute),
        "ss" | "s" => number(unix.rem_euclid(60)),
        "A" => if at.hour < 12 { "AM" } else { "PM" }.into(),
        "a" => spelt("A").to_ascii_lowercase(),
        "ZZ" => spelt("Z").replace(':', ""),
        "Z" => format!("{}{:02}:{:02}", if offset < 0 { '-' } else { '+' }, offset.abs() / 60, offset.abs() % 60),
        "X" => number(unix),
        _ => number(unix_ms),
    }
}
