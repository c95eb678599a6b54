//! Finds where the calls begin in a stream of text. It reads markers and code as cleanup does, so the two agree.
//!
//! What comes before passes at once. The rest is held to the end, and is dropped if it begins with calls: a model
//! that goes on writing has not seen their results.

use std::mem;

use greenroom_domain::ports::{ToolCall, ToolDescription};
use greenroom_output::{CodeReader, Found, Marker, Pair, find_marker};

use super::parse::{self, SPACED_OPENER};

/// Each costs a reading of all that follows it.
const MOST_FALSE_STARTS: usize = 16;

pub(super) struct Scanner {
    tools: Vec<ToolDescription>,
    held: String,
    place: Place,
    code: CodeReader,
    has_reasoned: bool,
    previous: Option<char>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Prose,
    /// In reasoning that the model's template opened.
    Reasoning,
    Within(Pair),
    /// Just after the start of a Harmony channel, where a tool may be named.
    ChannelHead,
    /// In a turn or a channel that is not the answer.
    Elsewhere,
    /// The model is inventing the user's next turn.
    Over,
    /// `held` begins with what may be a call, whose opening marker is this long.
    AtCall(usize),
}

impl Scanner {
    pub(super) fn new(tools: Vec<ToolDescription>, starts_in_reasoning: bool) -> Self {
        let place = if starts_in_reasoning { Place::Reasoning } else { Place::Prose };
        let (held, code, previous) = Default::default();
        Self { tools, held, place, code, has_reasoned: starts_in_reasoning, previous }
    }

    /// Returns the text that can be no part of a call.
    pub(super) fn push(&mut self, text: &str) -> String {
        self.held.push_str(text);
        self.pass(false)
    }

    pub(super) fn held(&self) -> usize {
        self.held.len()
    }

    pub(super) fn finish(mut self) -> (String, Vec<ToolCall>) {
        let mut passed = self.pass(true);
        for _ in 0..MOST_FALSE_STARTS {
            let Place::AtCall(opener) = self.place else { break };
            let (calls, after) = parse::calls(&self.held, &self.tools);
            // Only now does it show that the reply began in reasoning, where the calls were only thought of.
            if let Some(end) = end_of_reasoning(after).filter(|_| !self.has_reasoned && !calls.is_empty()) {
                self.held = after[end..].into();
            } else if calls.is_empty() {
                passed.extend(self.held.drain(..opener));
            } else {
                return (passed, calls);
            }
            self.place = Place::Prose;
            passed += &self.pass(true);
        }
        (passed + &self.held, Vec::new())
    }

    fn pass(&mut self, ended: bool) -> String {
        let (mut held, mut passed) = (mem::take(&mut self.held), 0);
        while let Some(len) = self.step(&held[passed..], ended) {
            passed += len;
            self.previous = held[..passed].chars().next_back();
        }
        let text = held.drain(..passed).collect();
        self.held = held;
        text
    }

    /// How much of `rest` may pass, or nothing if it takes more text to tell.
    fn step(&mut self, rest: &str, ended: bool) -> Option<usize> {
        let first = rest.chars().next().filter(|_| !matches!(self.place, Place::AtCall(_)))?;
        let is_prose = self.place == Place::Prose;
        if !(is_prose && self.code.in_block()) {
            if is_prose && rest.starts_with(SPACED_OPENER) {
                self.place = Place::AtCall(SPACED_OPENER.len());
                return None;
            }
            match find_marker(rest, ended) {
                Found::Undecided => return None,
                _ if is_prose && !ended && SPACED_OPENER.starts_with(rest) => return None,
                Found::Marker(marker, len) if self.counts_here(marker, rest) => {
                    self.place = self.place_after(marker, &rest[..len]);
                    return (!matches!(self.place, Place::AtCall(_))).then_some(len);
                }
                _ => {}
            }
        }
        if self.place == Place::ChannelHead && first != ' ' {
            self.place = Place::Elsewhere;
        }
        if is_prose { Some(self.code.take(rest, ended)?.0) } else { Some(first.len_utf8()) }
    }

    fn counts_here(&self, marker: Marker, text: &str) -> bool {
        match marker {
            Marker::QuotedClose => self.place != Place::Prose,
            Marker::BareAside => self.previous.is_none(),
            Marker::BareCall => self.code.at_line_start(),
            // There, it is part of a link's query.
            Marker::Call if text.starts_with("to=") => !matches!(self.previous, Some('&' | '?')),
            _ => true,
        }
    }

    fn place_after(&mut self, marker: Marker, text: &str) -> Place {
        use Marker::*;
        let ends_reasoning = matches!(marker, Close(Pair::Reasoning(_)) | Answer);
        self.has_reasoned |= ends_reasoning;
        match (self.place, marker) {
            (Place::Reasoning, _) if ends_reasoning => Place::Prose,
            (Place::Within(Pair::Kept { .. }), Close(Pair::Kept { .. })) => Place::Prose,
            (Place::Within(open), Close(pair)) if open == pair => Place::Prose,
            (Place::Over | Place::Within(_), _) => self.place,
            (Place::Prose | Place::ChannelHead, Call) => Place::AtCall(text.len()),
            (_, Aside) => Place::ChannelHead,
            (Place::Reasoning, _) => Place::Reasoning,
            (_, Answer | OwnTurn | EndOfTurn) => Place::Prose,
            (Place::Elsewhere | Place::ChannelHead, _) => Place::Elsewhere,
            (_, BareCall) => Place::AtCall(text.len()),
            (_, OtherTurn) if text == "<|python_tag|>" => Place::AtCall(text.len()),
            (_, Open(Pair::Machinery(_))) if parse::opens_calls(text) => Place::AtCall(text.len()),
            (_, Open(pair)) => Place::Within(pair),
            (_, UserTurn) => Place::Over,
            (_, BareAside | OtherTurn) => Place::Elsewhere,
            _ => self.place,
        }
    }
}

/// Where reasoning closes that `text` has not opened.
fn end_of_reasoning(text: &str) -> Option<usize> {
    let found = text.char_indices().find_map(|(at, _)| match find_marker(&text[at..], true) {
        Found::Marker(Marker::Open(Pair::Reasoning(_)), _) => Some(None),
        Found::Marker(Marker::Close(Pair::Reasoning(_)), _) => Some(Some(at)),
        _ => None,
    });
    found.flatten()
}
