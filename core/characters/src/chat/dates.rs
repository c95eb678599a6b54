//! The ways in which SillyTavern has spelled `send_date`.

use greenroom_domain::UnixMs;
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use serde_json::Value;

/// `local` is for the spellings that are in local time.
pub fn read_date(date: &Value, local: &TimeZone) -> Option<UnixMs> {
    let Some(text) = date.as_str().map(str::trim) else { return date.as_f64().map(|millis| millis as UnixMs) };
    let millis = |time: DateTime, zone: &TimeZone| Some(zone.to_timestamp(time).ok()?.as_millisecond());
    if text.contains('@') {
        return millis(with_units(text)?, &TimeZone::UTC);
    }
    let in_words =
        || ["%B %d, %Y %I:%M%p", "%B %d, %Y %I:%M %p"].iter().find_map(|it| DateTime::strptime(it, text).ok());
    (text.parse().ok())
        .or_else(|| text.parse().ok().map(Timestamp::as_millisecond))
        .or_else(|| millis(text.parse().ok().or_else(in_words)?, local))
}

/// Such as `2026-3-4 @09h 05m 07s 42ms`.
fn with_units(text: &str) -> Option<DateTime> {
    let digits = text.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let numbers: Vec<i16> = digits.map(|digits| digits.parse().ok()).collect::<Option<_>>()?;
    let small = |at: usize| i8::try_from(*numbers.get(at)?).ok();
    let nanos = i32::from(numbers.get(6).copied().unwrap_or(0)).checked_mul(1_000_000)?;
    DateTime::new(*numbers.first()?, small(1)?, small(2)?, small(3)?, small(4)?, small(5)?, nanos).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_spelling_reads_the_same() {
        let (exact, local) = (1_772_611_507_042, TimeZone::fixed(jiff::tz::offset(1)));
        let dates = [
            (json!("2026-03-04T08:05:07.042Z"), Some(exact)),
            (json!("2026-03-04 09:05:07.042"), Some(exact)),
            (json!(exact), Some(exact)),
            (json!("1772611507042"), Some(exact)),
            (json!("2026-03-04@08h05m07s042ms"), Some(exact)),
            (json!("2026-3-4 @08h 05m 07s 42ms"), Some(exact)),
            (json!("2026-3-4@08h05m07s"), Some(exact - 42)),
            (json!("March 4, 2026 9:05am"), Some(exact - 7042)),
            (json!("2026-13-4@08h05m07s9999ms"), None),
            (json!("teatime"), None),
            (json!(null), None),
        ];
        dates.iter().for_each(|(date, read)| assert_eq!(read_date(date, &local), *read, "{date}"));
    }
}
