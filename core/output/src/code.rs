//! Tells code from prose, in a stream or a whole text, so that every stage agrees on where code is.
//!
//! Fences follow CommonMark, plus two forms that Discord shows as blocks: an opener that ends a line of prose, and a
//! closer that touches the last line of code. Inline code ends on its own line, so a stray backtick shelters nothing.

use std::ops::Range;

/// How far along a line, in bytes, a backtick's partner is looked for.
const LOOKAHEAD: usize = 1024;
// These three keep a fence small enough to close and reopen within one message.
const LONGEST_FENCE: usize = 200;
const LONGEST_LEAD: usize = 32;
const LONGEST_LANGUAGE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Prose,
    Inline,
    Opener,
    /// Everything between the fences, the info string included.
    Block,
    Closer,
}

/// Reads a text from its start, one piece at a time.
#[derive(Clone, Default)]
pub struct CodeReader {
    fence: Option<Fence>,
    line: Line,
}

#[derive(Clone, Default)]
struct Line {
    /// The indentation and quote marks that it starts with.
    lead: String,
    past_lead: bool,
    last: Option<char>,
    ends_in_word: bool,
    escaping: bool,
    /// It has shown a fence-like run that was only text, so a second is its partner and no closer.
    quotes_a_fence: bool,
}

#[derive(Clone)]
pub struct Fence {
    lead: String,
    run: String,
    language: String,
}

/// The stretches of `text`, in order.
pub struct Layout {
    pub spans: Vec<(Range<usize>, Kind)>,
    /// The block that is still open after the last span.
    pub open: Option<Fence>,
}

impl Layout {
    pub fn of(text: &str) -> Self {
        Self::read(text, true)
    }

    /// Stops at the first place whose meaning depends on what follows `text`.
    pub fn of_start(text: &str) -> Self {
        Self::read(text, false)
    }

    fn read(text: &str, ended: bool) -> Self {
        let mut reader = CodeReader::default();
        let mut spans: Vec<(Range<usize>, Kind)> = Vec::new();
        let mut at = 0;
        while let Some((len, kind)) = reader.take(&text[at..], ended) {
            match spans.last_mut() {
                Some((span, last)) if *last == kind => span.end += len,
                _ => spans.push((at..at + len, kind)),
            }
            at += len;
        }
        Self { spans, open: reader.fence }
    }
}

impl CodeReader {
    pub fn in_block(&self) -> bool {
        self.fence.is_some()
    }

    pub fn at_line_start(&self) -> bool {
        !self.line.past_lead
    }

    /// The length and kind of the piece that starts `rest`, or nothing if it takes more text to tell.
    pub fn take(&mut self, rest: &str, ended: bool) -> Option<(usize, Kind)> {
        let first = rest.chars().next()?;
        let starts_run = matches!(first, '`' | '~') && self.line.last != Some(first);
        let (len, kind) =
            if starts_run { self.read_run(rest, first, ended)? } else { (first.len_utf8(), self.plain()) };
        rest[..len].chars().for_each(|c| self.line.push(c));
        Some((len, kind))
    }

    fn plain(&self) -> Kind {
        if self.in_block() { Kind::Block } else { Kind::Prose }
    }

    fn read_run(&mut self, rest: &str, mark: char, ended: bool) -> Option<(usize, Kind)> {
        let len = rest.chars().take(LONGEST_FENCE + 1).take_while(|c| *c == mark).count();
        let (run, after) = rest.split_at(len);
        let plain = (len, self.plain());
        if len > LONGEST_FENCE || (self.line.escaping && !self.in_block()) {
            return Some(plain);
        }
        if after.is_empty() && !ended {
            return None;
        }
        let (tail, whole) = rest_of_line(after, ended);
        if mark == '`' && !self.in_block() {
            match partner(tail, len) {
                Some(end) if end < tail.len() || whole => return Some((len + end, Kind::Inline)),
                _ if !whole => return None,
                _ => {}
            }
        }
        if len < 3 {
            return Some(plain);
        }
        if !whole {
            return None;
        }
        match &self.fence {
            Some(fence) if self.line.closes(fence, run, tail) => {
                self.fence = None;
                Some((len, Kind::Closer))
            }
            None if self.line.opens(mark, tail) => {
                let language = tail.split_whitespace().next().filter(|word| is_language(word)).unwrap_or_default();
                self.fence = Some(Fence { lead: self.line.lead.clone(), run: run.into(), language: language.into() });
                Some((len, Kind::Opener))
            }
            _ => {
                self.line.quotes_a_fence = true;
                Some(plain)
            }
        }
    }
}

impl Line {
    fn push(&mut self, c: char) {
        if c == '\n' {
            *self = Self::default();
            return;
        }
        self.past_lead |= !matches!(c, ' ' | '\t' | '>') || self.lead.len() > LONGEST_LEAD;
        if !self.past_lead {
            self.lead.push(c);
        }
        if !c.is_whitespace() {
            self.ends_in_word = c.is_alphanumeric();
        }
        self.escaping = c == '\\' && !self.escaping;
        self.last = Some(c);
    }

    fn opens(&self, mark: char, info: &str) -> bool {
        let info = info.trim_end();
        let ends_prose = || is_language(info) || (info.is_empty() && !self.ends_in_word);
        !info.contains(mark) && (!self.past_lead || (mark == '`' && ends_prose()))
    }

    fn closes(&self, fence: &Fence, run: &str, tail: &str) -> bool {
        // A model may end its turn, or its reasoning, on the fence's own line.
        const MARKER_STARTS: [&str; 5] = ["<|", "<｜", "</", "<end_of_turn>", "<eos>"];
        let width = |lead: &str| lead.len() + 3 * lead.matches('\t').count();
        let depth = |lead: &str| lead.matches('>').count();

        let placed = if self.past_lead {
            run.starts_with('`') && !self.quotes_a_fence && self.last.is_some_and(|c| !c.is_whitespace())
        } else {
            width(&self.lead) <= width(&fence.lead) + 3 && depth(&self.lead) <= depth(&fence.lead)
        };
        let tail = tail.trim();
        let ends_line = tail.is_empty() || MARKER_STARTS.iter().any(|start| tail.starts_with(start));
        placed && ends_line && run.starts_with(&fence.run)
    }
}

impl Fence {
    pub fn opener(&self) -> String {
        format!("{}{}{}\n", self.lead, self.run, self.language)
    }

    pub fn closer(&self) -> String {
        format!("\n{}{}", self.lead, self.run)
    }
}

/// The line that starts `text`, as far as it is looked at, and whether all of that has arrived.
fn rest_of_line(text: &str, ended: bool) -> (&str, bool) {
    let seen = &text[..text.floor_char_boundary(LOOKAHEAD)];
    match seen.split_once('\n') {
        Some((line, _)) => (line, true),
        None => (seen, ended || text.len() >= LOOKAHEAD),
    }
}

/// The end of the first run of exactly `len` backticks.
fn partner(line: &str, len: usize) -> Option<usize> {
    let mut end = 0;
    loop {
        let start = end + line[end..].find('`')?;
        end = line.len() - line[start..].trim_start_matches('`').len();
        if end - start == len {
            return Some(end);
        }
    }
}

fn is_language(word: &str) -> bool {
    word.len() <= LONGEST_LANGUAGE
        && word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !word.ends_with(['.', ',', ':'])
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "+#-_.,:/".contains(c))
}
