//! What one call logs or prints. It is held until the call ends, since a call may be begun twice.

use std::collections::VecDeque;

use crate::{
    bindings::log::{self, Level},
    fault::brief,
};

const MOST_LINES: usize = 50;
/// Enough for all that `brief` keeps.
const LONGEST_LINE_BYTES: usize = 1204;

#[derive(Default)]
pub(crate) struct Journal {
    lines: VecDeque<(Level, String)>,
    dropped: u64,
    /// Unfinished lines of standard output and standard error.
    partial: [Vec<u8>; 2],
}

impl Journal {
    pub(super) fn print(&mut self, is_error: bool, bytes: impl Iterator<Item = u8>) {
        for byte in bytes {
            match &mut self.partial[usize::from(is_error)] {
                _ if byte == b'\n' => self.end_line(is_error),
                line if line.len() < LONGEST_LINE_BYTES => line.push(byte),
                _ => {}
            }
        }
    }

    /// Writes the lines to the log, and returns the last warning, which often explains a crash.
    pub(crate) fn publish(mut self, plugin: &str) -> Option<String> {
        [false, true].into_iter().for_each(|is_error| self.end_line(is_error));
        if self.dropped > 0 {
            tracing::warn!(target: "greenroom_plugin", plugin, "{} earlier lines were left out", self.dropped);
        }
        for (level, line) in &self.lines {
            match level {
                Level::Debug => tracing::debug!(target: "greenroom_plugin", plugin, "{line}"),
                Level::Info => tracing::info!(target: "greenroom_plugin", plugin, "{line}"),
                Level::Warn => tracing::warn!(target: "greenroom_plugin", plugin, "{line}"),
            }
        }
        // Rust follows a panic's message with a note on backtraces.
        let explains = |(level, line): &(Level, String)| *level == Level::Warn && !line.starts_with("note: ");
        self.lines.into_iter().rfind(explains).map(|(_, line)| line)
    }

    fn end_line(&mut self, is_error: bool) {
        let line = std::mem::take(&mut self.partial[usize::from(is_error)]);
        self.add(if is_error { Level::Warn } else { Level::Info }, &String::from_utf8_lossy(&line));
    }

    fn add(&mut self, level: Level, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        if self.lines.len() == MOST_LINES {
            self.lines.pop_front();
            self.dropped += 1;
        }
        self.lines.push_back((level, brief(text.trim_end())));
    }
}

impl log::Host for Journal {
    fn write(&mut self, level: Level, text: String) -> wasmtime::Result<()> {
        self.add(level, &text);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_its_end_and_stays_small() {
        let mut journal = Journal::default();
        (0..1000).for_each(|line| journal.print(true, format!("{line}{}\n", "é".repeat(2000)).bytes()));
        journal.print(false, std::iter::repeat_n(b'x', 1 << 20));
        assert_eq!((journal.lines.len(), journal.partial[0].len()), (MOST_LINES, LONGEST_LINE_BYTES));
        assert_eq!(journal.publish("p"), Some(format!("999{}…", "é".repeat(296))));
    }
}
