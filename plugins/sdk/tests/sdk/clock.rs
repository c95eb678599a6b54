use greenroom_plugin::testing::call_at;

#[test]
fn a_time_gives_its_instant_and_calendar() {
    // The instants and weekdays are from `date -u`.
    for (time, seconds, calendar) in [
        ("12:00", 1_767_614_400, (2026, 1, 5, 1, 12, 0)),
        ("1970-01-01 00:00:59", 59, (1970, 1, 1, 4, 0, 0)),
        ("2024-02-29 23:59", 1_709_251_140, (2024, 2, 29, 4, 23, 59)),
        ("2028-12-31 06:30", 1_861_857_000, (2028, 12, 31, 7, 6, 30)),
    ] {
        let now = call_at(time).now;
        assert_eq!(now.unix_ms, seconds * 1000, "{time}");
        assert_eq!((now.year, now.month, now.day, now.weekday, now.hour, now.minute), calendar);
    }
}

#[test]
fn a_time_that_is_none_panics() {
    for time in ["", "noon", "24:00", "12:60", "12:00:60", "2026-02-29 12:00", "2026-01-00 12:00", "1969-12-31 12:00"] {
        assert!(std::panic::catch_unwind(|| call_at(time)).is_err(), "took {time:?}");
    }
}
