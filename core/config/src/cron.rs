//! Reads a crontab line's five fields.

use greenroom_domain::spec::Cron;

use crate::wording::{quoted, suggest};

const NICKNAMES: [(&str, &str); 7] = [
    ("@hourly", "0 * * * *"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@weekly", "0 0 * * 0"),
    ("@monthly", "0 0 1 * *"),
    ("@yearly", "0 0 1 1 *"),
    ("@annually", "0 0 1 1 *"),
];
const LONGEST_MONTHS: [u32; 12] = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

const MINUTE: Unit = Unit { title: "minute", first: 0, last: 59, names: "" };
const HOUR: Unit = Unit { title: "hour", first: 0, last: 23, names: "" };
const DAY: Unit = Unit { title: "day of the month", first: 1, last: 31, names: "" };
const MONTH: Unit = Unit {
    title: "month",
    first: 1,
    last: 12,
    names: "january february march april may june july august september october november december",
};
const WEEKDAY: Unit =
    Unit { title: "weekday", first: 0, last: 7, names: "sunday monday tuesday wednesday thursday friday saturday" };

/// A complaint that follows the key, and its remedy.
type Fault = (String, String);

pub fn parse_cron(line: &str) -> Result<Cron, Fault> {
    let line = match NICKNAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(line)) {
        Some((_, fields)) => fields,
        None if line.starts_with('@') => {
            return Err(("is not a known schedule".into(), suggest(line, &NICKNAMES.map(|(name, _)| name))));
        }
        None => line,
    };
    let fields: Vec<_> = line.split_whitespace().collect();
    let [minutes, hours, days, months, weekdays] = fields[..] else {
        let remedy = "write minute, hour, day of the month, month and weekday, as in `\"0 9 * * mon-fri\"`";
        return Err((format!("must have five fields, and has {}", fields.len()), remedy.into()));
    };
    let cron = Cron {
        minutes: MINUTE.set(minutes)?,
        hours: HOUR.set(hours)?,
        days: DAY.set(days)?,
        months: MONTH.set(months)?,
        // Sunday is both 0 and 7.
        weekdays: WEEKDAY.set(weekdays).map(|set| (set | set >> 7) & 0x7f)?,
        either_day: !days.starts_with('*') && !weekdays.starts_with('*'),
    };
    let has_day = |(month, length): (u32, u32)| cron.months >> month & 1 == 1 && cron.days.trailing_zeros() <= length;
    if !cron.either_day && !(1..).zip(LONGEST_MONTHS).any(has_day) {
        return Err(("can never fire: none of its months has such a day".into(), "change the day or the month".into()));
    }
    Ok(cron)
}

struct Unit {
    title: &'static str,
    first: u32,
    last: u32,
    /// From `first` on. Three letters are enough.
    names: &'static str,
}

impl Unit {
    fn set(&self, field: &str) -> Result<u64, Fault> {
        field.split(',').try_fold(0, |set, item| Ok(set | self.item(item)?))
    }

    fn item(&self, item: &str) -> Result<u64, Fault> {
        let fault = |what: &str, remedy: String| (format!("has {}, {what}", quoted(item)), remedy);
        let (range, step) = item.split_once('/').map_or((item, None), |(range, step)| (range, Some(step)));
        let (from, to) = match range.split_once('-') {
            _ if range == "*" => (self.first, self.last),
            Some((from, to)) => match (self.value(from)?, self.value(to)?) {
                (from @ 1.., 0) if self.last == WEEKDAY.last => (from, WEEKDAY.last),
                ends => ends,
            },
            None if step.is_some() => (self.value(range)?, self.last),
            None => self.value(range).map(|value| (value, value))?,
        };
        if from > to {
            let remedy = format!("split it in two, as in `{from}-{},{}-{to}`", self.last, self.first);
            return Err(fault("a range that runs backwards", remedy));
        }
        let step = step.map_or(Some(1), number).filter(|step| (1..=self.last).contains(step)).ok_or_else(|| {
            let remedy = format!("use a step from 1 to {}; for any other rhythm, use `every`", self.last);
            fault(&format!("whose step does not fit the {}", self.title), remedy)
        })?;
        Ok((from..=to).step_by(step as usize).fold(0, |set, value| set | 1 << value))
    }

    fn value(&self, text: &str) -> Result<u32, Fault> {
        let word = text.to_ascii_lowercase();
        let mut names = (self.first..).zip(self.names.split_whitespace());
        let named = names.find(|(_, name)| word.len() >= 3 && name.starts_with(&word)).map(|(value, _)| value);
        named.or(number(text)).filter(|value| (self.first..=self.last).contains(value)).ok_or_else(|| {
            let name = self.names.get(..3).map(|name| format!(", a name such as `{name}`")).unwrap_or_default();
            let remedy = format!("use {} to {}{name}, or `*`", self.first, self.last);
            let written = if text.is_empty() { "nothing".into() } else { quoted(text) };
            (format!("has {written} for the {}", self.title), remedy)
        })
    }
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}
