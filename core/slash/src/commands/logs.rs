//! `/logs`.

use greenroom_domain::ports::{LogLevel, LogLine};
use jiff::Timestamp;

use crate::request::{Answer, Request};

const LEVELS: [LogLevel; 3] = [LogLevel::Info, LogLevel::Warn, LogLevel::Error];
const USUAL_LINES: u64 = 15;
/// In bytes. More would not fit an answer, and it is the newest that must.
const LONGEST: usize = 5000;

pub fn show(request: &Request) -> Answer {
    let least = request.choice("level", &LEVELS, label)?.unwrap_or(LogLevel::Info);
    let wanted = request.option("containing").unwrap_or_default().to_lowercase();
    let (count, mut length) = (request.number("lines").unwrap_or(USUAL_LINES) as usize, 0);
    let written = |LogLine { at, level, text }: LogLine| {
        let time =
            Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(request.fleet.timezone.clone());
        // Masked before it is searched, or a secret could be guessed a letter at a time.
        let text = request.redactor.mask(&text);
        text.to_lowercase()
            .contains(&wanted)
            .then(|| format!("{} {:<5} {text}", time.strftime("%m-%d %H:%M:%S"), label(level)))
    };
    let fits = |line: &String| {
        length += line.len();
        length <= LONGEST
    };
    let newest = (request.desk.logs)().into_iter().rev().filter(|line| line.level >= least);
    let mut lines: Vec<_> = newest.filter_map(written).take(count).take_while(fits).collect();
    lines.reverse();
    Ok(if lines.is_empty() { "The recent log has no such line.".into() } else { request.block(&lines.join("\n")) })
}

fn label(level: LogLevel) -> &'static str {
    match level {
        LogLevel::Info => "info",
        LogLevel::Warn => "warn",
        LogLevel::Error => "error",
    }
}
