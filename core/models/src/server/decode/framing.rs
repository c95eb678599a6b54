//! Cuts a response body into frames. It is fed a byte at a time, so where the network cut the body cannot matter.
//! General SSE parsers drop the `error:` lines and bare JSON that some servers send.

use std::mem;

use serde::de::IgnoredAny;

use super::failure::Failure;

pub const MAX_FRAME_BYTES: usize = 4 * 1024 * 1024;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) enum Frame {
    /// The data of an event.
    Data(String),
    /// The data of an event that is marked as an error.
    Error(String),
    /// A body that is one JSON document rather than a stream.
    Document(String),
}

#[derive(Default)]
pub(super) struct Framer {
    shape: Option<Shape>,
    line: Vec<u8>,
    after_carriage_return: bool,
    /// The data lines of an event that has not ended.
    data: String,
    event_is_error: bool,
    saw_event: bool,
}

#[derive(Clone, Copy)]
enum Shape {
    Events,
    Document,
}

impl Framer {
    pub(super) fn push(&mut self, byte: u8) -> Result<Option<Frame>, Failure> {
        // The first visible byte decides, since servers and proxies mislabel their content types.
        let shape = match (self.shape, byte) {
            (Some(shape), _) => shape,
            (None, _) if byte.is_ascii_whitespace() || BYTE_ORDER_MARK.contains(&byte) => return Ok(None),
            (None, b'<') => return Err(Failure::WebPage),
            (None, b'{' | b'[') => *self.shape.insert(Shape::Document),
            (None, _) => *self.shape.insert(Shape::Events),
        };
        let after_carriage_return = mem::replace(&mut self.after_carriage_return, byte == b'\r');
        match (shape, byte) {
            (Shape::Events, b'\n') if after_carriage_return => Ok(None),
            (Shape::Events, b'\n' | b'\r') => Ok(self.end_line()),
            _ if self.line.len() + self.data.len() >= MAX_FRAME_BYTES => Err(Failure::Oversized),
            _ => {
                self.line.push(byte);
                Ok(None)
            }
        }
    }

    /// What is left when the body ends.
    pub(super) fn close(&mut self) -> Result<Option<Frame>, Failure> {
        match self.shape {
            Some(Shape::Document) => Ok(Some(Frame::Document(self.take_line()))),
            Some(Shape::Events) => {
                let last = self.end_line().or_else(|| self.end_event());
                if self.saw_event { Ok(last) } else { Err(Failure::NotChat) }
            }
            None => Ok(None),
        }
    }

    fn end_line(&mut self) -> Option<Frame> {
        let line = self.take_line();
        if line.is_empty() {
            return self.end_event();
        }
        let (field, value) =
            if line.starts_with('{') { ("data", &*line) } else { line.split_once(':').unwrap_or((&line, "")) };
        let value = value.trim();
        self.saw_event |= matches!(field, "data" | "error" | "event" | "");
        match field {
            "error" => return Some(Frame::Error(value.into())),
            "event" => self.event_is_error = value == "error",
            "data" if !value.is_empty() => {
                let is_first = self.data.is_empty();
                self.data.push_str(value);
                self.data.push('\n');
                // Not every server ends an event with a blank line.
                if is_first && (value == "[DONE]" || serde_json::from_str::<IgnoredAny>(value).is_ok()) {
                    return self.end_event();
                }
            }
            _ => {}
        }
        None
    }

    fn end_event(&mut self) -> Option<Frame> {
        let data = mem::take(&mut self.data);
        if mem::take(&mut self.event_is_error) {
            return Some(Frame::Error(data));
        }
        (!data.is_empty()).then_some(Frame::Data(data))
    }

    fn take_line(&mut self) -> String {
        String::from_utf8_lossy(&mem::take(&mut self.line)).into_owned()
    }
}
