//! Removes reasoning, template markers and tool syntax from a stream, except within code.

use std::mem;

use super::{
    aside::Asides,
    markers::{Marker, Pair},
    matcher::{self, Found},
    payload::Payload,
};
use crate::code::CodeReader;

#[derive(Clone)]
pub enum Stripped {
    Char(char),
    /// Everything before this was reasoning.
    Restart,
}

#[derive(Clone)]
pub struct Stripper {
    /// Text whose meaning depends on what comes next.
    undecided: String,
    mode: Mode,
    /// The last character read, shown or not, unless a marker came after it.
    previous: Option<char>,
    shown: Shown,
    /// Some reasoning has been marked as such, so the reply did not begin inside it.
    has_reasoned: bool,
    /// A surplus closing tag has passed. It ended more reasoning if text follows, and was noise if none does.
    restart_if_more: bool,
    out: Vec<Stripped>,
    pub asides: Asides,
}

#[derive(Clone, Copy)]
enum Mode {
    Showing,
    /// In reasoning that the model's template opened.
    Reasoning,
    Within(Pair),
    /// In a turn or a channel that is not the answer.
    Elsewhere,
    /// Between a tool's name and its arguments.
    CallHead,
    Arguments(Payload),
    /// The model has answered and gone on to invent the user's next turn.
    Over,
}

#[derive(Clone, Default)]
struct Shown {
    code: CodeReader,
    anything: bool,
    ends_in_space: bool,
    /// Something was removed after it.
    interrupted: bool,
}

impl Stripper {
    pub fn new(starts_in_reasoning: bool) -> Self {
        Self {
            undecided: String::new(),
            mode: if starts_in_reasoning { Mode::Reasoning } else { Mode::Showing },
            previous: None,
            shown: Shown::default(),
            has_reasoned: starts_in_reasoning,
            restart_if_more: false,
            out: Vec::new(),
            asides: Asides::default(),
        }
    }

    pub fn push(&mut self, raw: &str, ended: bool) -> Vec<Stripped> {
        let text = mem::take(&mut self.undecided) + raw;
        let mut rest = text.as_str();
        while let Some(len) = self.step(rest, ended) {
            rest = &rest[len..];
        }
        self.undecided = rest.to_owned();
        mem::take(&mut self.out)
    }

    /// How much of `rest` was dealt with, or nothing if it takes more text. Zero comes with a change of mode.
    fn step(&mut self, rest: &str, ended: bool) -> Option<usize> {
        let first = rest.chars().next()?;
        let literal = match self.mode {
            Mode::Showing => self.shown.code.in_block(),
            Mode::Arguments(payload) => payload.in_string(),
            _ => false,
        };
        match if literal { Found::Nothing } else { matcher::find(rest, ended) } {
            Found::Undecided => return None,
            Found::Marker(marker, len) if self.counts_here(marker, rest) => {
                self.mode = self.mode_after(marker, &rest[..len]);
                self.previous = None;
                self.shown.interrupted = true;
                return Some(len);
            }
            _ => {}
        }
        let len = match self.mode {
            Mode::Showing => self.show(rest, ended)?,
            Mode::CallHead => self.skip_call_head(rest, first, ended)?,
            Mode::Arguments(payload) => {
                self.mode = payload.after(first).map_or(Mode::Showing, Mode::Arguments);
                first.len_utf8()
            }
            Mode::Within(Pair::Kept { .. }) => {
                self.asides.push(first);
                first.len_utf8()
            }
            _ => first.len_utf8(),
        };
        self.previous = rest[..len].chars().next_back();
        Some(len)
    }

    fn counts_here(&self, marker: Marker, text: &str) -> bool {
        let showing = matches!(self.mode, Mode::Showing);
        match marker {
            Marker::QuotedClose => !showing && self.previous.is_some_and(|c| c.is_whitespace() || c == '('),
            Marker::BareAside => showing && !self.shown.anything && !self.has_reasoned,
            Marker::BareCall => showing && self.shown.code.at_line_start(),
            // There, it is part of a link's query.
            Marker::Call if text.starts_with("to=") => self.previous != Some('&'),
            _ => true,
        }
    }

    fn mode_after(&mut self, marker: Marker, text: &str) -> Mode {
        use Marker::*;
        let ends_reasoning = matches!(marker, Close(Pair::Reasoning(_)) | Answer);
        let mode = match (self.mode, marker) {
            (Mode::Over, _) => Mode::Over,
            (Mode::Reasoning, _) if ends_reasoning => Mode::Showing,
            (Mode::Within(Pair::Kept { .. }), Close(Pair::Kept { .. })) => {
                self.asides.close();
                Mode::Showing
            }
            // The tag was only mentioned, in reasoning that nothing had opened.
            (Mode::Within(Pair::Kept { .. }), _) if ends_reasoning && !self.has_reasoned => {
                self.restart();
                Mode::Showing
            }
            (Mode::Within(Pair::Kept { .. }), _) => {
                self.asides.spoil();
                self.has_reasoned |= matches!(marker, Open(Pair::Reasoning(_)));
                return self.mode;
            }
            (Mode::Within(open), Close(pair)) if open == pair => Mode::Showing,
            (Mode::Elsewhere | Mode::CallHead | Mode::Arguments(_), Answer | OwnTurn | EndOfTurn) => Mode::Showing,
            (Mode::Reasoning | Mode::Within(_) | Mode::Elsewhere | Mode::Arguments(_), _) => return self.mode,

            (_, Open(pair @ Pair::Kept { is_profile })) => {
                self.asides.open(is_profile);
                Mode::Within(pair)
            }
            (_, Open(pair)) => Mode::Within(pair),
            (_, UserTurn) if self.shown.anything => Mode::Over,
            (_, Aside | BareAside | UserTurn | OtherTurn) => Mode::Elsewhere,
            (_, Call) => Mode::CallHead,
            (_, BareCall) => {
                text.chars().try_fold(Payload::default(), Payload::after).map_or(Mode::Showing, Mode::Arguments)
            }
            _ if ends_reasoning && !self.has_reasoned => {
                self.restart();
                Mode::Showing
            }
            (_, Close(Pair::Reasoning(_))) => {
                self.restart_if_more = true;
                Mode::Showing
            }
            (mode, _) => mode,
        };
        self.has_reasoned |= ends_reasoning || matches!(marker, Aside | BareAside);
        mode
    }

    fn show(&mut self, rest: &str, ended: bool) -> Option<usize> {
        if self.restart_if_more && !rest.starts_with(char::is_whitespace) {
            self.restart();
        }
        // What was removed stood between two spaces, and one is enough.
        if self.shown.interrupted && self.shown.ends_in_space && rest.starts_with(' ') {
            return Some(1);
        }
        let (len, _) = self.shown.code.take(rest, ended)?;
        let piece = &rest[..len];
        self.shown.anything |= !piece.trim().is_empty();
        self.shown.ends_in_space = piece.ends_with(' ');
        self.shown.interrupted = false;
        self.out.extend(piece.chars().map(Stripped::Char));
        Some(len)
    }

    fn skip_call_head(&mut self, rest: &str, first: char, ended: bool) -> Option<usize> {
        const CONTENT_TYPES: [&str; 2] = ["json", "code"];
        if first.is_whitespace() {
            return Some(first.len_utf8());
        }
        if let Some(word) = CONTENT_TYPES.iter().find(|word| rest.starts_with(**word)) {
            return Some(word.len());
        }
        if !ended && CONTENT_TYPES.iter().any(|word| word.starts_with(rest)) {
            return None;
        }
        self.mode = if matches!(first, '{' | '[' | '(') { Mode::Arguments(Payload::default()) } else { Mode::Showing };
        Some(0)
    }

    fn restart(&mut self) {
        self.shown = Shown::default();
        self.asides = Asides::default();
        self.restart_if_more = false;
        self.out.push(Stripped::Restart);
    }
}
