//! What a model marks in its reply to be remembered.

use std::mem;

use greenroom_domain::HistoryText;

const MOST_ASIDES: usize = 8;
/// In bytes. A longer one is dropped whole, since half a secret would not be recognised.
const LONGEST_ASIDE: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aside {
    pub text: HistoryText,
    /// It is about the person being answered.
    pub is_profile: bool,
}

impl super::Cleaner {
    /// Those that were closed, each masked and on one line. Call it after the last `push`.
    pub fn take_asides(&mut self) -> Vec<Aside> {
        // A closing tag at the very end is still held back, and releasing the rest is for `finish`.
        let mut ended = self.stripper.clone();
        ended.push("", true);
        self.stripper.asides = Asides::default();
        let redactor = self.mask.redactor();
        let aside = |(text, is_profile): (String, bool)| {
            let line = redactor.mask(&text).split_whitespace().collect::<Vec<_>>().join(" ");
            Aside { text: redactor.history_text(&line), is_profile }
        };
        ended.asides.closed.into_iter().map(aside).collect()
    }
}

#[derive(Clone, Default)]
pub struct Asides {
    open: Option<(String, bool)>,
    closed: Vec<(String, bool)>,
}

impl Asides {
    pub fn open(&mut self, is_profile: bool) {
        self.open = (self.closed.len() < MOST_ASIDES).then(|| (String::new(), is_profile));
    }

    pub fn push(&mut self, c: char) {
        self.open.take_if(|(text, _)| {
            text.push(c);
            text.len() > LONGEST_ASIDE
        });
    }

    /// Other markup in it may be reasoning, which must not be kept.
    pub fn spoil(&mut self) {
        self.open = None;
    }

    pub fn close(&mut self) {
        self.closed.extend(mem::take(&mut self.open).filter(|(text, _)| !crate::text::is_blank(text)));
    }
}
