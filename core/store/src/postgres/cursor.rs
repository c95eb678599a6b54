//! A range of records, fetched a page at a time from either end.

use std::{collections::VecDeque, ops::Bound};

use greenroom_domain::ports::StoreResult;

use super::{
    fault::Tried,
    line::Line,
    reading::{Reading, Span},
};
use crate::txn::{Bytes, Need, PAGE_BYTES, PAGE_RECORDS, is_full_page};

/// Every key begins with an ASCII letter or sign.
pub const PAST_ALL_KEYS: &[u8] = &[u8::MAX];

pub struct Stored {
    pub key: Bytes,
    pub value: Bytes,
    version: i64,
}

/// The keys from `start` up to but without `end`.
pub struct Stretch {
    pub start: Vec<u8>,
    pub end: Vec<u8>,
}

pub struct Cursor<'r, 'a, 'line> {
    reading: &'r Reading<'a, 'line>,
    need: Need,
    unread: Stretch,
    page: VecDeque<Stored>,
    is_last_page: bool,
    /// Whether it is going backwards, and which span of the read set it is adding to.
    going: Option<(bool, usize)>,
}

impl<'r, 'a, 'line> Cursor<'r, 'a, 'line> {
    pub fn new(reading: &'r Reading<'a, 'line>, from: Bound<Vec<u8>>, to: Bound<Vec<u8>>, need: Need) -> Self {
        let start = match from {
            Bound::Included(key) => key,
            Bound::Excluded(key) => just_after(&key),
            Bound::Unbounded => Vec::new(),
        };
        let end = match to {
            Bound::Included(key) => just_after(&key),
            Bound::Excluded(key) => key,
            Bound::Unbounded => PAST_ALL_KEYS.to_vec(),
        };
        Self { reading, need, unread: Stretch { start, end }, page: VecDeque::new(), is_last_page: false, going: None }
    }

    fn step(&mut self, backwards: bool) -> StoreResult<Option<(Bytes, Bytes)>> {
        let span = self.face(backwards);
        if self.page.is_empty() && !self.is_last_page {
            let fetch = |line: &mut Line| self.unread.page(line, self.reading.table, self.need, backwards);
            (self.page, self.is_last_page) = self.reading.fetch(fetch)?;
        }
        let (next, Stretch { start, end }) = (self.page.pop_front(), &mut self.unread);
        let span = &mut self.reading.read.borrow_mut().spans[span];
        if backwards {
            *end = next.as_ref().map_or_else(|| start.clone(), |next| next.key.to_vec());
            span.start.clone_from(end);
        } else {
            *start = next.as_ref().map_or_else(|| end.clone(), |next| just_after(&next.key));
            span.end.clone_from(start);
        }
        span.digest ^= next.as_ref().map_or(0, |next| next.version);
        Ok(next.map(|next| (next.key, next.value)))
    }

    /// Returns the span, which is a new one at each turn.
    fn face(&mut self, backwards: bool) -> usize {
        if let Some((_, span)) = self.going.filter(|(was, _)| *was == backwards) {
            return span;
        }
        let edge = if backwards { &self.unread.end } else { &self.unread.start };
        let spans = &mut self.reading.read.borrow_mut().spans;
        spans.push(Span { start: edge.clone(), end: edge.clone(), digest: 0 });
        (self.page, self.is_last_page, self.going) = (VecDeque::new(), false, Some((backwards, spans.len() - 1)));
        spans.len() - 1
    }
}

impl Iterator for Cursor<'_, '_, '_> {
    type Item = StoreResult<(Bytes, Bytes)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.step(false).transpose()
    }
}

impl DoubleEndedIterator for Cursor<'_, '_, '_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.step(true).transpose()
    }
}

impl Stretch {
    /// With whether it is the last.
    pub fn page(&self, line: &mut Line, table: &str, need: Need, backwards: bool) -> Tried<(VecDeque<Stored>, bool)> {
        let order = if backwards { "key DESC" } else { "key" };
        let value = if need == Need::Keys { "''::bytea" } else { "value" };
        let most = if need == Need::OneEntry { 1 } else { PAGE_RECORDS };
        let sql = format!(
            "SELECT key, value, version FROM (
                SELECT key, {value} AS value, version,
                    sum(octet_length({value})) OVER (ORDER BY {order} ROWS UNBOUNDED PRECEDING) AS bytes
                FROM {table} WHERE key >= $1 AND key < $2 ORDER BY {order} LIMIT {most}
            ) AS page WHERE bytes - octet_length(value) < {PAGE_BYTES} ORDER BY {order}"
        );
        let mut page = VecDeque::new();
        for row in line.query(&sql, &[&self.start, &self.end])? {
            let bytes = |column: usize| row.try_get::<_, &[u8]>(column).map(Bytes::from);
            page.push_back(Stored { key: bytes(0)?, value: bytes(1)?, version: row.try_get(2)? });
        }
        let is_full = page.len() == most || is_full_page(page.len(), page.iter().map(|it| it.value.len()).sum());
        Ok((page, !is_full))
    }
}

pub fn just_after(key: &[u8]) -> Vec<u8> {
    [key, &[0]].concat()
}
