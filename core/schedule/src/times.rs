//! When a schedule is next due.

use greenroom_domain::{
    UnixMs,
    spec::{Cron, ScheduleSpec, When},
};
use jiff::{
    SignedDuration, Timestamp, ToSpan,
    civil::{Date, DateTime},
    tz::{AmbiguousOffset, TimeZone},
};

const EVERY_HOUR: u64 = (1 << 24) - 1;
/// The 29th of February comes on a given weekday at least once in 40 years.
const HORIZON_DAYS: usize = 41 * 366;
/// No zone's clocks change by more.
const LARGEST_SHIFT: SignedDuration = SignedDuration::from_hours(3);

/// The first time that is later than `after`. An interval counts from `since`.
pub fn next(spec: &ScheduleSpec, since: UnixMs, after: UnixMs) -> Option<UnixMs> {
    match &spec.when {
        When::Every(every) => {
            let every = i64::try_from(every.as_millis()).ok()?;
            Some(since + ((after - since).max(0).checked_div(every)? + 1) * every)
        }
        When::Cron(cron) => {
            by_cron(cron, &spec.timezone, Timestamp::from_millisecond(after).ok()?).map(Timestamp::as_millisecond)
        }
    }
}

fn by_cron(cron: &Cron, zone: &TimeZone, after: Timestamp) -> Option<Timestamp> {
    // Where an hour is repeated, a time that is earlier on the wall may still be to come.
    let from = zone.to_datetime(after).saturating_sub(LARGEST_SHIFT);
    let days = from.date().series(1.day()).take(HORIZON_DAYS).filter(|day| is_on(cron, *day));
    let values = |set: u64, end: i8| (0..end).filter(move |value| has(set, *value));
    let hours = days.flat_map(|day| values(cron.hours, 24).map(move |hour| (day, hour)));
    let walls = hours.flat_map(|(day, hour)| values(cron.minutes, 60).map(move |minute| day.at(hour, minute, 0, 0)));

    let mut repeated = None;
    for wall in walls.skip_while(|wall| *wall < from) {
        let [first, second] = instants(wall, zone, cron.hours == EVERY_HOUR).map(|it| it.filter(|it| *it > after));
        if first.is_some() {
            return first.into_iter().chain(repeated).min();
        }
        repeated = repeated.or(second);
    }
    repeated
}

/// When a time on the wall fires. A job of every hour keeps its rhythm; any other fires once, whatever the clocks do.
fn instants(wall: DateTime, zone: &TimeZone, is_hourly: bool) -> [Option<Timestamp>; 2] {
    let reading = zone.to_ambiguous_timestamp(wall);
    let earlier = reading.earlier().ok();
    match reading.offset() {
        AmbiguousOffset::Gap { .. } if is_hourly => [None, None],
        AmbiguousOffset::Gap { .. } => [earlier.and_then(|it| Some(zone.following(it).next()?.timestamp())), None],
        AmbiguousOffset::Fold { .. } if is_hourly => [earlier, reading.later().ok()],
        AmbiguousOffset::Fold { .. } | AmbiguousOffset::Unambiguous { .. } => [earlier, None],
    }
}

fn is_on(cron: &Cron, date: Date) -> bool {
    let (day, weekday) = (has(cron.days, date.day()), has(cron.weekdays, date.weekday().to_sunday_zero_offset()));
    has(cron.months, date.month()) && if cron.either_day { day || weekday } else { day && weekday }
}

fn has(set: u64, value: i8) -> bool {
    set >> value & 1 == 1
}

#[cfg(test)]
mod tests {
    use greenroom_config::parse_cron;

    use super::*;

    /// The times that follow `after`, on the wall and with their offsets.
    #[track_caller]
    fn check(line: &str, zone: &str, after: &str, wanted: &[&str]) {
        let (cron, zone) = (parse_cron(line).unwrap(), TimeZone::get(zone).unwrap());
        let times = std::iter::successors(Some(after.parse().unwrap()), |after| by_cron(&cron, &zone, *after));
        let shown = times.skip(1).map(|time| time.to_zoned_datetime(zone.clone()).strftime("%F %R%:z").to_string());
        assert_eq!(shown.take(wanted.len()).collect::<Vec<_>>(), wanted);
    }

    #[test]
    fn a_time_is_read_in_its_own_zone() {
        let wanted = ["2026-03-27 09:00+01:00", "2026-03-30 09:00+02:00"];
        check("0 9 * * mon-fri", "Europe/Berlin", "2026-03-26T08:00Z", &wanted);
        check("@daily", "Asia/Kathmandu", "2026-12-31T18:14:59.999Z", &["2027-01-01 00:00+05:45"]);
    }

    #[test]
    fn two_day_fields_mean_either_unless_one_begins_with_a_star() {
        check("0 0 10 * fri", "UTC", "2026-02-01T00:00Z", &["2026-02-06 00:00+00:00", "2026-02-10 00:00+00:00"]);
        check("0 0 */2 * fri", "UTC", "2026-02-01T00:00Z", &["2026-02-13 00:00+00:00", "2026-02-27 00:00+00:00"]);
    }

    #[test]
    fn the_rarest_day_is_found() {
        check("0 0 29 2 */7", "UTC", "2088-03-01T00:00Z", &["2128-02-29 00:00+00:00"]);
    }

    #[test]
    fn a_time_that_is_skipped_fires_once_just_after_the_gap() {
        let wanted = ["2026-03-29 03:00+02:00", "2026-03-30 02:15+02:00"];
        check("15,45 2 * * *", "Europe/Berlin", "2026-03-28T12:00Z", &wanted);
        let wanted = ["2026-03-29 03:00+02:00", "2026-03-30 02:00+02:00"];
        check("0 2,3 * * *", "Europe/Berlin", "2026-03-28T12:00Z", &wanted);
        check("@daily", "America/Santiago", "2024-09-07T12:00Z", &["2024-09-08 01:00-03:00", "2024-09-09 00:00-03:00"]);
        // Samoa left out a whole day.
        check("0 9 * * *", "Pacific/Apia", "2011-12-29T20:00Z", &["2011-12-31 00:00+14:00", "2011-12-31 09:00+14:00"]);
    }

    #[test]
    fn a_time_that_is_repeated_fires_once() {
        let wanted = ["2026-10-25 02:30+02:00", "2026-10-26 02:30+01:00"];
        check("30 2 * * *", "Europe/Berlin", "2026-10-24T12:00Z", &wanted);
        check("30 2 * * *", "Europe/Berlin", "2026-10-25T01:10Z", &wanted[1..]);
    }

    #[test]
    fn a_job_of_every_hour_keeps_its_rhythm_all_year() {
        for zone in ["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Antarctica/Troll"] {
            let (cron, zone) = (parse_cron("10,40 * * * *").unwrap(), TimeZone::get(zone).unwrap());
            let mut time: Timestamp = "2025-01-01T00:10Z".parse().unwrap();
            for _ in 0..365 * 48 {
                let next = by_cron(&cron, &zone, time).unwrap();
                assert_eq!(next.duration_since(time), SignedDuration::from_mins(30), "after {time} in {zone:?}");
                time = next;
            }
        }
    }
}
