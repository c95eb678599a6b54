//! The latest lines of the log, kept for the `logs` slash command.

use std::{collections::VecDeque, io};

use greenroom_domain::ports::{LogLevel, LogLine};
use parking_lot::Mutex;
use tracing::{Level, Metadata, Subscriber};
use tracing_subscriber::{
    Layer,
    field::MakeExt,
    filter::Targets,
    fmt::{MakeWriter, format::debug_fn},
    registry::LookupSpan,
};

/// Of each level, so that chatter cannot push an error out.
const KEPT: usize = 200;
const LONGEST: usize = 500;

static LINES: Mutex<Ring> = Mutex::new(Ring(VecDeque::new()));

/// It has a filter of its own: Greenroom's entries from `info` up, and no library's, since those may be unmasked.
pub fn layer<S: Subscriber + for<'a> LookupSpan<'a>>() -> impl Layer<S> {
    // With the usual formatter, the fields of a span would be shared with the terminal's layer, colours and all.
    let fields = debug_fn(|out, field, value| match field.name() {
        "message" => write!(out, "{value:?}"),
        name => write!(out, "{name}={value:?}"),
    });
    let plain = tracing_subscriber::fmt::layer().with_ansi(false).without_time().with_level(false).with_target(false);
    let kept = plain.fmt_fields(fields.delimited(" ")).with_writer(Keeper(LogLevel::Info));
    kept.with_filter(Targets::new().with_target("greenroom", Level::INFO))
}

/// Oldest first.
pub fn lines() -> Vec<LogLine> {
    LINES.lock().0.iter().cloned().collect()
}

struct Ring(VecDeque<LogLine>);

impl Ring {
    fn push(&mut self, line: LogLine) {
        let is_alike = |other: &LogLine| other.level == line.level;
        if self.0.iter().filter(|other| is_alike(other)).count() >= KEPT
            && let Some(oldest) = self.0.iter().position(is_alike)
        {
            self.0.remove(oldest);
        }
        self.0.push_back(line);
    }
}

/// It is given each entry in one write.
struct Keeper(LogLevel);

impl MakeWriter<'_> for Keeper {
    type Writer = Self;

    fn make_writer(&self) -> Self {
        Self(self.0)
    }

    fn make_writer_for(&self, entry: &Metadata<'_>) -> Self {
        Self(match *entry.level() {
            Level::ERROR => LogLevel::Error,
            Level::WARN => LogLevel::Warn,
            _ => LogLevel::Info,
        })
    }
}

impl io::Write for Keeper {
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        let (at, text) = (jiff::Timestamp::now().as_millisecond(), shortened(String::from_utf8_lossy(entry).trim()));
        LINES.lock().push(LogLine { at, level: self.0, text });
        Ok(entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Cut between words, since half of a secret could not be masked.
fn shortened(text: &str) -> String {
    if text.len() <= LONGEST {
        return text.into();
    }
    let words = text[..text.floor_char_boundary(LONGEST)].trim_end_matches(|c: char| !c.is_whitespace());
    format!("{words}…")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chatter_pushes_out_only_chatter() {
        let mut ring = Ring(VecDeque::new());
        let line = |at, level| LogLine { at, level, text: String::new() };
        ring.push(line(0, LogLevel::Error));
        (1..=1000).for_each(|at| ring.push(line(at, LogLevel::Info)));
        assert_eq!((ring.0.len(), ring.0[0].at, ring.0[1].at), (KEPT + 1, 0, 801));
    }

    #[test]
    fn a_long_line_keeps_no_part_of_a_word() {
        assert_eq!(shortened(&format!("the key {}", "é".repeat(LONGEST))), "the key …");
    }
}
