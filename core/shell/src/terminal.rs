//! From a program's bytes to plain, masked text, of which the end is kept.

use greenroom_output::{Redactor, StreamMask};

const ESCAPE: char = '\x1b';
const LONGEST_SEQUENCE: usize = 8 << 10;

/// One pipe's. Escapes go first, so that a colour within a secret cannot hide it from the mask.
pub struct Decoder {
    /// The first bytes of a character.
    unfinished: Vec<u8>,
    mode: Mode,
    sequence: String,
    mask: StreamMask,
    report_mark: String,
    /// What followed the mark in the last sequence that began with it.
    pub report: Option<String>,
}

#[derive(Clone, Copy)]
enum Mode {
    Text,
    Escaped,
    /// After `ESC [`.
    Control,
    /// After `ESC ]` and its like.
    Quoted,
}

impl Decoder {
    pub fn new(redactor: Redactor, report_mark: &str) -> Self {
        let (unfinished, sequence, report) = Default::default();
        Self {
            unfinished,
            mode: Mode::Text,
            sequence,
            mask: StreamMask::new(redactor),
            report_mark: report_mark.into(),
            report,
        }
    }

    /// Holds back what may be the beginning of a secret.
    pub fn feed(&mut self, bytes: &[u8], tail: &mut Tail) {
        let mut bytes = [&self.unfinished, bytes].concat();
        let cut_short = bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        self.unfinished = bytes.split_off(bytes.len() - cut_short);
        for c in String::from_utf8_lossy(&bytes).chars() {
            if self.is_text(c) {
                tail.push(&self.mask.push(c));
            }
        }
    }

    /// Not for a program that was killed, which may have been halfway through a secret.
    pub fn finish(&mut self, tail: &mut Tail) {
        tail.push(&self.mask.flush());
    }

    fn is_text(&mut self, c: char) -> bool {
        self.mode = match (self.mode, c) {
            (_, ESCAPE) => Mode::Escaped,
            // A sequence that is never closed takes no more than its line.
            (_, '\n') => {
                self.mode = Mode::Text;
                return true;
            }
            (Mode::Text, _) => return !c.is_control() || matches!(c, '\t' | '\r'),
            (Mode::Escaped, '[') => Mode::Control,
            (Mode::Escaped, ']' | 'P' | 'X' | '^' | '_') => {
                self.sequence.clear();
                Mode::Quoted
            }
            (Mode::Escaped, ' '..='/') | (Mode::Control, ' '..='?') => self.mode,
            (Mode::Escaped | Mode::Control, _) => Mode::Text,
            (Mode::Quoted, '\x07') => {
                self.report = self.sequence.strip_prefix(&self.report_mark).map(Into::into).or(self.report.take());
                Mode::Text
            }
            (Mode::Quoted, _) => {
                self.sequence.extend((self.sequence.len() < LONGEST_SEQUENCE).then_some(c));
                Mode::Quoted
            }
        };
        false
    }
}

pub struct Tail {
    text: String,
    most_bytes: usize,
    dropped: usize,
    /// After a carriage return, with which a progress bar redraws its line.
    restarts_line: bool,
}

impl Tail {
    pub fn new(most_bytes: usize) -> Self {
        Self { text: String::new(), most_bytes, dropped: 0, restarts_line: false }
    }

    /// With the number of bytes that came before it.
    pub fn kept(&self) -> (&str, usize) {
        let start = self.text.ceil_char_boundary(self.text.len().saturating_sub(self.most_bytes));
        (&self.text[start..], self.dropped + start)
    }

    fn push(&mut self, text: &str) {
        for c in text.chars() {
            if std::mem::replace(&mut self.restarts_line, c == '\r') && !matches!(c, '\r' | '\n') {
                self.text.truncate(self.text.rfind('\n').map_or(0, |at| at + 1));
            }
            self.text.extend((c != '\r').then_some(c));
        }
        if self.text.len() / 2 > self.most_bytes {
            let (kept, dropped) = self.kept();
            (self.text, self.dropped) = (kept.into(), dropped);
        }
    }
}

#[cfg(test)]
mod tests {
    use greenroom_domain::Secret;

    use super::*;

    const SECRETS: [&str; 2] = ["hunter2-hunter2", "open\nsesame"];

    /// Feeds it in pieces of every size, which must all give the same, and never show the beginning of a secret.
    fn shown(bytes: &[u8], most_bytes: usize) -> (String, usize, Option<String>) {
        let in_pieces = |size| {
            let mut decoder = Decoder::new(Redactor::new(&SECRETS.map(Secret::new)), "mark;");
            let mut tail = Tail::new(most_bytes);
            for piece in bytes.chunks(size) {
                decoder.feed(piece, &mut tail);
                assert!(!["hun", "er2", "open"].iter().any(|part| tail.kept().0.contains(part)), "{}", tail.text);
            }
            decoder.finish(&mut tail);
            (tail.kept().0.into(), tail.kept().1, decoder.report)
        };
        (1..bytes.len()).for_each(|size| assert_eq!(in_pieces(size), in_pieces(bytes.len())));
        in_pieces(bytes.len())
    }

    #[test]
    fn escapes_go_and_a_progress_bar_keeps_its_last_state() {
        let written =
            "\x1b[1;31mré\x1b[0m\x1b(B\x1b]0;title\x1b\\d\0\r\n10%\r99%\r\n\x1b]unclosed\n€\x1b]mark;/a b\x07";
        assert_eq!(shown(written.as_bytes(), 99), ("réd\n99%\n\n€".into(), 0, Some("/a b".into())));
        assert_eq!(shown(b"a\xffb\xe2\x82c", 99).0, "a\u{fffd}b\u{fffd}c");
    }

    #[test]
    fn no_chunk_colour_or_cut_uncovers_a_secret() {
        let written = b"a=hunter2\x1b[0m-hunter2 open\nsesame b=hunter2-hunter2";
        assert_eq!(shown(written, 99).0, "a=[redacted] [redacted] b=[redacted]");
        assert_eq!(shown(written, 6), ("acted]".into(), 30, None));
    }
}
