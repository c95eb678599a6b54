//! Cuts clean text into segments at the ends of lines and sentences, and drops the whitespace around the whole.

use std::mem;

use unicode_segmentation::UnicodeSegmentation;

use crate::text::{is_invisible, sentence_ends};

/// From this many bytes on, a segment ends at the next space or comma.
const LONG: usize = 240;
/// At this many, it ends even within a word.
const LONGEST: usize = 512;
/// Whitespace beyond this many bytes in a row is a model stuck in a loop, and is dropped.
const LONGEST_GAP: usize = 256;

#[derive(Default)]
pub struct Segmenter {
    text: String,
    /// The whitespace since the end of `text`.
    gap: String,
    begun: bool,
}

impl Segmenter {
    /// The segment that ends before `c`, if one does.
    pub fn push(&mut self, c: char) -> Option<String> {
        self.begun |= !is_invisible(c);
        if !self.begun {
            return None;
        }
        let segment = self.end_before(c).map(|end| self.text.drain(..end).collect());
        if !c.is_whitespace() {
            self.text.extend(self.gap.drain(..).chain([c]));
        } else if self.gap.len() < LONGEST_GAP || (c == '\n' && !self.gap.contains('\n')) {
            self.gap.push(c);
        }
        segment
    }

    pub fn flush(&mut self) -> Option<String> {
        Some(mem::take(&mut self.text)).filter(|text| !text.is_empty())
    }

    fn end_before(&self, next: char) -> Option<usize> {
        let text = &self.text;
        let pauses = next.is_whitespace() || text.ends_with(['，', '、', '；']);
        if text.is_empty() {
            None
        } else if next == '\n' || (self.gap.is_empty() && sentence_ends(text, next)) || (text.len() >= LONG && pauses) {
            Some(text.len())
        } else if text.len() >= LONGEST {
            // `next` may belong to the last grapheme, so that stays behind, unless it is all there is.
            let last = text.grapheme_indices(true).next_back().map(|(at, _)| at);
            Some(last.filter(|at| !text[..*at].trim().is_empty()).unwrap_or(text.len()))
        } else {
            None
        }
    }
}
