//! Reads how long a server asks to be left alone.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;

/// So that adding a wait to the time cannot overflow.
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name| header(name)?.parse::<f64>().ok().filter(|number| *number >= 0.0);
    let date = |name| httpdate::parse_http_date(header(name)?).ok();
    let seconds = (number("retry-after-ms").map(|milliseconds| milliseconds / 1000.0))
        .or_else(|| number("retry-after"))
        .or_else(|| {
            // The server's own clock, where it is known, since ours may differ.
            let now = date("date").unwrap_or(now);
            Some(date("retry-after")?.duration_since(now).unwrap_or_default().as_secs_f64())
        })?;
    Duration::try_from_secs_f64(seconds.min(LONGEST.as_secs_f64())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(headers: &[(&str, &str)], milliseconds: Option<u64>) {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        let now = httpdate::parse_http_date("Thu, 01 Jan 2026 12:00:00 GMT").unwrap();
        assert_eq!(retry_after(&headers, now), milliseconds.map(Duration::from_millis));
    }

    #[test]
    fn a_wait_is_milliseconds_seconds_or_a_date() {
        let soon = ("retry-after", "Thu, 01 Jan 2026 12:00:30 GMT");
        check(&[("retry-after", "7")], Some(7000));
        check(&[("retry-after", "1.5")], Some(1500));
        check(&[("retry-after", "1"), ("retry-after-ms", "250")], Some(250));
        check(&[("retry-after", "1"), ("retry-after-ms", "soon")], Some(1000));
        check(&[soon], Some(30_000));
        check(&[soon, ("date", "Thu, 01 Jan 2026 12:00:20 GMT")], Some(10_000));
        check(&[("retry-after", "Thu, 01 Jan 2026 11:00:00 GMT")], Some(0));
    }

    #[test]
    fn nonsense_is_no_wait_and_an_endless_one_is_a_day() {
        for value in ["", "soon", "-1", "NaN"] {
            check(&[("retry-after", value)], None);
        }
        for value in ["inf", "1e300", "Fri, 31 Dec 9999 23:59:59 GMT"] {
            check(&[("retry-after", value)], Some(86_400_000));
        }
    }
}
