//! Reads an export a page at a time, and checks every line.

use std::{
    fmt::Display,
    fs::File,
    io::{BufRead, BufReader, Read, Seek},
    sync::Arc,
};

use greenroom_domain::ports::{StoreError, StoreResult};

use super::{
    kinds::{self, Kind},
    lines::*,
};
use crate::{
    ops::owner,
    txn::{self, KEPT},
};

const LONGEST_LINE: usize = 8 << 20;
const LONGEST_KEY: usize = 4096;
/// The parser's messages can quote a whole value.
const LONGEST_PROBLEM: usize = 300;
const BOM: &[u8] = "\u{feff}".as_bytes();

pub type Records = Vec<(Vec<u8>, Option<Vec<u8>>)>;

pub struct Input {
    file: BufReader<Arc<File>>,
    line_number: u64,
    last_key: Vec<u8>,
    pub totals: Totals,
    pub is_finished: bool,
}

impl Input {
    pub fn begin(mut file: Arc<File>) -> StoreResult<Self> {
        // A pipe cannot be rewound, and need not be.
        let _ = file.rewind();
        let (line_number, last_key, totals, is_finished) = Default::default();
        let mut input = Self { file: BufReader::new(file), line_number, last_key, totals, is_finished };
        let line = input.next_line()?.ok_or_else(|| input.refusal("the file is empty"))?;
        let header = serde_json::from_slice::<Header>(&line).ok().filter(|header| header.greenroom == EXPORT);
        let header = header.ok_or_else(|| input.refusal("this is not a file that `greenroom export` wrote"))?;
        let name = format!("the export, from release {:.40},", header.release);
        owner::accept_format(header.format, &name).map_err(|error| input.refusal(error))?;
        Ok(input)
    }

    pub fn next_page(&mut self) -> StoreResult<Records> {
        let (mut page, mut bytes) = (Records::new(), 0);
        while !self.is_finished && !txn::is_full_page(page.len(), bytes) {
            let line =
                self.next_line()?.ok_or_else(|| self.refusal("the file is cut short: its last line is missing"))?;
            match serde_json::from_slice::<Record>(&line) {
                Ok(record) => {
                    let key = self.key_of(&record).map_err(|problem| self.refusal(problem))?;
                    page.push((key, Some(txn::encode(record.value, record.time.unwrap_or(KEPT))?)));
                    self.totals.add(&line);
                    bytes += line.len();
                }
                Err(error) => match serde_json::from_slice::<Trailer>(&line) {
                    Ok(trailer) if trailer.greenroom == END => self.finish(trailer)?,
                    _ if error.is_eof() => return Err(self.refusal("the line is cut short")),
                    _ => return Err(self.refusal(format!("not a record: {}", without_position(&error)))),
                },
            }
        }
        Ok(page)
    }

    /// Checks the record as well.
    fn key_of(&mut self, record: &Record) -> Result<Vec<u8>, String> {
        let name = &record.kind;
        let kind = Kind::named(name).ok_or_else(|| format!("`{name}` is not a kind of record"))?;
        let key = kind.parse(&record.key).filter(|key| key.len() <= LONGEST_KEY && !kinds::is_local(key));
        let key = key.ok_or_else(|| format!("not a key of a `{name}` record: `{}`", record.key))?;
        if key <= self.last_key {
            return Err("the record is repeated or out of order".into());
        }
        kind.check(&key, record.value.get())
            .map_err(|error| format!("not a valid `{name}` record: {}", without_position(&error)))?;
        self.last_key.clone_from(&key);
        Ok(key)
    }

    fn finish(&mut self, trailer: Trailer) -> StoreResult<()> {
        let (stated, found) = (trailer.records, self.totals.records);
        if stated != found {
            return Err(self.refusal(format!("the file should hold {stated} records, and holds {found}")));
        }
        if trailer.sha256.is_some_and(|stated| stated != self.totals.sha256()) {
            return Err(self.refusal("the records do not match `sha256`; if you edited them, take that field out"));
        }
        self.is_finished = true;
        self.next_line()?.map_or(Ok(()), |_| Err(self.refusal("there is more after the export's last line")))
    }

    /// The next line that is not blank, without its ending.
    fn next_line(&mut self) -> StoreResult<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            line.clear();
            self.line_number += 1;
            match (&mut self.file).take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line) {
                Err(error) => return Err(self.refusal(format!("the file cannot be read: {error}"))),
                Ok(0) => return Ok(None),
                Ok(length) if length > LONGEST_LINE => {
                    return Err(self.refusal(format!("the line is longer than {} MiB", LONGEST_LINE >> 20)));
                }
                Ok(_) => {}
            }
            let content = line.strip_prefix(BOM).unwrap_or(&line).trim_ascii();
            if !content.is_empty() {
                return Ok(Some(content.to_vec()));
            }
        }
    }

    fn refusal(&self, problem: impl Display) -> StoreError {
        let problem: String = problem.to_string().chars().filter(|c| !c.is_control()).take(LONGEST_PROBLEM).collect();
        StoreError::Refused(format!("line {}: {problem}. Nothing was restored", self.line_number))
    }
}

/// The parser sees one line at a time, so its own count would mislead.
fn without_position(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(text.as_str(), |(problem, _)| problem).into()
}
