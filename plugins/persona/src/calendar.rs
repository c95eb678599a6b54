//! Dates and times in words.

use greenroom_plugin::Moment;

pub const DAY: i64 = 86_400;
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub fn now(now: &Moment) -> String {
    format!("{} ({})", wall_clock(local_seconds(now)), now.timezone)
}

/// A Unix time, at the offset that the fleet's timezone has now. A plugin has no timezone rules, so the offset is
/// named: that keeps the time true across a change to or from summer time.
pub fn timestamp(unix_seconds: i64, now: &Moment) -> Option<String> {
    // The years 1 to 9999.
    if !(-62_135_596_800..253_402_300_800).contains(&unix_seconds) {
        return None;
    }
    let offset = offset_minutes(now);
    let sign = if offset < 0 { '-' } else { '+' };
    let zone = match (offset.abs() / 60, offset.abs() % 60) {
        (0, 0) => String::new(),
        (hours, 0) => format!("{sign}{hours}"),
        (hours, minutes) => format!("{sign}{hours}:{minutes:02}"),
    };
    Some(format!("{} UTC{zone}", wall_clock(unix_seconds + offset * 60)))
}

/// How far the fleet's timezone is ahead of UTC.
pub fn offset_minutes(now: &Moment) -> i64 {
    local_seconds(now) / 60 - now.unix_ms.div_euclid(60_000)
}

/// What a calendar and a clock show.
pub struct Civil {
    pub year: i64,
    pub month: i64,
    pub month_name: &'static str,
    pub day: i64,
    /// 1 is Monday.
    pub weekday: i64,
    pub weekday_name: &'static str,
    pub hour: i64,
    pub minute: i64,
}

impl Civil {
    /// `seconds` count from 1970 on that clock.
    pub fn of(seconds: i64) -> Self {
        let (days, time) = (seconds.div_euclid(DAY), seconds.rem_euclid(DAY));
        // No year is shorter than 365 days, so this guess is within a few years.
        let mut year = 1970 + days.div_euclid(365) + 2;
        while first_day(year, 1) > days {
            year -= 1;
        }
        let (month, month_name) =
            (1..).zip(MONTHS).take_while(|&(month, _)| first_day(year, month) <= days).last().unwrap_or_default();
        let (day, weekday) = (days - first_day(year, month) + 1, (days + 3).rem_euclid(7) + 1);
        let weekday_name = WEEKDAYS[weekday as usize - 1];
        Self { year, month, month_name, day, weekday, weekday_name, hour: time / 3600, minute: time / 60 % 60 }
    }
}

fn wall_clock(seconds: i64) -> String {
    let Civil { year, month_name, day, weekday_name, hour, minute, .. } = Civil::of(seconds);
    format!("{weekday_name} {day} {month_name} {year}, {hour:02}:{minute:02}")
}

fn local_seconds(now: &Moment) -> i64 {
    let days = first_day(now.year.into(), now.month.into()) + i64::from(now.day) - 1;
    days * DAY + i64::from(now.hour) * 3600 + i64::from(now.minute) * 60
}

/// Days from 1970 to the first of a month. Years are counted from March, so that a leap day comes last.
pub fn first_day(year: i64, month: i64) -> i64 {
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 - 719_468
}
