//! Where each value of a YAML text stands and how it is spelled, which serde_yaml does not tell.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::{Span, fault::Fault};
use crate::limits;

/// This parser is stricter about indentation than serde_yaml, so an outline may end before its text does.
pub struct Outline {
    /// The first is the stream, whose children are the documents.
    marks: Vec<Mark>,
}

pub struct Mark {
    pub span: Span,
    /// For a scalar without quotes.
    pub spelling: Option<String>,
    /// Keys and values alternate in a map. An alias is its anchor's mark.
    children: Vec<usize>,
}

impl Outline {
    /// Also refuses, before serde_yaml sees it, what that would take too much time or memory to load.
    pub fn scan(text: &str) -> Result<Self, Fault> {
        let mut marks = vec![Mark { span: Span::START, spelling: None, children: Vec::new() }];
        let mut open = Vec::new();
        let mut anchors = HashMap::new();
        for (count, event) in Parser::new_from_str(text).enumerate() {
            let (event, span) = match event {
                Ok((event, span)) => (event, span_between(span.start, span.end)),
                Err(error) => {
                    let span = span_between(*error.marker(), *error.marker());
                    return check_roughly(text, span).map(|()| Self { marks });
                }
            };
            if marks.len() > limits::VALUES || count > 2 * limits::VALUES {
                return Err(Fault::expansion(span));
            }
            let (parent, index) = (open.last().copied().unwrap_or(0), marks.len());
            let (anchor, spelling) = match event {
                Event::Scalar(text, style, anchor, _) => (anchor, (style == ScalarStyle::Plain).then(|| text.into())),
                Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                    open.push(index);
                    (anchor, None)
                }
                Event::SequenceEnd | Event::MappingEnd => {
                    open.pop();
                    continue;
                }
                Event::Alias(anchor) => {
                    marks[parent].children.push(anchors.get(&anchor).copied().unwrap_or(parent));
                    continue;
                }
                _ => continue,
            };
            if open.len() > limits::NESTING {
                return Err(Fault::nesting(span));
            }
            anchors.insert(anchor, index);
            marks[parent].children.push(index);
            marks.push(Mark { span, spelling, children: Vec::new() });
        }
        Ok(Self { marks })
    }

    pub fn stream(&self) -> Option<&Mark> {
        self.marks.first()
    }

    pub fn child(&self, parent: &Mark, index: usize) -> Option<&Mark> {
        self.marks.get(*parent.children.get(index)?)
    }
}

fn span_between(start: saphyr_parser::Marker, end: saphyr_parser::Marker) -> Span {
    let width = if start.line() == end.line() { end.col().saturating_sub(start.col()) } else { usize::MAX };
    Span { line: start.line(), column: start.col(), width }
}

/// For text whose outline ends early. It goes by signs alone, also those inside strings, so it leaves a wide margin.
fn check_roughly(text: &str, span: Span) -> Result<(), Fault> {
    let block_depth = |line: &str| line.split_whitespace().take_while(|word| matches!(*word, "-" | "?" | ":")).count();
    if text.lines().map(block_depth).chain([bracket_depth(text)]).any(|depth| depth > 8 * limits::NESTING) {
        return Err(Fault::nesting(span));
    }
    let starts_a_value =
        |pair: &&[u8]| matches!(pair, [b',' | b'[' | b'{', _] | [b'-' | b'?' | b':', b' ' | b'\t' | b'\n']);
    if text.as_bytes().windows(2).filter(starts_a_value).count() > limits::VALUES {
        return Err(Fault::expansion(span));
    }
    Ok(())
}

fn bracket_depth(text: &str) -> usize {
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(b"[{".contains(&byte))).saturating_sub(usize::from(b"]}".contains(&byte)));
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}
