//! Dates as people write them. One without a zone is UTC, as in the API.

use jiff::{
    Timestamp,
    civil::{Date, Time},
    tz::{Offset, TimeZone},
};
use regex::Regex;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DateOrder {
    /// 01/02/2026 is the first of February
    DayFirst,
    /// 01/02/2026 is the second of January
    MonthFirst,
}

const MONTHS: &str = "january february march april may june july august september october november december";
const FILLERS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const ZONES: [(&str, i32); 14] = [
    ("z", 0),
    ("utc", 0),
    ("gmt", 0),
    ("cet", 1),
    ("cest", 2),
    ("jst", 9),
    ("est", -5),
    ("edt", -4),
    ("cst", -6),
    ("cdt", -5),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
];

static CLOCK: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    let time = r"(?<hour>\d\d?)(?::(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?\s*(?<half>[ap]\.?m\.?)?|\s*(?<only>[ap]\.?m\.?))";
    let zone = r"(?<zone>[a-z]{1,4}\b)?\s*(?:(?<sign>[+-])(?<hours>\d\d?):?(?<minutes>\d\d)?)?(?:\s*\(.*\))?";
    Regex::new(&format!(r"(?:t|\b){time}\s*{zone}"))
});

/// The error completes "the date … ".
pub fn parse(text: &str, order: Option<DateOrder>) -> Result<Timestamp, &'static str> {
    let text = text.trim().trim_matches(['[', ']']).to_lowercase();
    let unreadable = "cannot be read; write it as 2026-05-01, or 2026-05-01 20:00";
    if let Ok(number) = text.parse::<i64>()
        && text.len() > "20260501".len()
    {
        let counted =
            if text.len() > 11 { Timestamp::from_millisecond(number) } else { Timestamp::from_second(number) };
        return counted.ok().filter(|_| matches!(text.len(), 9 | 10 | 12 | 13)).ok_or(unreadable);
    }
    if let Ok(exact) = text.to_uppercase().parse() {
        return Ok(exact);
    }
    let (day, (time, offset)) = match CLOCK.as_ref().ok().and_then(|clock| clock.captures(&text)) {
        Some(clock) => (text.replacen(&clock[0], " ", 1), read_clock(&clock).ok_or(unreadable)?),
        None => (text, (Time::midnight(), Offset::UTC)),
    };
    match (readings(&day).ok_or(unreadable)?, order) {
        ([Some(one), Some(other)], None) if one != other => {
            Err("may have the day or the month first; give --dates day-first or --dates month-first")
        }
        ([day_first, month_first], Some(DateOrder::MonthFirst)) => month_first.or(day_first).ok_or(unreadable),
        ([day_first, month_first], _) => day_first.or(month_first).ok_or(unreadable),
    }
    .and_then(|date| TimeZone::fixed(offset).to_timestamp(date.to_datetime(time)).map_err(|_| unreadable))
}

fn read_clock(clock: &regex::Captures) -> Option<(Time, Offset)> {
    let part = |name| clock.name(name).map(|part| part.as_str());
    let number = |name| part(name).map_or(Some(0), |digits| digits.parse::<i8>().ok());
    let hour = match part("half").or(part("only")) {
        Some(half) => {
            Some(number("hour")?).filter(|hour| *hour <= 12)? % 12 + if half.starts_with('p') { 12 } else { 0 }
        }
        None => number("hour")?,
    };
    let nanoseconds = format!("{:0<9.9}", part("fraction").unwrap_or_default()).parse().ok()?;
    let named = part("zone").map_or(Some(0), |zone| Some(ZONES.iter().find(|(name, _)| *name == zone)?.1))?;
    let shift = i32::from(number("hours")?) * 3600 + i32::from(number("minutes")?) * 60;
    let offset = Offset::from_seconds(named * 3600 + if part("sign") == Some("-") { -shift } else { shift }).ok()?;
    Some((Time::new(hour, number("minute")?, number("second")?, nanoseconds).ok()?, offset))
}

/// With the day first, and with the month first.
fn readings(text: &str) -> Option<[Option<Date>; 2]> {
    let is_among =
        |list: &'static str, word: &str| list.split(' ').position(|it| word.len() >= 3 && it.starts_with(word));
    let (mut numbers, mut month) = (Vec::new(), None);
    for word in text.split(|c: char| !c.is_alphanumeric() || "年月日".contains(c)).filter(|word| !word.is_empty()) {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
        match is_among(MONTHS, word) {
            Some(index) if month.is_none() => month = Some((index + 1).to_string()),
            _ if is_among(FILLERS, word).is_some() || matches!(word, "at" | "of" | "the" | "on") => {}
            _ if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => numbers.push(digits),
            _ => return None,
        }
    }
    let certain = |date| Some([date, date]);
    match (month.as_deref(), &numbers[..]) {
        (None, [all]) if all.len() == 8 => certain(date(&all[..4], &all[4..6], &all[6..])),
        (None, [year, month, day]) if year.len() == 4 => certain(date(year, month, day)),
        // Nobody who writes dots puts the month first.
        (None, [day, month, year]) if text.contains('.') && date(year, month, day).is_some() => {
            certain(date(year, month, day))
        }
        (None, [one, other, year]) => Some([date(year, other, one), date(year, one, other)]),
        (Some(month), [year, day]) if year.len() == 4 => certain(date(year, month, day)),
        (Some(month), [day, year]) => certain(date(year, month, day)),
        _ => None,
    }
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    let year = match (year.len(), year.parse().ok()?) {
        (2, year @ 69..) => 1900 + year,
        (2, year) => 2000 + year,
        (4, year) => year,
        _ => return None,
    };
    Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()
}
