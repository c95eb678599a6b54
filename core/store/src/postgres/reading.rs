//! The table as one run of an operation sees it, and the account of what that run has read.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    ops::Bound,
};

use greenroom_domain::ports::{StoreError, StoreResult};

use super::{
    cache::{Cache, Held},
    cursor::Cursor,
    fault::{Fault, Tried},
    line::Line,
};
use crate::txn::{Bytes, Need, Rows, Source};

/// What the database has said of each key during this call. With no `Held`, only that a guess was wrong.
pub type Learned = HashMap<Vec<u8>, Option<Held>>;

#[derive(Default)]
pub struct ReadSet {
    pub points: BTreeMap<Vec<u8>, Held>,
    pub spans: Vec<Span>,
    /// Some of the points did not come from the database during this call.
    pub has_guesses: bool,
}

/// The part of a range that was used, up to but without `end`.
pub struct Span {
    pub start: Vec<u8>,
    pub end: Vec<u8>,
    /// The XOR of its records' versions.
    pub digest: i64,
}

pub struct Reading<'a, 'line> {
    pub table: &'static str,
    pub read: RefCell<ReadSet>,
    line: &'a RefCell<&'line mut Line>,
    learned: RefCell<Learned>,
    /// With one, a key is taken to be as it is there, or else absent.
    guesses: Option<&'a Cache>,
    fault: RefCell<Option<Fault>>,
}

impl<'a, 'line> Reading<'a, 'line> {
    pub fn new(line: &'a RefCell<&'line mut Line>, table: &'static str) -> Self {
        let (read, learned, fault) = Default::default();
        Self { table, read, line, learned, guesses: None, fault }
    }

    pub fn knowing(self, learned: Learned, guesses: Option<&'a Cache>) -> Self {
        Self { learned: learned.into(), guesses, ..self }
    }

    /// After a fault the operation's result means nothing.
    pub fn finish(self) -> Tried<(ReadSet, Learned)> {
        self.fault.into_inner().map_or(Ok((self.read.into_inner(), self.learned.into_inner())), Err)
    }

    pub fn fetch<T>(&self, query: impl FnOnce(&mut Line) -> Tried<T>) -> StoreResult<T> {
        let mut fault = self.fault.borrow_mut();
        if fault.is_none() {
            match query(&mut self.line.borrow_mut()) {
                Ok(answer) => return Ok(answer),
                Err(new) => *fault = Some(new),
            }
        }
        Err(StoreError::Unavailable("a read failed".into()))
    }

    fn look_up(&self, key: &[u8]) -> StoreResult<Held> {
        match (self.learned.borrow().get(key), self.guesses) {
            (Some(Some(held)), _) => return Ok(held.clone()),
            (None, Some(cache)) => {
                self.read.borrow_mut().has_guesses = true;
                return Ok(cache.get(key).unwrap_or_default());
            }
            _ => {}
        }
        let held = self.fetch(|line| {
            let rows = line.query(&format!("SELECT version, value FROM {} WHERE key = $1", self.table), &[&key])?;
            let Some(row) = rows.first() else { return Ok(Held::default()) };
            Ok(Held { version: row.try_get(0)?, value: Some(row.try_get::<_, &[u8]>(1)?.into()) })
        })?;
        self.learned.borrow_mut().insert(key.to_vec(), Some(held.clone()));
        Ok(held)
    }
}

impl Source for Reading<'_, '_> {
    fn get(&self, key: &[u8]) -> StoreResult<Option<Bytes>> {
        if let Some(held) = self.read.borrow().points.get(key) {
            return Ok(held.value.clone());
        }
        let held = self.look_up(key)?;
        self.read.borrow_mut().points.insert(key.to_vec(), held.clone());
        Ok(held.value)
    }

    fn range(&self, from: Bound<Vec<u8>>, to: Bound<Vec<u8>>, need: Need) -> Rows<'_> {
        Box::new(Cursor::new(self, from, to, need))
    }

    /// This is not validated: a message that comes meanwhile is counted by the next step.
    fn messages(&self) -> StoreResult<u64> {
        let sql = "SELECT (messages + (SELECT coalesce(sum(messages), 0) FROM receipts))::bigint FROM fleet";
        self.fetch(|line| Ok(line.row(sql, &[])?.try_get::<_, i64>(0)?.try_into().unwrap_or(0)))
    }
}
