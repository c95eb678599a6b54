//! Writes a snapshot of the store as JSON Lines.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    sync::Arc,
};

use greenroom_domain::ports::{StoreError, StoreResult};
use serde::Serialize;

use super::{
    kinds::{self, Kind},
    lines::*,
};
use crate::{
    ops::owner::FORMAT,
    txn::{self, KEPT, Page},
};

pub struct Output {
    file: BufWriter<Arc<File>>,
    totals: Totals,
}

impl Output {
    pub fn begin(file: Arc<File>) -> StoreResult<Self> {
        let mut output = Self { file: BufWriter::new(file), totals: Totals::default() };
        output.line(&Header { greenroom: EXPORT.into(), format: FORMAT, release: env!("CARGO_PKG_VERSION").into() })?;
        output.file.flush().map(|()| output).map_err(unwritable)
    }

    pub fn add(&mut self, page: Page) -> StoreResult<()> {
        for (key, value) in page.iter().filter(|(key, _)| !kinds::is_local(key)) {
            let kind = Kind::of(key);
            let (key, (time, json)) = (kind.spell(key), txn::split(value));
            let value = serde_json::from_slice(json)
                .map_err(|_| StoreError::Damaged(format!("the {} record {key} is unreadable", kind.name())))?;
            let line = self.line(&Record { kind: kind.name(), key, time: (time != KEPT).then_some(time), value })?;
            self.totals.add(&line);
        }
        self.file.flush().map_err(unwritable)
    }

    pub fn finish(mut self) -> StoreResult<u64> {
        let records = self.totals.records;
        self.line(&Trailer { greenroom: END.into(), records, sha256: Some(self.totals.sha256()) })?;
        self.file.flush().map(|()| records).map_err(unwritable)
    }

    fn line(&mut self, content: &impl Serialize) -> StoreResult<Vec<u8>> {
        let line = serde_json::to_vec(content).map_err(|error| unwritable(error.into()))?;
        self.file.write_all(&line).and_then(|()| self.file.write_all(b"\n")).map(|()| line).map_err(unwritable)
    }
}

/// The store itself is well.
fn unwritable(error: io::Error) -> StoreError {
    StoreError::Refused(format!("the export cannot be written: {error}"))
}
