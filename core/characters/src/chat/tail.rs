//! The end of a chat, at a cost that does not grow with the file.

use std::{
    collections::VecDeque,
    fs::{File, Metadata},
    io::{self, ErrorKind},
    os::unix::fs::MetadataExt,
    path::Path,
};

use greenroom_domain::UnixMs;
use serde::{Deserialize, Serialize};

use super::{Header, Lines, Row};

const FIRST_READ: u64 = 128 << 10;
const LONGEST_READ: u64 = 8 << 20;

/// Stands for one state of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub inode: u64,
    pub bytes: u64,
    modified: (i64, i64),
}

impl Stamp {
    /// Absent if there is no such file.
    pub fn at(path: &Path) -> io::Result<Option<Self>> {
        match path.metadata() {
            Ok(metadata) if metadata.is_file() => Ok(Some(Self::from(metadata))),
            // Opening a pipe would wait for ever.
            Ok(_) => Err(io::Error::other("it is not a file")),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn modified_at(&self) -> UnixMs {
        self.modified.0.saturating_mul(1000).saturating_add(self.modified.1 / 1_000_000)
    }
}

impl From<Metadata> for Stamp {
    fn from(metadata: Metadata) -> Self {
        Self { inode: metadata.ino(), bytes: metadata.len(), modified: (metadata.mtime(), metadata.mtime_nsec()) }
    }
}

pub struct Tail {
    pub stamp: Stamp,
    pub header: Option<Header>,
    /// One for each line, and absent where that is malformed.
    pub rows: Vec<Option<Row>>,
    /// No row comes before these.
    pub is_whole: bool,
}

impl Tail {
    /// Absent if the file is missing, or changed while it was read.
    pub fn read(path: &Path, rows: usize) -> io::Result<Option<Self>> {
        let Some(stamp) = Stamp::at(path)? else { return Ok(None) };
        let file = File::open(path)?;
        let header = Lines::of(&file, 0)?.read()?.and_then(|line| Header::parse(&line));
        let mut length = FIRST_READ;
        let (lines, is_whole) = loop {
            let from = stamp.bytes.saturating_sub(length);
            let (mut source, mut lines, mut is_whole) = (Lines::of(&file, from)?, VecDeque::new(), from == 0);
            if from == 0 && header.is_some() {
                source.read()?;
            }
            while let Some(line) = source.read()? {
                lines.push_back(line);
                if lines.len() > rows {
                    lines.pop_front();
                    is_whole = false;
                }
            }
            if from == 0 || lines.len() == rows || length >= LONGEST_READ {
                break (lines, is_whole);
            }
            length *= 4;
        };
        let rows = lines.iter().map(Row::parse).collect();
        Ok((Stamp::from(file.metadata()?) == stamp).then_some(Self { stamp, header, rows, is_whole }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8], rows: usize) -> (Vec<Option<String>>, bool) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let tail = Tail::read(file.path(), rows).unwrap().unwrap();
        (tail.rows.into_iter().map(|row| Some(row?.text)).collect(), tail.is_whole)
    }

    #[test]
    fn every_ordinary_encoding_and_line_ending_reads_the_same_at_any_length() {
        for (padding, ending) in [(0, "\n"), (0, "\r"), (0, "\n\n"), (9001, "\r\n")] {
            let lines =
                [r#"{"user_name":"You"}"#].into_iter().chain(std::iter::repeat_n(r#"{"mes":"filler"}"#, padding));
            let saved =
                lines.chain([r#"{"mes":"Zoë"}"#, "{oops", r#"{"mes":"café"}"#]).collect::<Vec<_>>().join(ending);
            let marked = format!("\u{feff}{saved}");
            let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
            let latin = saved.chars().map(|letter| letter as u8).collect();
            let mut files = vec![saved.clone().into_bytes(), marked.clone().into_bytes(), latin];
            for unit in [u16::to_le_bytes, u16::to_be_bytes] {
                files.extend([utf16(&saved, unit), utf16(&marked, unit)]);
            }
            for file in files {
                assert_eq!(read(&file, 3), (vec![Some("Zoë".into()), None, Some("café".into())], padding == 0));
            }
        }
    }

    #[test]
    fn a_chat_with_no_header_keeps_its_first_row_and_a_huge_line_is_one_malformed_row() {
        let file = format!("{{\"mes\":\"a\"}}\n{{\"mes\":\"{}\"}}\n{{\"mes\":\"b\"}}", "x".repeat(3 << 20));
        assert_eq!(read(file.as_bytes(), 9), (vec![Some("a".into()), None, Some("b".into())], true));
        assert_eq!(read(b"", 9), (vec![], true));
    }
}
