//! Turns the bytes of a successful response into model events. No I/O: bytes in, events out.
//!
//! The fuzz targets compile this folder alone, so it must use nothing else of the crate.

mod anthropic;
mod calls;
mod failure;
mod framing;
mod openai;
#[cfg(test)]
mod tests;

use std::mem;

use greenroom_domain::{RawOutput, ports::ModelEvent};
use serde_json::Value;

use self::{
    calls::Calls,
    framing::{Frame, Framer},
};
pub use self::{failure::Failure, framing::MAX_FRAME_BYTES};

pub type Decoded = Result<ModelEvent, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    OpenAi,
    Anthropic,
}

pub struct Decoder {
    dialect: Dialect,
    framer: Framer,
    reply: Reply,
}

/// What is known of the reply so far. Each dialect's reader writes to it.
#[derive(Default)]
struct Reply {
    events: Vec<Decoded>,
    stop: Option<Stop>,
    /// Held to the end, because the fragments of several may alternate.
    calls: Calls,
    /// Fresh, written to the cache, and read from the cache. Held to the end, because counts are running totals.
    prompt_tokens: [Option<u64>; 3],
    reply_tokens: Option<u64>,
    has_text: bool,
    is_over: bool,
}

/// Why the model stopped writing.
#[derive(Clone, Copy)]
enum Stop {
    Finished,
    MaxTokens,
    WindowFull,
}

impl Decoder {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, framer: Framer::default(), reply: Reply::default() }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Vec<Decoded> {
        for &byte in bytes {
            if self.is_over() {
                break;
            }
            let frame = self.framer.push(byte);
            if let Err(failure) = frame.and_then(|frame| self.read(frame)) {
                self.reply.end(Some(failure));
            }
        }
        mem::take(&mut self.reply.events)
    }

    /// The body ended, or the connection did.
    pub fn close(&mut self) -> Vec<Decoded> {
        if !self.is_over() {
            let frame = self.framer.close();
            match frame.and_then(|frame| self.read(frame)) {
                // A last frame that makes no sense was cut short.
                Ok(()) | Err(Failure::Garbled(_)) if self.has_whole_reply() => self.reply.end(None),
                Ok(()) | Err(Failure::Garbled(_)) => self.reply.end(Some(self.reply.cut_off())),
                Err(failure) => self.reply.end(Some(failure)),
            }
        }
        mem::take(&mut self.reply.events)
    }

    /// The model has finished, though its usage may follow.
    pub fn has_whole_reply(&self) -> bool {
        self.reply.stop.is_some()
    }

    /// No more events will come.
    pub fn is_over(&self) -> bool {
        self.reply.is_over
    }

    fn read(&mut self, frame: Option<Frame>) -> Result<(), Failure> {
        let Some(frame) = frame else { return Ok(()) };
        let reply = &mut self.reply;
        match (frame, self.dialect) {
            (Frame::Error(body), _) => Err(reply.reported(body)),
            (Frame::Data(data), Dialect::OpenAi) => openai::read_event(reply, &data),
            (Frame::Data(data), Dialect::Anthropic) => anthropic::read_event(reply, &data),
            (Frame::Document(body), Dialect::OpenAi) => openai::read_document(reply, &body),
            (Frame::Document(body), Dialect::Anthropic) => anthropic::read_document(reply, &body),
        }
    }
}

impl Reply {
    fn text(&mut self, content: &Value) {
        if let Some(text) = content.as_str().filter(|text| !text.is_empty()) {
            self.has_text = true;
            self.events.push(Ok(ModelEvent::Text(RawOutput::new(text))));
        }
    }

    fn working(&mut self) {
        self.events.push(Ok(ModelEvent::Working));
    }

    fn end(&mut self, failure: Option<Failure>) {
        if mem::replace(&mut self.is_over, true) {
            return;
        }
        let is_cut = matches!(self.stop, Some(Stop::MaxTokens | Stop::WindowFull)) && self.calls.ends_unfinished();
        let failure = failure.or(is_cut.then_some(Failure::NoRoomForCall));
        let calls = if failure.is_none() { mem::take(&mut self.calls).finish() } else { Vec::new() };
        let is_empty = !self.has_text && calls.is_empty();
        self.events.extend(calls.into_iter().map(|call| Ok(ModelEvent::ToolCall(call))));
        let prompt_tokens = self.prompt_tokens.into_iter().flatten().reduce(u64::saturating_add);
        if let Some((prompt_tokens, reply_tokens)) = prompt_tokens.zip(self.reply_tokens) {
            self.events.push(Ok(ModelEvent::Usage { prompt_tokens, reply_tokens }));
        }
        let ran_out = match self.stop {
            Some(Stop::MaxTokens) if is_empty => Some(Failure::NoRoomForText),
            Some(Stop::WindowFull) if is_empty => Some(Failure::WindowFull),
            _ => None,
        };
        self.events.extend(failure.or(ran_out).map(Err));
    }

    /// Parses an event or a document, unless it is an error.
    fn parse(&self, data: &str) -> Result<Value, Failure> {
        let value: Value = serde_json::from_str(data).map_err(|error| Failure::Garbled(error.to_string()))?;
        if is_filled(&value["error"]) || value["object"] == "error" || value["type"] == "error" {
            return Err(self.reported(value.to_string()));
        }
        Ok(value)
    }

    fn reported(&self, body: String) -> Failure {
        Failure::Reported { body, after_text: self.has_text }
    }

    fn cut_off(&self) -> Failure {
        if self.has_text { Failure::CutOff } else { Failure::HungUp }
    }
}

fn is_filled(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}
