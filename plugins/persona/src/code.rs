//! Finds the code in Markdown, in text that may still be growing.

use std::ops::Range;

pub struct Code {
    /// In order, each with its backticks. A fence that is never closed runs to the end.
    spans: Vec<Range<usize>>,
    /// Backticks on the last line that more text may yet close.
    pub undecided: Option<usize>,
}

impl Code {
    pub fn find(text: &str) -> Self {
        let mut code = Self { spans: Vec::new(), undecided: None };
        let mut at = 0;
        while let Some(offset) = text[at..].find(['`', '~']) {
            let start = at + offset;
            let (before, from) = text.split_at(start);
            let opener = run(from);
            at = start + opener.len();
            let rest = &text[at..];
            let is_tilde = opener.starts_with('~');
            let begins_line = || before.trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n');
            let length = if before.ends_with('\\') || is_tilde && (opener.len() < 3 || !begins_line()) {
                None
            } else if opener.len() >= 3 {
                Some(fence_end(rest, opener).unwrap_or(rest.len()))
            } else {
                let end = span_end(rest, opener);
                if end.is_none() && !rest.contains('\n') {
                    code.undecided.get_or_insert(start);
                }
                end
            };
            if let Some(length) = length {
                at += length;
                code.spans.push(start..at);
            }
        }
        code
    }

    pub fn contains(&self, at: usize) -> bool {
        self.spans.get(self.spans.partition_point(|span| span.end <= at)).is_some_and(|span| span.start <= at)
    }
}

/// The run of one character that starts `text`.
fn run(text: &str) -> &str {
    let first = text.chars().next();
    &text[..text.find(|c| Some(c) != first).unwrap_or(text.len())]
}

/// The end of the first run that begins with `opener` and that `closes` accepts, given the run and what follows it.
fn closing_run(text: &str, opener: &str, closes: impl Fn(&str, &str) -> bool) -> Option<usize> {
    let mut at = 0;
    loop {
        at += text[at..].find(opener)?;
        let found = run(&text[at..]);
        at += found.len();
        if closes(found, &text[at..]) {
            return Some(at);
        }
    }
}

/// Discord closes a fence in mid-line too. A run that opens a nested block, or sits in a string, does not close it.
fn fence_end(text: &str, opener: &str) -> Option<usize> {
    closing_run(text, opener, |_, after| !after.starts_with(|c: char| c.is_alphanumeric() || c == '"' || c == '\''))
}

fn span_end(text: &str, opener: &str) -> Option<usize> {
    closing_run(text.split('\n').next()?, opener, |found, _| found == opener)
}
