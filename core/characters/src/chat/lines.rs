//! The lines of a file of any size, in any ordinary encoding and with any line ending.

use std::{
    borrow::Cow,
    collections::VecDeque,
    fs::File,
    io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom},
    os::unix::fs::FileExt,
};

use greenroom_domain::decode_text;

/// A longer line is never held whole, and so is no row.
const LONGEST_LINE: usize = 2 << 20;

pub struct Lines<'a> {
    source: Box<dyn BufRead + 'a>,
    is_in_long_line: bool,
    /// So far it is as SillyTavern would write it: UTF-8 with no mark, `\n` alone, and no blank line.
    pub is_plain: bool,
}

pub struct Line {
    /// Without its ending. Of a line that is too long, this is only the start.
    pub bytes: Vec<u8>,
    pub is_too_long: bool,
}

impl Line {
    pub fn text(&self) -> Option<Cow<'_, str>> {
        let decoded = || str::from_utf8(&self.bytes).map_or_else(|_| decode_text(&self.bytes).into(), Cow::Borrowed);
        (!self.is_too_long).then(decoded)
    }
}

impl<'a> Lines<'a> {
    /// Begins with the first line that starts after the byte at `from`, or with the very first for 0.
    pub fn of(mut file: &'a File, from: u64) -> io::Result<Self> {
        let mut start = [b' '; 3];
        file.read_at(&mut start, 0)?;
        let (mark, unit): (u64, Option<Unit>) = match start {
            [0xef, 0xbb, 0xbf] => (3, None),
            [0xff, 0xfe, _] => (2, Some(u16::from_le_bytes)),
            [0xfe, 0xff, _] => (2, Some(u16::from_be_bytes)),
            [1..=255, 0, _] => (0, Some(u16::from_le_bytes)),
            [0, 1..=255, _] => (0, Some(u16::from_be_bytes)),
            _ => (0, None),
        };
        file.seek(SeekFrom::Start(mark.max(from & !1)))?;
        let bytes = BufReader::with_capacity(32 << 10, file);
        let source: Box<dyn BufRead> = match unit {
            Some(unit) => Box::new(BufReader::new(Utf16 { bytes, unit, ready: VecDeque::new() })),
            None => Box::new(bytes),
        };
        Ok(Self { source, is_in_long_line: from > 0, is_plain: mark == 0 && unit.is_none() })
    }

    /// Blank lines are passed over.
    pub fn read(&mut self) -> io::Result<Option<Line>> {
        self.copy_rest(&mut io::sink())?;
        while !self.source.fill_buf()?.is_empty() {
            let mut bytes = Vec::new();
            self.is_in_long_line = !self.copy_line(&mut bytes, LONGEST_LINE)?;
            if self.is_in_long_line || !bytes.trim_ascii().is_empty() {
                return Ok(Some(Line { bytes, is_too_long: self.is_in_long_line }));
            }
            self.is_plain = false;
        }
        Ok(None)
    }

    /// What is left of a line that was too long.
    pub fn copy_rest(&mut self, to: &mut impl io::Write) -> io::Result<()> {
        if std::mem::take(&mut self.is_in_long_line) {
            self.copy_line(to, usize::MAX)?;
        }
        Ok(())
    }

    /// Returns whether the line ended before much more than `limit` bytes were copied.
    fn copy_line(&mut self, to: &mut impl io::Write, limit: usize) -> io::Result<bool> {
        let mut copied = 0;
        while copied <= limit {
            let ready = self.source.fill_buf()?;
            let end = ready.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.unwrap_or(ready.len());
            to.write_all(&ready[..length])?;
            self.is_plain &= ready.get(length) != Some(&b'\r');
            self.source.consume(length + usize::from(end.is_some()));
            if end.is_some() || length == 0 {
                return Ok(true);
            }
            copied += length;
        }
        Ok(false)
    }
}

type Unit = fn([u8; 2]) -> u16;

/// Reads as UTF-8.
struct Utf16<R> {
    bytes: R,
    unit: Unit,
    ready: VecDeque<u8>,
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, to: &mut [u8]) -> io::Result<usize> {
        if self.ready.is_empty() {
            let (mut units, mut pair) = (Vec::new(), [0; 2]);
            let is_half = |unit: &u16| (0xd800..0xdc00).contains(unit);
            while units.len() < 4096 + usize::from(units.last().is_some_and(is_half)) {
                match self.bytes.read_exact(&mut pair) {
                    Err(error) if error.kind() == ErrorKind::UnexpectedEof => break,
                    read => read?,
                }
                units.push((self.unit)(pair));
            }
            self.ready = String::from_utf16_lossy(&units).into_bytes().into();
        }
        self.ready.read(to)
    }
}
